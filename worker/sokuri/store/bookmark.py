"""How far into a partition some stored state has read."""

from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct


class Positioned(Protocol):
    offset: int
    timestamp: int


class Bookmark(Struct, frozen=True):
    """`offset` is the next to read, and `timestamp` the latest that was read.

    A recreated topic counts from zero again, but its records are newer: so both are needed.
    """

    offset: int = 0
    timestamp: int = -1

    def covers(self, record: Positioned) -> bool:
        return record.offset < self.offset and record.timestamp <= self.timestamp

    def past(self, records: Iterable[Positioned]) -> "Bookmark":
        """The bookmark after reading `records`, which are in order."""
        offset, timestamp = self.offset, self.timestamp
        for record in records:
            offset, timestamp = record.offset + 1, max(timestamp, record.timestamp)
        return Bookmark(offset, timestamp)
