"""Mined pairs, and the decisions on them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec
from kafka.consumer.fetcher import ConsumerRecord

from sokuri.broker import clients
from sokuri.broker.reading import beginning_of, read_to_end
from sokuri.review.scratch import Row, Scratch
from sokuri.settings import Settings
from sokuri_schemas import Decision, Pair

R = TypeVar("R", Pair, Decision)

_SCHEMA = """
CREATE TABLE pairs (partition, position, id UNIQUE, score, is_waiting, query, response,
    PRIMARY KEY (partition, position));
CREATE INDEX pairs_by_score ON pairs (is_waiting, score);
CREATE TABLE decisions (id PRIMARY KEY, position, decision) WITHOUT ROWID;
"""


class PairQueue:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        scratch.define(_SCHEMA)

    def add(self, records: Sequence[ConsumerRecord]) -> int:
        rows = [
            (
                record.partition,
                record.offset,
                pair.id,
                pair.score,
                pair.id,
                pair.query,
                pair.response,
            )
            for record, pair in _read(records, Pair)
        ]
        with self._scratch.transaction() as database:
            database.executemany(
                """INSERT OR IGNORE INTO pairs VALUES
                (?, ?, ?, ?, (SELECT decision FROM decisions WHERE id = ?) IS NULL, ?, ?)""",
                rows,
            )
        return len(rows)

    def add_decisions(self, records: Sequence[ConsumerRecord]) -> int:
        rows = [
            {"id": made.id, "position": record.offset, "decision": made.decision}
            for record, made in _read(records, Decision)
        ]
        with self._scratch.transaction() as database:
            database.executemany("REPLACE INTO decisions VALUES (:id, :position, :decision)", rows)
            database.executemany(
                "UPDATE pairs SET is_waiting = :decision IS NULL WHERE id = :id", rows
            )
        return len(rows)

    def forget(self, partition: int, before: int) -> None:
        with self._scratch.transaction() as database:
            query = "DELETE FROM pairs WHERE partition = ? AND position < ?"
            database.execute(query, (partition, before))

    def count(self) -> int:
        query = "SELECT count(*) AS n FROM pairs WHERE is_waiting = 1"
        return int(self._scratch.rows(query)[0]["n"])

    def first(self, limit: int, start: int) -> list[Row]:
        """The likeliest first, which gives the most accepted pairs for the time spent."""
        return self._scratch.rows(
            """SELECT id, score, query, response FROM pairs WHERE is_waiting = 1
            ORDER BY score DESC LIMIT ? OFFSET ?""",
            [limit, start],
        )

    def pair(self, pair_id: str) -> Row | None:
        return self._scratch.row("SELECT * FROM pairs WHERE id = ?", pair_id)

    def decision_on(self, pair_id: str) -> Row | None:
        return self._scratch.row("SELECT * FROM decisions WHERE id = ?", pair_id)


def accepted_pairs(settings: Settings) -> list[tuple[str, str]]:
    """Each distinct query and response that was accepted in the end, exactly as it was edited."""
    accepted: dict[str, tuple[str, str]] = {}
    with clients.consumer(settings.kafka) as consumer:
        for batch in read_to_end(consumer, beginning_of(consumer, settings.topics.chat_decisions)):
            for _, made in _read(batch, Decision):
                if made.decision == "accept":
                    accepted[made.id] = made.query, made.response
                else:
                    accepted.pop(made.id, None)
    return list(dict.fromkeys(accepted.values()))


def _read(records: Sequence[ConsumerRecord], kind: type[R]) -> Iterator[tuple[ConsumerRecord, R]]:
    for record in records:
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            yield record, msgspec.json.decode(record.value or b"", type=kind)
