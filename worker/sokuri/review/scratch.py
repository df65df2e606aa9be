"""The server's picture of the topics. It is on disk, so memory does not grow with the queues."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

Row = dict[str, Any]


def digest(*parts: str | bytes) -> str:
    joined = b"\0".join(part if isinstance(part, bytes) else part.encode() for part in parts)
    return hashlib.blake2b(joined, digest_size=12).hexdigest()


class Scratch:
    """A SQLite database with no name: no other user can open it, and it ends with the process."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect("", check_same_thread=False)
        self._connection.row_factory = sqlite3.Row
        self._connection.executescript("PRAGMA journal_mode = MEMORY; PRAGMA cache_size = -16000")
        self._lock = threading.RLock()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection:
            yield self._connection

    def define(self, schema: str) -> None:
        self._connection.executescript(schema)

    def rows(self, query: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> list[Row]:
        with self._lock:
            return list(map(dict, self._connection.execute(query, values)))

    def row(self, query: str, *values: Any) -> Row | None:
        return next(iter(self.rows(query, values)), None)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
