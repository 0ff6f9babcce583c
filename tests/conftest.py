import logging
import os
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import require

from regild.cli import main, output
from regild.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from regild.errors import InputError

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def require_encoder(message):
    """A test that needs a default encoder skips on a machine that cannot download it."""
    for name in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER):
        require(name not in message or "could not be downloaded" not in message, f"{name} could not be downloaded")
    return True


logging.getLogger("regild").addFilter(lambda record: require_encoder(record.getMessage()))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except InputError as error:
        require_encoder(str(error))
        raise


@pytest.fixture
def postgres_url():
    url = os.environ.get("REGILD_TEST_POSTGRES")
    require(url, "set REGILD_TEST_POSTGRES to the address of a PostgreSQL database")
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request):
    """A value for `Project.create(db=...)`: once for each database."""
    return None if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command in this process. The result has `code`, `out` and `err`."""
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments):
        capsys.readouterr()
        output.console.cache_clear()
        code = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
        out, err = capsys.readouterr()
        require_encoder(err)
        return SimpleNamespace(code=code, out=out, err=err)

    return run
