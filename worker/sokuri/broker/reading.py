"""Reading a topic outside any consumer group."""

import time
from collections.abc import Iterator, Mapping

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord

from sokuri.broker.clients import KafkaFailed

_SILENT_SECONDS = 30


def partitions_of(consumer: KafkaConsumer, topic: str) -> list[TopicPartition]:
    numbers = consumer.partitions_for_topic(topic)
    if not numbers:
        raise KafkaFailed(f"no topic is called {topic}; a worker creates its topics as it starts")
    return [TopicPartition(topic, number) for number in sorted(numbers)]


def beginning_of(consumer: KafkaConsumer, *topics: str) -> dict[TopicPartition, int]:
    partitions = [partition for topic in topics for partition in partitions_of(consumer, topic)]
    return dict(consumer.beginning_offsets(partitions))


def follow(
    consumer: KafkaConsumer, starts: Mapping[TopicPartition, int]
) -> Iterator[list[ConsumerRecord]]:
    """Batches from `starts` on, for ever. A quiet moment gives an empty one."""
    consumer.assign(list(starts))
    for partition, offset in starts.items():
        consumer.seek(partition, offset)
    while True:
        polled = consumer.poll(timeout_ms=20)
        yield [record for records in polled.values() for record in records]
        if not polled:
            time.sleep(0.05)  # the embedded broker answers an empty fetch at once


def read_to_end(
    consumer: KafkaConsumer, starts: Mapping[TopicPartition, int]
) -> Iterator[list[ConsumerRecord]]:
    """Batches from `starts` to where the partitions end now."""
    ends = consumer.end_offsets(list(starts))
    unread = {partition: start for partition, start in starts.items() if start < ends[partition]}
    last_heard = time.monotonic()
    for records in follow(consumer, unread) if unread else ():
        if records:
            yield [r for r in records if r.offset < ends[TopicPartition(r.topic, r.partition)]]
            last_heard = time.monotonic()
        if all(consumer.position(partition) >= ends[partition] for partition in unread):
            return
        if time.monotonic() - last_heard > _SILENT_SECONDS:
            raise KafkaFailed("Kafka stopped answering before the end of the topic")
