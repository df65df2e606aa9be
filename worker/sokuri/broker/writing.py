"""Writing records from a command."""

from collections.abc import Iterable

from kafka import KafkaProducer


def send_all(
    producer: KafkaProducer, topic: str, records: Iterable[tuple[bytes | None, bytes]]
) -> int:
    """Sends (key, value) records and returns their count. Raises unless the broker has them all."""
    receipts = [producer.send(topic, key=key, value=value) for key, value in records]
    producer.flush()
    for receipt in receipts:
        receipt.get()
    return len(receipts)
