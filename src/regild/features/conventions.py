"""How a model's makers mean it to be used: its prompt, token limit and pooling, as sentence-transformers reads them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regild.arrays import Floats, Ints
from regild.defaults import ENGLISH_ENCODER
from regild.features.model_files import ModelFiles, read_settings

_ENGLISH_TOKENS = 256  # the limit of the model that the English default was exported from
_USUAL_TOKENS = 512
_NO_LIMIT = 1_000_000  # tokenizers that have no limit give a huge one
_PLAIN_LAYERS = {"Transformer", "Pooling", "Normalize"}
_COUNTS_FROM_PADDING = {"roberta", "xlm-roberta", "camembert", "mpnet"}  # their first position follows padding's id


def _sum(states: Floats, weights: Floats | Ints) -> Floats:
    return (weights[:, None, :].astype(np.float32) @ states)[:, 0]


def _mean(states: Floats, weights: Floats | Ints) -> Floats:
    return _sum(states, weights / weights.sum(axis=1, keepdims=True).clip(1))


# By the flag in older settings, in the order in which several are joined: the newer name, and the pooling.
_POOLINGS: dict[str, tuple[str, Callable[[Floats, Ints], Floats]]] = {
    "cls_token": ("cls", lambda states, mask: states[np.arange(len(mask)), mask.argmax(axis=1)]),
    "max_tokens": ("max", lambda states, mask: states.max(axis=1, where=mask[:, :, None] > 0, initial=-1e9)),
    "mean_tokens": ("mean", _mean),
    "mean_sqrt_len_tokens": (
        "mean_sqrt_len_tokens",
        lambda states, mask: _sum(states, mask / np.sqrt(mask.sum(axis=1, keepdims=True).clip(1))),
    ),
    "weightedmean_tokens": ("weightedmean", lambda states, mask: _mean(states, mask * np.arange(1, mask.shape[1] + 1))),
    "lasttoken": ("lasttoken", lambda states, mask: states[np.arange(len(mask)), -1 - mask[:, ::-1].argmax(axis=1)]),
}
_BY_NAME = dict(_POOLINGS.values())


@dataclass(frozen=True)
class Conventions:
    prompt: str
    lower_case: bool
    text_tokens: int
    first_position: int
    poolings: tuple[str, ...]
    pools_prompt: bool
    is_plain: bool  # the vector is these poolings of the token states, with no further layer

    @classmethod
    def read(cls, files: ModelFiles) -> "Conventions":
        config, folder = read_settings(files.folder / "config.json"), files.conventions
        layers = {layer["type"].rpartition(".")[2]: layer["path"] for layer in read_settings(folder / "modules.json")}
        pooling = read_settings(folder / layers.get("Pooling", "1_Pooling") / "config.json")
        transformer = read_settings(folder / "sentence_bert_config.json")
        model = read_settings(folder / "config_sentence_transformers.json")

        is_causal = any(name.endswith("ForCausalLM") for name in config.get("architectures") or ())
        flagged = [name for flag, (name, _) in _POOLINGS.items() if pooling.get(f"pooling_mode_{flag}")]
        modes = pooling.get("pooling_mode") or flagged or ("lasttoken" if is_causal else "mean")
        poolings = (modes,) if isinstance(modes, str) else tuple(modes)

        first_position = config.get("pad_token_id", 1) + 1 if config.get("model_type") in _COUNTS_FROM_PADDING else 0
        limits = (
            read_settings(files.folder / "tokenizer_config.json").get("model_max_length") or 0,
            (config.get("max_position_embeddings") or 0) - first_position,
        )
        limit = min((int(limit) for limit in limits if 0 < limit < _NO_LIMIT), default=_USUAL_TOKENS)
        limit = _ENGLISH_TOKENS if files.name == ENGLISH_ENCODER else limit
        return cls(
            prompt=(model.get("prompts") or {}).get(model.get("default_prompt_name")) or "",
            lower_case=bool(transformer.get("do_lower_case")),
            text_tokens=transformer.get("max_seq_length") or limit,
            first_position=first_position,
            poolings=poolings,
            pools_prompt=pooling.get("include_prompt", True),
            is_plain=layers.keys() <= _PLAIN_LAYERS and set(poolings) <= _BY_NAME.keys(),
        )

    def pool(self, states: Floats, mask: Ints) -> Floats:
        return np.hstack([_BY_NAME[name](states, mask) for name in self.poolings])
