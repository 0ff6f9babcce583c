import pytest
from shared_files import SharedFile


@pytest.fixture(params=["csv", "jsonl", "jsonl.gz", "json", "xlsx", "parquet"])
def shared(request, tmp_path):
    """A file of six rows, d0 to d5, all labelled "old": once in each format."""
    return SharedFile(tmp_path / f"corpus.{request.param}")


@pytest.fixture
def table(tmp_path):
    """The same, where the format makes no difference."""
    return SharedFile(tmp_path / "corpus.csv")
