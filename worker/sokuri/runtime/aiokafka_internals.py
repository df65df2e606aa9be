"""Every use of aiokafka's private names, which is why its version is pinned exactly.

Two go around its per-record Python wrappers, which otherwise cost as much as naive Bayes does.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.consumer.fetcher import PartitionRecords

from sokuri.runtime.agent import KafkaRecord, Row

_SECONDS = 2


def fetch_lean_records() -> None:
    """Makes this process's consumers return our KafkaRecord instead of their ConsumerRecord."""

    def lean(_: object, where: TopicPartition, read: Any) -> KafkaRecord:
        return KafkaRecord(where, read.offset, read.timestamp, read.key, read.value, read.headers)

    PartitionRecords._consumer_record = lean


def filled_request(producer: AIOKafkaProducer, rows: Iterable[Row]) -> Any:
    """A batch for `send_batch` with as many of `rows` as fit, and always the first."""
    request, count = producer.create_batch(), 0
    append = request._builder.append
    for key, value, headers, timestamp, _ in rows:
        if append(count, timestamp, key, value, headers) is None:
            break
        count += 1
    request._relative_offset = count
    return request


async def close_consumer(consumer: AIOKafkaConsumer) -> None:
    # `stop` cannot be repeated, and its unclosed parts would go on fetching for ever.
    if not await _tried(consumer.stop):
        for part in filter(None, (consumer._fetcher, consumer._client)):
            await _tried(part.close)


async def close_producer(producer: AIOKafkaProducer) -> None:
    if not await _tried(producer.stop):
        await _tried(producer.client.close)


async def _tried(close: Callable[[], Coroutine[Any, Any, None]]) -> bool:
    """In a task of its own: during an outage it may hang, or let out a CancelledError."""
    task = asyncio.create_task(close())
    await asyncio.wait([task], timeout=_SECONDS)
    return not (task.cancel() or task.cancelled() or task.exception())
