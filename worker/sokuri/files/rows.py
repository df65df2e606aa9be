"""What every parser yields: a row or a fault, each with its place in the file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sokuri.errors import SokuriError


class Fault(NamedTuple):
    """Stands in for a row that cannot be read."""

    cause: str


Place = int | str
"""A line number, or words such as `row 3`."""

Parsed = Iterator[tuple[Place, dict[str, Any] | Fault]]


def error_at(name: str, place: Place, cause: str) -> SokuriError:
    return SokuriError(f"{name} {f'line {place}' if isinstance(place, int) else place}: {cause}")


class Row(dict[str, Any]):
    """A row's columns under their standard names. It knows where it was read."""

    __slots__ = ("file", "place")
    file: str
    place: Place

    def error(self, cause: str) -> SokuriError:
        """An error to raise, which names this row."""
        return error_at(self.file, self.place, cause)
