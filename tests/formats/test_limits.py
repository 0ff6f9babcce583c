"""Past a limit, a file is refused quickly and in little memory."""

import gzip
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import require, run_regild

from regild import InputError
from regild.formats import limits

MEGABYTE = 1 << 20


def packed(start, filler, megabytes):
    """gzip members can follow one another, so one small member makes a file of any size."""
    return gzip.compress(start) + gzip.compress(filler * (MEGABYTE // len(filler))) * megabytes


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", packed(b"text,label\n", b"a", 3000), "longer than the limit of 32,000,000"),
        ("a.jsonl.gz", packed(b"", b'{"text": "a"}\n', 3000), "unpacks to more than 200 times"),
        ("a.jsonl.gz", packed(b'{"text": "', b"a", 100), "line 1: a record is longer"),
        ("a.json", b'[{"text": "a", "x": ' + b"[" * 100_000, "nested more than the limit of 100"),
    ],
    ids=["one endless line", "endless lines", "an endless string", "endless nesting"],
)
def test_under_a_memory_cap(tmp_path, name, content, message):
    require(sys.platform == "linux", "the cap is set with Linux's RLIMIT_DATA")
    import resource

    (tmp_path / name).write_bytes(content)
    cap = lambda: resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))  # noqa: E731
    result = run_regild("find", tmp_path / name, "--encoder", "none", preexec_fn=cap, timeout=60)
    assert result.returncode == 1 and message in result.stderr


def test_nesting_is_allowed_up_to_the_limit(load):
    def nested(levels):
        return '{"text": "a", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"

    assert len(load("a.jsonl", nested(limits.NESTING)).items) == 1
    with pytest.raises(InputError, match="nested more"):
        load("a.jsonl", nested(limits.NESTING + 1))


def test_columns(load):
    with pytest.raises(InputError, match="20,000 columns"):
        load("a.csv", "text" + ",x" * 30_000)


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip", "a.parquet"])
def test_other_packed_files(load, monkeypatch, name):
    def save(path):
        if name == "a.parquet":
            return pq.write_table(pa.table({"text": ["a" * 10_000] * 1_000}), path)
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            return archive.writestr("x/a.txt", "a" * 10 * MEGABYTE)

    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", MEGABYTE)
    with pytest.raises(InputError, match="unpacks to more than"):
        load(name, save)


def test_a_sentence_without_end(load, monkeypatch):
    monkeypatch.setattr(limits, "SENTENCE_TOKENS", 100)
    with pytest.raises(InputError, match="line 1: this sentence is over the limit"):
        load("a.conll", "word O\n" * 101)
