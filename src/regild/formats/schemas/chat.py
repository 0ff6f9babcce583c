"""Conversations, as lists of messages with a role and a content."""

from collections import Counter
from typing import Any

from regild.formats.cells import as_text

_KEYS = (("role", "content"), ("from", "value"))  # OpenAI's and ShareGPT's


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_keys, value))


def _keys(message: Any) -> tuple[str, str] | None:
    return next((keys for keys in _KEYS if isinstance(message, dict) and keys[0] in message), None)


def turns(messages: list[dict[str, Any]]) -> dict[str, str]:
    """Each message's text, under "user", "assistant", "user 2" and so on."""
    found, spoken = {}, Counter[str]()
    for message in messages:
        role_key, content_key = _keys(message) or _KEYS[0]
        role, content = as_text(message[role_key]), message.get(content_key) or message.get("tool_calls")
        if isinstance(content, list) and all(isinstance(part, dict) and "text" in part for part in content):
            content = "\n".join(as_text(part["text"]) for part in content)
        spoken[role] += 1
        found[role if spoken[role] == 1 else f"{role} {spoken[role]}"] = as_text(content)
    return found
