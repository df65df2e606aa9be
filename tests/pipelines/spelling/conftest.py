import pytest

from sokuri_pipelines.spelling import Corrector, SpellingModel


@pytest.fixture(scope="session")
def starter():
    return SpellingModel.starter()


@pytest.fixture(scope="session")
def corrector(starter):
    return Corrector(starter)


@pytest.fixture(scope="session")
def spacer(starter):
    return Corrector(starter, spacing=True)
