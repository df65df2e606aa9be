"""Polls an agent's topic, puts whole batches on its Faust channel, and commits them when done."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition
from aiokafka.errors import CommitFailedError, IllegalStateError

from sokuri.broker.clients import KafkaFailed, client_options
from sokuri.broker.groups import skip_backlog
from sokuri.broker.topics import ensure_topics
from sokuri.runtime.agent import Agent, KafkaRecord
from sokuri.runtime.aiokafka_internals import close_consumer, fetch_lean_records
from sokuri.runtime.positions import FirstRecords, Positions
from sokuri.runtime.vitals import OUTAGES, Vitals
from sokuri.settings import Settings

log = logging.getLogger(__name__)

_FETCH_BYTES = 4 << 20
_SLICES = 80
_ANSWER_SECONDS = 15
_WATCH_SECONDS = 2
_IDLE_REST = 0.04

T = TypeVar("T")
Fetched = dict[TopicPartition, list[KafkaRecord]]


@dataclass
class Parcel:
    """One partition's records on their way to the agent. With none, the partition is quiet."""

    partition: int
    start: int = 0
    records: list[KafkaRecord] = field(default_factory=list)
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
        self.first_records: FirstRecords = {}

    async def run(self) -> None:
        fetch_lean_records()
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


class _Session(ConsumerRebalanceListener):  # type: ignore[misc]
    """The life of one consumer."""

    def __init__(self, source: Source) -> None:
        kafka = source.settings.kafka
        self._source, self._agent, self._vitals = source, source.agent, source.vitals
        self._join_seconds = 2 * kafka.session_timeout + _ANSWER_SECONDS
        self._rota: deque[TopicPartition] = deque()
        self._last_record = self._last_quiet = 0.0
        self._consumer = AIOKafkaConsumer(
            group_id=source.settings.group(self._agent.name),
            group_instance_id=kafka.instance_id,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            fetch_max_wait_ms=100,
            fetch_max_bytes=4 * _FETCH_BYTES,
            max_partition_fetch_bytes=_FETCH_BYTES,
            session_timeout_ms=int(kafka.session_timeout * 1000),
            heartbeat_interval_ms=1000,
            request_timeout_ms=int((kafka.session_timeout + 10) * 1000),  # outlasts a rebalance
            metadata_max_age_ms=30_000,
            **client_options(kafka),
        )
        self._positions = Positions(
            self._consumer, source.settings, self._agent, source.first_records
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
            self._positions.reassign(())

    async def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._positions.reassign(assigned)
        self._rota = deque(assigned)
        log.info("%s has partitions %s", self._agent.name, sorted(p.partition for p in assigned))

    async def _turn(self) -> None:
        consumer, positions = self._consumer, self._positions
        if positions.need_placing():
            async with self._source.in_flight:
                await _answered(positions.place())
        consumer.resume(*positions.next)
        fetched = await self._in_group(self._poll())
        if positions.next.keys() >= consumer.assignment():
            self._vitals.recover("group")
        is_caught_up = all(consumer.highwater(p) <= fetched[p][-1].offset + 1 for p in fetched)
        if is_caught_up:  # or a broker that never long-polls would keep the fetcher spinning
            consumer.pause(*positions.next)
        if fetched:
            await self._deliver_and_commit(fetched)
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
        """Takes a slice from each partition in turn, up to a count and a size.

        So none starves, and one's outputs are on their way while the next is handled. Only the
        first call waits, so no rebalance can come between the slices.
        """
        fetched = await self._take(timeout_ms=1, max_records=1)
        room, size = self._agent.batch_size - 1, 0
        most = max(1, self._agent.batch_size // _SLICES)
        misses = 0 if fetched else len(self._rota)
        while room and size < self._agent.batch_bytes and misses < len(self._rota):
            self._rota.rotate()
            partition = self._rota[0]
            more = (await self._take(partition, max_records=min(most, room))).get(partition, [])
            if more:
                fetched.setdefault(partition, []).extend(more)
            misses = 0 if more else misses + 1
            room -= len(more)
            size += sum([len(record.value or b"") for record in more])
        return fetched

    async def _take(self, *partitions: TopicPartition, **limits: int) -> Fetched:
        try:
            taken: Fetched = await self._consumer.getmany(*partitions, **limits)
        except UnicodeDecodeError:
            raise KafkaFailed(f"a header's name in {self._agent.topic} is not UTF-8") from None
        return taken

    async def _deliver_and_commit(self, fetched: Fetched) -> None:
        positions = self._positions
        async with self._source.in_flight:
            await _answered(positions.count_expired(fetched))
            await self._send([Parcel(p.partition, positions.next[p], fetched[p]) for p in fetched])
            offsets = {partition: records[-1].offset + 1 for partition, records in fetched.items()}
            positions.next |= offsets
            self._last_record = time.monotonic()
            with suppress(CommitFailedError, IllegalStateError):  # the new owner reads them again
                await _answered(self._consumer.commit(offsets))

    async def _tell_the_quiet(self) -> None:
        self._last_quiet = time.monotonic()
        async with self._source.in_flight:
            quiet = await _answered(self._positions.without_lag())
            await self._send([Parcel(partition.partition) for partition in quiet])

    async def _send(self, parcels: list[Parcel]) -> None:
        for parcel in parcels:
            await self._source.put(parcel)
        for parcel in parcels:
            await parcel.delivered.wait()

    async def _watch(self) -> None:
        """Ends the session if the broker or the topic is gone.

        The consumer itself retries both for ever, which would leave the worker alive and silent.
        """
        while self._consumer.partitions_for_topic(self._agent.topic):
            try:
                await _answered(self._positions.survey())
            except TimeoutError:
                if time.monotonic() - self._last_record > _ANSWER_SECONDS:
                    raise
                log.warning("a partition of %s does not answer; the rest go on", self._agent.topic)
            await asyncio.sleep(_WATCH_SECONDS)
        raise KafkaFailed(f"the topic {self._agent.topic} is gone")


async def _answered(request: Awaitable[T]) -> T:
    async with asyncio.timeout(_ANSWER_SECONDS):
        return await request
