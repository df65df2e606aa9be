"""Kiwi, the morphological analyser: one for each process, loaded when first needed."""

import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple


class Morpheme(NamedTuple):
    form: str
    tag: str


@cache
def kiwi() -> Any:
    """Takes seconds and hundreds of megabytes. Worker threads stay off: they hang after a fork."""
    return _load("cong")


@cache
def far_sighted_kiwi() -> Any:
    """A second analyser, whose language model also weighs distant words. It is half as fast."""
    analyser = _load("cong-global")
    analyser.global_config.cutoff_threshold = 5  # a narrower beam saves a third of the time
    return analyser


def _load(model_type: str) -> Any:
    from kiwipiepy import Kiwi

    # It warns that num_workers=0 once meant something else.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return Kiwi(num_workers=0, load_multi_dict=False, model_type=model_type)


def morphemes(texts: Iterable[str]) -> Iterator[list[Morpheme]]:
    """Each text's morphemes. Texts are composed first, since Kiwi misparses decomposed Hangul."""
    for text in texts:
        tokens = kiwi().tokenize(unicodedata.normalize("NFC", text))
        yield [Morpheme(token.form, token.tag.partition("-")[0]) for token in tokens]
