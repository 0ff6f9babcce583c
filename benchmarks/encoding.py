"""Texts encoded a second with MiniLM: regild beside sentence-transformers, on a GPU if there is one.

Loading the models is not timed. sentence-transformers' ONNX and OpenVINO back ends need its extras of those names,
and any that cannot be loaded is listed as such. `--peer-python` runs the peer in another environment.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import load, parser, print_table, timed

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BACK_ENDS = ["default", "onnx-int8", "openvino-int8"]
WARM_UP = 64
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"


def peer_model(back_end, texts, folder):
    from sentence_transformers import SentenceTransformer

    if back_end == "default":
        return SentenceTransformer(MODEL)
    if back_end == "onnx-int8":
        weights = {"file_name": "onnx/model_quantized.onnx"}
        return SentenceTransformer("Xenova/all-MiniLM-L6-v2", backend="onnx", model_kwargs=weights)
    from datasets import Dataset
    from optimum.intel import OVConfig, OVQuantizationConfig, OVQuantizer

    # Quantised as its makers do it, but calibrated on the texts at hand.
    model = SentenceTransformer(MODEL, backend="openvino")
    model.save(folder)
    examples = Dataset.from_dict(dict(model.tokenizer(texts[:WARM_UP], truncation=True)))
    OVQuantizer.from_pretrained(model.transformers_model).quantize(
        examples, save_directory=Path(folder, "int8"), ov_config=OVConfig(quantization_config=OVQuantizationConfig())
    )
    weights = {"file_name": "int8/openvino/openvino_model.xml"}
    return SentenceTransformer(folder, backend="openvino", model_kwargs=weights)


def peer(back_end, folder):
    texts = json.loads(Path(folder, "texts.json").read_text())
    model = peer_model(back_end, texts, str(Path(folder, "model")))
    model.max_seq_length = 256
    model.encode(texts[:WARM_UP])
    seconds, vectors = timed(lambda: model.encode(texts, normalize_embeddings=True))
    np.savez(Path(folder, "peer.npz"), seconds=seconds, vectors=vectors)


def measure(texts, python, back_ends):
    """Yields (encoder, texts a second, regild's speed-up, mean cosine with regild's vectors)."""
    from regild.defaults import ENGLISH_ENCODER
    from regild.features.encoder import has_gpu
    from regild.features.vectors import embed

    embed(ENGLISH_ENCODER, lambda: texts[:WARM_UP])
    ours, vectors = timed(lambda: embed(ENGLISH_ENCODER, lambda: texts))
    yield f"regild ({'GPU' if has_gpu() else 'CPU'})", f"{len(texts) / ours:.0f}", "", ""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "texts.json").write_text(json.dumps(texts))
        for back_end in ["default"] if has_gpu() else back_ends:
            command = [python, "-c", f"import encoding; encoding.peer({back_end!r}, {folder!r})"]
            name = f"sentence-transformers, {back_end}"
            if subprocess.run(command, cwd=Path(__file__).parent, check=False).returncode:
                yield name, "not loaded", "", ""
                continue
            with np.load(Path(folder, "peer.npz")) as found:
                seconds, cosine = float(found["seconds"]), (vectors * found["vectors"]).sum(axis=1).mean()
            yield name, f"{len(texts) / seconds:.0f}", f"{seconds / ours:.1f}", f"{cosine:.3f}"


def main():
    options = parser(__doc__)
    options.add_argument("names", nargs="*", default=["noisyag-med", "reuters-tool"])
    options.add_argument("--texts", type=int, help="use only this many distinct texts of each corpus")
    options.add_argument("--back-ends", nargs="+", choices=BACK_ENDS, default=BACK_ENDS)
    options.add_argument("--peer-python", default=sys.executable)
    arguments = options.parse_args()
    table = []
    for name in arguments.names:
        texts = list(dict.fromkeys(row["text"] for row in load(arguments.data, name)))[: arguments.texts]
        table += [[name, *row] for row in measure(texts, arguments.peer_python, arguments.back_ends)]
    print_table(["corpus", "encoder", "texts a second", "regild's speed-up", "cosine with regild"], table)


if __name__ == "__main__":
    main()
