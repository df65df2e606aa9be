"""Reading the dead-letter topic, and sending its records back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import NoError

from sokuri.broker import clients, headers
from sokuri.broker.reading import beginning_of, read_to_end
from sokuri.settings import Settings


@dataclass(frozen=True)
class DeadLetter:
    record: ConsumerRecord
    agent: str
    reason: str
    detail: str
    origin: str
    is_replayed: bool


class DeadLetters:
    """Each reason is replayed in a consumer group of its own, whose offsets say how far."""

    def __init__(self, settings: Settings, admin: Any) -> None:
        self._settings, self._admin = settings, admin
        self._replayed_to = cache(self._offsets_of)

    def __iter__(self) -> Iterator[DeadLetter]:
        return (letter for batch in self._batches() for letter in batch)

    def replay(self, reason: str | None) -> Counter[str]:
        """Sends each letter not yet replayed to where it came from, under its old id.

        Counts what was `sent`, and what was `expired`: cut short, with the original gone.
        """
        counts: Counter[str] = Counter()
        seen: set[tuple[str, int]] = set()
        kafka = self._settings.kafka
        with clients.producer(kafka) as producer, clients.consumer(kafka) as lookup:
            for batch in self._batches():
                due = [one for one in batch if reason in (None, one.reason) and not one.is_replayed]
                receipts = []
                for letter in due:
                    # After a crash, a worker may have written the same letter twice.
                    if (identity := (letter.origin, hash(letter.record.value))) not in seen:
                        seen.add(identity)
                        receipts.append(_send_back(letter, producer, lookup))
                producer.flush()
                counts.update(
                    "sent" if receipt and receipt.get() else "expired" for receipt in receipts
                )
                self._mark(due)
        return counts

    def _batches(self) -> Iterator[list[DeadLetter]]:
        with clients.consumer(self._settings.kafka) as consumer:
            starts = beginning_of(consumer, self._settings.topics.dead)
            for records in read_to_end(consumer, starts):
                yield [self._letter(r) for r in records if headers.find(r.headers, headers.ORIGIN)]

    def _letter(self, record: ConsumerRecord) -> DeadLetter:
        names = (headers.AGENT, headers.REASON, headers.DETAIL, headers.ORIGIN)
        agent, reason, detail, origin = (headers.find(record.headers, n) or "" for n in names)
        is_replayed = record.offset < self._replayed_to(reason).get(record.partition, 0)
        return DeadLetter(record, agent, reason, detail, origin, is_replayed)

    def _group(self, reason: str) -> str:
        return self._settings.group(f"replay-{reason}")

    def _offsets_of(self, reason: str) -> dict[int, int]:
        (committed,) = self._admin.list_group_offsets(self._group(reason)).values()
        return {partition.partition: at.offset for partition, at in committed.items()}

    def _mark(self, letters: list[DeadLetter]) -> None:
        for reason in {letter.reason for letter in letters}:
            records = [letter.record for letter in letters if letter.reason == reason]
            offsets = {
                TopicPartition(r.topic, r.partition): OffsetAndMetadata(r.offset + 1, "", -1)
                for r in records
            }
            for error in self._admin.alter_group_offsets(self._group(reason), offsets).values():
                if error is not NoError:
                    raise error(self._group(reason))


def _send_back(letter: DeadLetter, producer: Any, lookup: KafkaConsumer) -> Any:
    topic, partition, offset = letter.origin.rsplit(":", 2)
    record = letter.record
    if headers.find(record.headers, headers.CUT):
        batches = read_to_end(lookup, {TopicPartition(topic, int(partition)): int(offset)})
        record = next((found for batch in batches for found in batch), None)
        if record is None or record.offset != int(offset):
            return None
    old_id = (headers.find(letter.record.headers, headers.ID) or letter.origin).encode()
    return producer.send(
        topic,
        key=record.key,
        value=record.value if record.key or record.value else b"",  # the client needs one of them
        headers=[(k, v or b"") for k, v in headers.theirs(record.headers)] + [(headers.ID, old_id)],
        partition=int(partition),
    )
