import os

import pytest
from integrations.label_studio.fake_studio import TOKEN, FakeStudio
from support import topic_rows

from regild import Project
from regild.integrations.label_studio import LabelStudio


@pytest.fixture(scope="session")
def studio_url():
    if url := os.environ.get("REGILD_TEST_LABEL_STUDIO"):
        yield url
        return
    with FakeStudio() as server:
        yield server.url
        server.shutdown()


@pytest.fixture
def studio(studio_url):
    with LabelStudio(studio_url, TOKEN) as client:
        yield client


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "news.regild", topic_rows(60)[0], encoder=None) as made:
        yield made
