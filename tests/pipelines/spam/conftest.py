import pytest

from sokuri_pipelines.spam import SpamModel, train
from tests.support import toy_sms


@pytest.fixture(scope="session")
def starter():
    return SpamModel.starter()


@pytest.fixture(scope="session")
def toy():
    return train(toy_sms.examples())
