import pytest

from sokuri_pipelines.pairs import PairModel, train
from tests.support import chats


@pytest.fixture(scope="session")
def starter():
    return PairModel.starter()


@pytest.fixture(scope="session")
def trained():
    return train(chats.dialogues(60), chats.gold())
