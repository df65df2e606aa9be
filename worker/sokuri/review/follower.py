"""A thread that reads topics, outside any consumer group, for as long as the server runs."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Self

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from sokuri.broker import clients
from sokuri.broker.reading import beginning_of, follow
from sokuri.settings import Kafka

log = logging.getLogger(__name__)

_SURVEY_SECONDS = 60
_RETRY_SECONDS = 2
_SLICE = 200
"""Records applied at once, and so the most that a request waits behind."""


class Feed(NamedTuple):
    add: Callable[[Sequence[ConsumerRecord]], int]
    """Returns how many of the records it could read."""
    forget: Callable[[int, int], None] | None = None
    """Drops a partition's records before an offset."""
    newest: int | None = None
    """Keep only about so many records."""


class Follower:
    def __init__(self, kafka: Kafka, feeds: Mapping[str, Feed]) -> None:
        self._kafka, self._feeds = kafka, feeds
        self._positions: dict[TopicPartition, int] = {}
        self._moved = threading.Condition()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="follower", daemon=True)
        self.is_loaded = False
        """Whether it has read what the topics held when it started."""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(_RETRY_SECONDS)

    def reaches(self, ends: Mapping[TopicPartition, int], timeout: float) -> bool:
        """Waits until every record before `ends` has been applied."""
        with self._moved:
            return self._moved.wait_for(
                lambda: all(self._positions.get(part, 0) >= end for part, end in ends.items()),
                timeout,
            )

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with clients.consumer(self._kafka) as consumer:
                    while not self._stopping.is_set():
                        self._follow_a_while(consumer)
            except clients.KafkaFailed as error:
                log.warning("%s", error)
            except Exception:
                log.error("could not keep up with %s", ", ".join(self._feeds), exc_info=True)
            self._stopping.wait(_RETRY_SECONDS)

    def _follow_a_while(self, consumer: KafkaConsumer) -> None:
        ends = self._survey(consumer)
        until = time.monotonic() + _SURVEY_SECONDS
        for records in follow(consumer, dict(self._positions)):
            for topic, group in groupby(records, attrgetter("topic")):
                self._apply(self._feeds[topic], list(group))
            # The consumer's own positions are also past the markers of transactions.
            self._advance({part: consumer.position(part, timeout_ms=0) for part in ends})
            self.is_loaded = self.is_loaded or self.reaches(ends, timeout=0)
            if self._stopping.is_set() or time.monotonic() > until:
                return

    def _survey(self, consumer: KafkaConsumer) -> dict[TopicPartition, int]:
        """Finds new partitions, forgets what has expired, and returns where each one ends."""
        starts = beginning_of(consumer, *self._feeds)
        ends: dict[TopicPartition, int] = consumer.end_offsets(list(starts))
        for part, start in starts.items():
            feed = self._feeds[part.topic]
            if feed.newest:
                share = feed.newest // sum(other.topic == part.topic for other in starts)
                start = max(start, ends[part] - share)
            if feed.forget:
                feed.forget(part.partition, start)
            self._advance({part: max(start, self._positions.get(part, 0))})
        return ends

    def _apply(self, feed: Feed, records: list[ConsumerRecord]) -> None:
        for start in range(0, len(records), _SLICE):
            if self._stopping.is_set():
                return
            some = records[start : start + _SLICE]
            if feed.add(some) < len(some):
                log.warning("skipping unreadable records on %s", some[0].topic)
            self._advance({TopicPartition(r.topic, r.partition): r.offset + 1 for r in some})

    def _advance(self, positions: Mapping[TopicPartition, int | None]) -> None:
        with self._moved:
            self._positions |= {part: at for part, at in positions.items() if at is not None}
            self._moved.notify_all()
