"""Kiwi, the morphological analyser: one for each process, loaded when first needed."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple


class Morpheme(NamedTuple):
    form: str
    tag: str


@cache
def kiwi() -> Any:
    """Takes seconds and hundreds of megabytes. Worker threads stay off: they hang after a fork."""
    from kiwipiepy import Kiwi

    return Kiwi(num_workers=0, load_multi_dict=False)


def morphemes(texts: Iterable[str]) -> Iterator[list[Morpheme]]:
    """Each text's morphemes. Texts are composed first, since Kiwi misparses decomposed Hangul."""
    for text in texts:
        tokens = kiwi().tokenize(unicodedata.normalize("NFC", text))
        yield [Morpheme(token.form, token.tag.partition("-")[0]) for token in tokens]
