"""Writes decisions one at a time, however many servers there are.

Kafka has no conditional write, and the learner takes the last label that it reads. So a server
takes a turn from Redis, reads the decisions to their end, and only then checks and writes its own.
"""

import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import msgspec
import redis
from kafka import TopicPartition

from sokuri.broker import clients
from sokuri.broker.headers import Headers
from sokuri.review.follower import Follower
from sokuri.review.refusal import Refusal
from sokuri.settings import Settings
from sokuri.store.connection import connect

_PATIENCE_SECONDS = 5
_TURN_SECONDS = 60
"""Longer than all the waits of one turn together. It frees the turn of a server that died."""


class Outgoing(NamedTuple):
    value: msgspec.Struct
    key: bytes | None = None
    headers: Headers = ()
    partition: int = 0
    """Taken modulo the topic's count."""


class Ledger:
    def __init__(self, settings: Settings, decisions: Follower, stack: ExitStack) -> None:
        self._decisions = decisions
        self._producer = stack.enter_context(clients.producer(settings.kafka))
        self._consumer = stack.enter_context(clients.consumer(settings.kafka))
        self._redis = stack.enter_context(connect(settings.redis))
        self._key = settings.redis_key("review", "turn")
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, topic: str) -> Iterator[None]:
        """Inside, the scratch database has all of `topic`, and no other reviewer can write."""
        with self._alone():
            partition = TopicPartition(topic, 0)
            ends = self._consumer.end_offsets([partition], timeout_ms=_PATIENCE_SECONDS * 1000)
            if not self._decisions.reaches(ends, _PATIENCE_SECONDS):
                raise Refusal("unavailable", f"still reading {topic}; try again shortly")
            yield

    def record(self, topic: str, decisions: Sequence[Outgoing]) -> list[int]:
        """Like `send`, and then waits to read them back, so that the next answer shows them."""
        offsets = self.send(topic, decisions)
        self._decisions.reaches({TopicPartition(topic, 0): max(offsets) + 1}, _PATIENCE_SECONDS)
        return offsets

    def send(self, topic: str, records: Sequence[Outgoing]) -> list[int]:
        """Their offsets, once the broker has them."""
        partitions = len(self._producer.partitions_for(topic))
        receipts = [
            self._producer.send(
                topic,
                msgspec.json.encode(record.value),
                key=record.key,
                headers=[(name, value or b"") for name, value in record.headers],
                partition=record.partition % partitions,
            )
            for record in records
        ]
        self._producer.flush(timeout=2 * _PATIENCE_SECONDS)
        return [receipt.get().offset for receipt in receipts]

    @contextmanager
    def _alone(self) -> Iterator[None]:
        # Not redis-py's lock, which needs Lua: the embedded Redis has none.
        mine, deadline = secrets.token_bytes(12), time.monotonic() + _PATIENCE_SECONDS
        while not self._redis.set(self._key, mine, nx=True, ex=_TURN_SECONDS):
            if time.monotonic() > deadline:
                raise Refusal("unavailable", "another decision is still being written; try again")
            time.sleep(0.01)
        try:
            with self._lock:  # the consumer is for one thread, even if Redis loses the key
                yield
        finally:
            with suppress(redis.RedisError):
                if self._redis.get(self._key) == mine:
                    self._redis.delete(self._key)
