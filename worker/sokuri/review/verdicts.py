"""Reading the messages back out of a topic of verdicts."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from kafka.consumer.fetcher import ConsumerRecord
from sokuri_schemas import Decoder, Fields, Sms, Verdict

from sokuri.review.scratch import digest

_VERDICT = msgspec.json.Decoder(Verdict)


class Judged(NamedTuple):
    record: ConsumerRecord
    verdict: Verdict
    sms: Sms

    @property
    def identity(self) -> str:
        """The same for a verdict that a worker wrote again after a crash."""
        return digest(str(self.verdict.id), self.record.key or b"", bytes(self.verdict.message))


class Verdicts:
    def __init__(self, fields: Fields) -> None:
        # A verdict carries plain text as {"text": ...}.
        self._decoder = Decoder(Sms, None if fields.plain else fields)

    def read(self, records: Sequence[ConsumerRecord]) -> list[Judged]:
        """Leaves out what cannot be read."""
        found = []
        for record in records:
            with suppress(ValueError, RecursionError, msgspec.DecodeError):
                verdict = _VERDICT.decode(record.value or b"")
                messages, _ = self._decoder.decode_many([bytes(verdict.message)], str)
                found += [Judged(record, verdict, sms) for sms in messages]
        return found
