"""Reading the messages back out of a topic of verdicts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from kafka.consumer.fetcher import ConsumerRecord

from sokuri.review.scratch import digest
from sokuri_schemas import Decoder, Fields, Sms, Verdict

_VERDICT = msgspec.json.Decoder(Verdict)
_SURROGATE = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)


def read_verdict(value: bytes) -> Verdict:
    """Its `message` may hold half an emoji, which msgspec refuses even to skip."""
    try:
        return _VERDICT.decode(value)
    except msgspec.DecodeError:
        tamed = _SURROGATE.sub(lambda found: rb"\ufffd" if found[1] else found[0], value)
    verdict = _VERDICT.decode(tamed)
    start = tamed.rindex(bytes(verdict.message))  # taming moved nothing
    verdict.message = msgspec.Raw(value[start : start + len(verdict.message)])
    return verdict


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
                verdict = read_verdict(record.value or b"")
                messages, _ = self._decoder.decode_many([bytes(verdict.message)], str)
                found += [Judged(record, verdict, sms) for sms in messages]
        return found
