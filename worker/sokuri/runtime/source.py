"""Polls an agent's topic, puts whole batches on its Faust channel, and commits them when done."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError

from sokuri import metrics
from sokuri.broker.clients import KafkaFailed, client_options
from sokuri.broker.groups import committed_offsets, skip_backlog
from sokuri.broker.topics import ensure_topics
from sokuri.runtime.agent import Agent
from sokuri.runtime.closing import close_consumer
from sokuri.runtime.vitals import OUTAGES, Vitals
from sokuri.settings import Settings

log = logging.getLogger(__name__)

_POLL_BYTES = 4 << 20
_SLICE = 100
_ANSWER_SECONDS = 15
_WATCH_SECONDS = 2
_IDLE_REST = 0.04

T = TypeVar("T")
Fetched = dict[TopicPartition, list[ConsumerRecord]]


@dataclass
class Parcel:
    """One partition's records on their way to the agent. With none, the partition is quiet."""

    partition: int
    start: int = 0
    records: list[ConsumerRecord] = field(default_factory=list)
    delivered: asyncio.Event = field(default_factory=asyncio.Event)


class Source:
    """After any failure of Kafka's, it starts a new session from the committed offsets."""

    def __init__(
        self,
        settings: Settings,
        agent: Agent[Any],
        vitals: Vitals,
        put: Callable[[Parcel], Awaitable[None]],
    ) -> None:
        self.settings, self.agent, self.vitals, self.put = settings, agent, vitals, put
        self.in_flight = asyncio.Lock()
        """Held from taking a batch to committing it. A rebalance or a stop waits for it."""
        self._first_records: dict[TopicPartition, tuple[int, int]] = {}

    async def run(self) -> None:
        while True:
            self.vitals.beat(grace=_ANSWER_SECONDS)
            try:
                await asyncio.to_thread(self._prepare)
                await _Session(self).run()
            except OUTAGES as outage:
                self.vitals.trouble("group", outage)
                await asyncio.sleep(1)

    def _prepare(self) -> None:
        settings, topic = self.settings, self.agent.topic
        ensure_topics(settings, [topic])
        is_front_door = topic in (settings.topics.sms_in, settings.topics.chat_in)
        if is_front_door and settings.kafka.start_from == "latest":
            skip_backlog(settings, self.agent.name, topic)

    def is_recreated(self, partition: TopicPartition, first: tuple[int, int]) -> bool:
        """A log's first (offset, time) only moves on, so a newer one in its place is a new log."""
        before = self._first_records.get(partition, first)
        self._first_records[partition] = first
        return first[0] <= before[0] and first[1] > before[1]


class _Session(ConsumerRebalanceListener):  # type: ignore[misc]
    """The life of one consumer."""

    def __init__(self, source: Source) -> None:
        kafka = source.settings.kafka
        self._source, self._agent, self._vitals = source, source.agent, source.vitals
        self._join_seconds = 2 * kafka.session_timeout + _ANSWER_SECONDS
        self._unplaced: set[TopicPartition] = set()
        self._next: dict[TopicPartition, int] = {}  # the offset after what has been delivered
        self._passed: dict[TopicPartition, int] = {}  # the same, past transactions' markers too
        self._last_record = self._last_quiet = 0.0
        self._consumer = AIOKafkaConsumer(
            group_id=source.settings.group(self._agent.name),
            group_instance_id=kafka.instance_id,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=100,
            fetch_max_bytes=4 * _POLL_BYTES,
            max_partition_fetch_bytes=_POLL_BYTES,
            session_timeout_ms=int(kafka.session_timeout * 1000),
            heartbeat_interval_ms=1000,
            request_timeout_ms=int((kafka.session_timeout + 10) * 1000),  # outlasts a rebalance
            metadata_max_age_ms=30_000,
            **client_options(kafka),
        )

    async def run(self) -> None:
        self._consumer.subscribe([self._agent.topic], listener=self)
        async with AsyncExitStack() as cleanup:
            cleanup.push_async_callback(close_consumer, self._consumer)
            await self._in_group(self._consumer.start())
            watch = asyncio.create_task(self._watch())
            cleanup.callback(watch.cancel)
            while not watch.done():
                await self._turn()
            watch.result()

    async def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        async with self._source.in_flight:  # commit before another replica takes over
            self._next.clear()
            self._unplaced.clear()

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        self._unplaced = set(assigned)
        log.info("%s has partitions %s", self._agent.name, sorted(p.partition for p in assigned))

    async def _turn(self) -> None:
        await self._place()
        self._consumer.resume(*self._next)
        fetched = await self._in_group(self._poll())
        if self._next.keys() >= self._consumer.assignment():
            self._vitals.recover("group")
        offsets = {partition: records[-1].offset + 1 for partition, records in fetched.items()}
        is_caught_up = all(self._consumer.highwater(p) <= offset for p, offset in offsets.items())
        if is_caught_up:  # or a broker that never long-polls would keep the fetcher spinning
            self._consumer.pause(*self._next)
        if fetched:
            async with self._source.in_flight:
                await self._count_expired(fetched)
                await self._send([Parcel(p.partition, self._next[p], fetched[p]) for p in fetched])
                self._next |= offsets
                self._last_record = time.monotonic()
                await self._commit(offsets)
        if time.monotonic() - self._last_quiet > 1:
            await self._tell_the_quiet()
        if is_caught_up:
            is_idle = time.monotonic() - self._last_record > 1
            await asyncio.sleep(max(self._agent.rest, _IDLE_REST if is_idle else 0))

    async def _in_group(self, work: Awaitable[T]) -> T:
        """For what a rebalance holds up, which is no stall until it has taken far too long."""
        self._vitals.beat(grace=self._join_seconds)
        async with asyncio.timeout(self._join_seconds):
            result = await work
        self._vitals.beat()
        return result

    async def _poll(self) -> Fetched:
        """Takes records a slice at a time, which bounds a batch's bytes as well as its count."""
        fetched: Fetched = {}
        count = size = 0
        while count < self._agent.batch_size and size < _POLL_BYTES:
            most = min(_SLICE, self._agent.batch_size - count)
            try:
                more = await self._consumer.getmany(timeout_ms=0 if count else 2, max_records=most)
            except UnicodeDecodeError:
                raise KafkaFailed(f"a header's name in {self._agent.topic} is not UTF-8") from None
            if not more:
                break
            for partition, records in more.items():
                fetched.setdefault(partition, []).extend(records)
                count += len(records)
                size += sum([record.serialized_value_size for record in records])
        return fetched

    async def _tell_the_quiet(self) -> None:
        self._last_quiet = time.monotonic()
        async with self._source.in_flight:
            async with asyncio.timeout(_ANSWER_SECONDS):
                self._passed = {p: await self._consumer.position(p) for p in self._next}
            ends = {p: self._consumer.last_stable_offset(p) for p in self._passed}
            quiet = [p for p, end in ends.items() if end is not None and self._passed[p] >= end]
            await self._send([Parcel(partition.partition) for partition in quiet])

    async def _send(self, parcels: list[Parcel]) -> None:
        for parcel in parcels:
            await self._source.put(parcel)
        for parcel in parcels:
            await parcel.delivered.wait()

    async def _commit(self, offsets: dict[TopicPartition, int]) -> None:
        with suppress(CommitFailedError, IllegalStateError):  # the partition's new owner replays
            async with asyncio.timeout(_ANSWER_SECONDS):
                await self._consumer.commit(offsets)

    async def _place(self) -> None:
        """Sets where to read from, for new partitions and when the agent's own offset has moved."""
        kept = self._agent.resume_at()
        self._unplaced |= {p for p, offset in self._next.items() if kept not in (None, offset)}
        if self._unplaced:
            async with self._source.in_flight, asyncio.timeout(_ANSWER_SECONDS):
                starts = (
                    await self._starts() if kept is None else dict.fromkeys(self._unplaced, kept)
                )
                for partition, start in starts.items():
                    self._consumer.seek(partition, start)
                self._next |= starts
                self._unplaced.clear()

    async def _starts(self) -> dict[TopicPartition, int]:
        settings, name = self._source.settings, self._agent.name
        committed = await asyncio.to_thread(committed_offsets, settings, [name])
        new = [partition for partition in self._unplaced if partition not in committed]
        oldest = await self._consumer.offsets_for_times(dict.fromkeys(new, 0))
        if times := [record.timestamp / 1000 for record in oldest.values() if record]:
            age = timedelta(seconds=int(max(0, time.time() - min(times))))
            log.info("%s is a new group, and starts at the oldest record, %s old", name, age)
        starts = committed | await self._consumer.beginning_offsets(new)
        return {partition: starts[partition] for partition in self._unplaced}

    async def _count_expired(self, fetched: Fetched) -> None:
        """The consumer steps over deleted records in silence. A gap of one is a commit marker."""
        gaps = [p for p, records in fetched.items() if records[0].offset > self._next[p] + 1]
        if gaps and self._agent.resume_at() is None:
            async with asyncio.timeout(_ANSWER_SECONDS):
                beginnings = await self._consumer.beginning_offsets(gaps)
            for partition, beginning in beginnings.items():
                if (
                    lost := min(beginning, fetched[partition][0].offset) - self._next[partition]
                ) > 0:
                    log.error("%s:%d: %d records expired unread", *partition, lost)
                    metrics.EXPIRED.labels(self._agent.name).inc(lost)

    async def _watch(self) -> None:
        """Ends the session if the broker or the topic is gone.

        The consumer itself retries both for ever, which would leave the worker alive and silent.
        """
        while self._consumer.partitions_for_topic(self._agent.topic):
            try:
                async with asyncio.timeout(_ANSWER_SECONDS):
                    await self._survey(list(self._consumer.assignment()))
            except TimeoutError:
                if time.monotonic() - self._last_record > _ANSWER_SECONDS:
                    raise
                log.warning("a partition of %s does not answer; the rest go on", self._agent.topic)
            await asyncio.sleep(_WATCH_SECONDS)
        raise KafkaFailed(f"the topic {self._agent.topic} is gone")

    async def _survey(self, partitions: list[TopicPartition]) -> None:
        """Measures the lag, and notices a topic that was deleted and made again."""
        ends = await self._consumer.end_offsets(partitions)
        firsts = await self._consumer.offsets_for_times(dict.fromkeys(partitions, 0))
        done = {p: max(offset, self._passed.get(p, 0)) for p, offset in self._next.items()}
        lag = sum(max(0, end - done[p]) for p, end in ends.items() if p in done)
        metrics.LAG.labels(self._agent.name).set(lag)
        for partition, first in firsts.items():
            if first and partition in done and self._source.is_recreated(partition, first):
                log.warning("%s was recreated; reading it from the start", partition.topic)
                self._consumer.seek(partition, 0)
