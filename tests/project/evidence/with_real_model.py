"""Runs `regild ask` against a real local server with a small instruction model: `make test-ask`."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from regild import Project

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = {
    "sport": [
        "The striker scored twice.",
        "She won the tennis final.",
        "The coach praised his goalkeeper.",
        "A great football match.",
        "The team lost the cup.",
    ],
    "food": [
        "Bake the bread for an hour.",
        "The soup needs more salt.",
        "We ate pasta with cheese.",
        "A tasty apple pie.",
        "Fry the onions in butter.",
    ],
}


@contextmanager
def server():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["-m", "transformers.cli.transformers", "serve", MODEL, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([sys.executable, *command, "--device", "cpu", "--dtype", "float32"]) as process:
        try:
            deadline = time.monotonic() + 600
            while True:
                assert process.poll() is None and time.monotonic() < deadline, "the server did not start"
                with suppress(httpx2.TransportError):
                    httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                    break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


def main():
    rows = [{"id": text, "text": text, "label": label} for label, texts in TEXTS.items() for text in texts]
    with tempfile.TemporaryDirectory() as scratch, server() as url:
        folder = Path(scratch, "p")
        with Project.create(folder, rows, encoder=None) as project:
            project.answer_all((project.case(texts[n]), label) for n in range(2) for label, texts in TEXTS.items())
        command = [sys.executable, "-m", "regild", "ask", folder, "--url", url, "--model", MODEL, "--budget", "6"]
        command += ["--set", "max_tokens=8", "--yes", "--json"]
        first, again = (
            json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout) for _ in range(2)
        )
        with Project.open(folder) as project:
            said = {row["text"]: project.case(row["id"]).other_labels.get(MODEL) for row in rows}
    said = {text: label for text, label in said.items() if label}
    print(said, f"{first['tokens_used']} tokens were used, and {first['prompt_tokens']} prompt tokens foreseen.")
    assert first["opinions"] + first["unclear"] == first["planned"] == 6
    assert first["opinions"] == len(said) >= 3  # so small a model is often wrong, and only its form is checked
    assert set(said.values()) <= TEXTS.keys()
    assert (again["planned"], again["earlier"]) == (0, 6)


if __name__ == "__main__":
    main()
