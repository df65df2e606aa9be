import os
from contextlib import closing
from pathlib import Path

import pytest

from sokuri.embedded import embedded_servers
from tests.support.cluster import Cluster


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora (docs/data.md). Tests that need it skip without it."""
    folder = os.environ.get("SOKURI_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SOKURI_TEST_DATA does not name the folder of public corpora")
    return Path(folder).resolve()


@pytest.fixture
def servers(tmp_path):
    with embedded_servers(tmp_path / "servers") as running:
        yield running


@pytest.fixture
def cluster(servers, tmp_path):
    """On the embedded servers, or on the Kafka that SOKURI_TEST_BROKERS names."""
    brokers = os.environ.get("SOKURI_TEST_BROKERS", servers.brokers)
    with closing(Cluster(brokers, servers.redis_url, tmp_path)) as made:
        yield made
