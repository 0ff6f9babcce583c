"""Sizes past which a file is refused. Each is far above real use."""

from regild.errors import InputError
from regild.formats.cells import BadRecordError

RECORD_CHARACTERS = 32_000_000  # one line, cell or JSON object
RECORD_LINES = 1_000_000  # of one CSV row
BLANK_LINES = 2_000_000  # in a row; Excel can write a whole sheet of them
TOO_BLANK = f"the blank lines from here on are over the limit of {BLANK_LINES:,}. Remove them."
SENTENCE_TOKENS = 1_000_000
NESTING = 100  # levels of JSON
COLUMNS = 20_000
WHOLE_FILE_BYTES = 1_000_000_000  # unpacked, for what is read in one piece: workbooks, archives and class folders
SHEET_CELLS = 20_000_000  # rows times columns
EXPANSION = 200  # how many times its own size a compressed file may unpack to
EXPANSION_ALLOWANCE = 256_000_000  # bytes that any compressed file may unpack to


def unpacked_bytes(packed: int) -> int:
    """The most that a compressed file of this size may hold."""
    return max(EXPANSION_ALLOWANCE, EXPANSION * packed)


def too_packed(name: str) -> InputError:
    return InputError(
        f"{name} unpacks to more than {EXPANSION} times its size, which is the limit. "
        "If you trust it, save it without compression."
    )


def too_long(where: str) -> InputError:
    return InputError(
        f"{where}: a record is longer than the limit of {RECORD_CHARACTERS:,} characters. Shorten or remove it."
    )


def check_whole(name: str, packed: int, unpacked: int) -> None:
    """Refuse a file that would have to be held in memory and is too large for that."""
    if unpacked > unpacked_bytes(packed):
        raise too_packed(name)
    if unpacked > WHOLE_FILE_BYTES:
        raise InputError(
            f"{name} holds more than the limit of {WHOLE_FILE_BYTES:,} bytes for its format. "
            "Split it, or save it as CSV, JSON Lines or Parquet, which have no such limit."
        )


class OverLimitError(BadRecordError):
    """A record that refuses its whole file."""


def too_many_tokens() -> OverLimitError:
    return OverLimitError(f"this sentence is over the limit of {SENTENCE_TOKENS:,} tokens. Split it.")


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        raise InputError(f"{name} has more than the limit of {COLUMNS:,} columns. Keep those that you need.")
