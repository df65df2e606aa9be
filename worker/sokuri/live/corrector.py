"""The spelling corrector as the settings describe it."""

from collections.abc import Callable
from typing import NoReturn

from sokuri.errors import SokuriError
from sokuri.files.records import read_lines
from sokuri.files.source import open_source
from sokuri.live.model import LiveModel
from sokuri.settings import Settings, Spell
from sokuri_pipelines.spelling import Corrector, SpellingModel


def corrector_maker(spell: Spell) -> Callable[[SpellingModel], Corrector]:
    """Reads the dictionary once, for every model to come."""
    dictionary = []
    if spell.dictionary:
        with open_source(spell.dictionary) as source:
            dictionary = list(read_lines(source, _stop))
    return lambda model: Corrector(
        model,
        method=spell.method,
        threshold=spell.threshold,
        spacing=spell.spacing,
        dictionary=dictionary,
    )


def live_corrector(
    settings: Settings, *, restores: bool = True
) -> LiveModel[SpellingModel, Corrector]:
    make = corrector_maker(settings.spell)

    def warmed(model: SpellingModel) -> Corrector:
        corrector = make(model)
        corrector.correct("감기가 다 낳았어 사람드리 만아요")  # loads what a message would wait for
        return corrector

    return LiveModel(settings, SpellingModel, warmed, restores=restores)


def _stop(error: SokuriError) -> NoReturn:
    raise error
