"""What the `sokuri pairs` commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sokuri.errors import SokuriError

if TYPE_CHECKING:
    from sokuri_pipelines.pairs import PairModel

ModelFile = Annotated[
    Path | None, typer.Option(metavar="MODEL", help="A pair model; the starter unless given.")
]
Threshold = Annotated[
    float | None, typer.Option(min=0, max=1, help="The lowest score kept; else the model's own.")
]


def load_model(path: Path | None) -> "PairModel":
    from sokuri_pipelines.pairs import PairModel

    return PairModel.load(path) if path else PairModel.starter()


@contextmanager
def explained() -> Iterator[None]:
    """The pipeline's ValueErrors are written for users."""
    try:
        yield
    except ValueError as error:
        raise SokuriError(str(error)) from error
