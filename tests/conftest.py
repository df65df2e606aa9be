import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    """The folder of public corpora (docs/data.md). Tests that need it skip without it."""
    folder = os.environ.get("SOKURI_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SOKURI_TEST_DATA does not name the folder of public corpora")
    return Path(folder)
