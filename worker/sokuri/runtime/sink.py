"""Writes outputs in order, and returns only when the broker has them."""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError, MessageSizeTooLargeError, RecordListTooLargeError

from sokuri.broker.clients import KafkaFailed, client_options
from sokuri.broker.topics import ensure_topics
from sokuri.runtime.agent import Row
from sokuri.runtime.aiokafka_internals import close_producer, filled_request
from sokuri.runtime.vitals import Vitals
from sokuri.settings import Settings

_REQUEST_BYTES = 900_000
_REQUEST_SECONDS = 15


class Sink:
    """A partition has one request in flight, so a retry cannot reorder it.

    That is also why the producer is not idempotent: it would gain little, and one refused
    record would fail its next send too.
    """

    def __init__(self, settings: Settings, topics: Collection[str], vitals: Vitals) -> None:
        self._settings, self._topics, self._vitals = settings, topics, vitals
        self._producer: AIOKafkaProducer | None = None
        self._connecting = asyncio.Lock()

    async def partition_counts(self) -> dict[str, int]:
        async def ask() -> dict[str, int]:
            producer = await self._connected()
            try:
                return {topic: await _partitions(producer, topic) for topic in self._topics}
            except (KafkaError, KafkaFailed):
                await self._discard(producer)
                raise

        return await self._vitals.persevere(ask)

    async def write(self, topic: str, partition: int, rows: Sequence[Row]) -> list[Row]:
        """Waits out any outage. Returns the rows that the broker refuses as too large.

        Only the broker knows a topic's limit, so a refused request is halved until it fits.
        """
        too_large: list[Row] = []
        done, most = 0, len(rows)
        while done < len(rows):
            attempt = partial(self._request, topic, partition, rows, done, done + most)
            count, is_accepted = await self._vitals.persevere(attempt)
            if is_accepted:
                done, most = done + count, max(most, count + 1)
            elif count > 1:
                most = count // 2
            else:
                too_large.append(rows[done])
                done += 1
        return too_large

    async def _request(
        self, topic: str, partition: int, rows: Sequence[Row], start: int, stop: int
    ) -> tuple[int, bool]:
        """Sends as many rows as fit in one request: how many, and whether they were accepted."""
        producer = await self._connected()
        request = filled_request(producer, rows[start:stop])
        count: int = request.record_count()
        try:
            async with asyncio.timeout(2 * _REQUEST_SECONDS):
                partition %= await _partitions(producer, topic)
                await (await producer.send_batch(request, topic, partition=partition))
        except (MessageSizeTooLargeError, RecordListTooLargeError):
            return count, False
        except (KafkaError, KafkaFailed, TimeoutError) as error:
            await self._discard(producer)
            cause = str(error) or "no answer"
            raise KafkaFailed(f"Kafka took no write to {topic}: {cause}") from error
        return count, True

    async def _connected(self) -> AIOKafkaProducer:
        async with self._connecting:
            if self._producer is None:
                await asyncio.to_thread(ensure_topics, self._settings, self._topics)
                producer = AIOKafkaProducer(
                    acks="all",
                    max_batch_size=_REQUEST_BYTES,
                    request_timeout_ms=_REQUEST_SECONDS * 1000,
                    **client_options(self._settings.kafka),
                )
                try:
                    await producer.start()
                except BaseException:
                    await self._discard(producer)
                    raise
                self._producer = producer
            return self._producer

    async def _discard(self, producer: AIOKafkaProducer) -> None:
        """The next write starts afresh, which also finds moved brokers and deleted topics."""
        if self._producer is producer:
            self._producer = None
        await close_producer(producer)


async def _partitions(producer: AIOKafkaProducer, topic: str) -> int:
    if count := len(await producer.partitions_for(topic)):
        return count
    raise KafkaFailed(f"the topic {topic} has no partitions")
