import logging
import os
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import settings
from scipy.special import expit, softmax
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


@pytest.fixture(params=["single", "multi"])
def noisy(request):
    """Clustered vectors with 15% wrong labels, and probabilities that lean to the right ones."""
    rng, size, width = np.random.default_rng(1), 150, 4
    multi = request.param == "multi"
    truth = rng.random((size, width)) < 0.35 if multi else np.eye(width, dtype=bool)[rng.integers(width, size=size)]
    logits = 3 * (truth - 0.5) + rng.normal(size=truth.shape)
    labels, wrong = truth.copy() if multi else truth.argmax(axis=1), np.flatnonzero(rng.random(size) < 0.15)
    if multi:
        labels[wrong, rng.integers(width, size=len(wrong))] ^= True
    else:
        labels[wrong] = (labels[wrong] + 1) % width
    return SimpleNamespace(
        multi=multi,
        labels=labels,
        marks=labels if multi else np.eye(width, dtype=bool)[labels],
        vectors=truth @ rng.normal(size=(width, 6)) + rng.normal(0, 0.5, (size, 6)),
        probabilities=expit(logits) if multi else softmax(logits, axis=1),
    )
