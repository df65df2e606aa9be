"""Closing an aiokafka client whose broker may be gone."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

_SECONDS = 2


async def close_consumer(consumer: AIOKafkaConsumer) -> None:
    # `stop` cannot be repeated, and its unclosed parts would go on fetching for ever. These two
    # are the only private names of aiokafka's that we use.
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
