"""The optional steps of San Gil et al.: keeping some languages, and cleaning the text."""

import re
import threading
from functools import cache
from typing import Any

from regild.errors import InputError
from regild.formats.names import quoted

_LANGUAGE_SAMPLE = 3_000  # characters, from the middle of the page, where menus are fewest
_LINK = re.compile(r"(?:https?://|ftp://|www\.)\S*")
_NOT_KEPT = re.compile(r"[^a-z /.-]")
_loading = threading.Lock()


def clean_text(text: str) -> str:
    """Lower case, without links or words that hold a digit (IP addresses among them), and only a-z, /, - and dots."""
    words = (word for word in _LINK.sub(" ", text.lower()).split() if word.isalpha() or not re.search(r"\d", word))
    return " ".join(_NOT_KEPT.sub("", " ".join(words)).split())


def language_codes(listed: str | None) -> tuple[str, ...]:
    """The codes in an option such as "en,de"."""
    codes = tuple(code.strip().lower() for code in (listed or "").split(",") if code.strip())
    if unknown := [code for code in codes if code not in _identifier().nb_classes]:
        known = ", ".join(sorted(set(_identifier().nb_classes)))
        raise InputError(f"There is no language code {quoted(unknown)}. Give --language some of: {known}.")
    return codes


def language_of(text: str) -> str | None:
    start = max(0, (len(text) - _LANGUAGE_SAMPLE) // 2)
    with _loading:
        identifier = _identifier()
    return str(identifier.classify(text[start : start + _LANGUAGE_SAMPLE])[0]) if text else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # loading its model takes a second

    return LanguageIdentifier.from_model_file(MODEL_FILE)
