"""One batch, from Kafka's bytes to acknowledged outputs and written state."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from sokuri import metrics
from sokuri.broker import headers
from sokuri.runtime.agent import (
    Agent,
    Batch,
    KafkaRecord,
    Row,
    default_id,
    default_ids,
    position_of,
)
from sokuri.runtime.sink import Sink
from sokuri.runtime.vitals import OUTAGES, Vitals
from sokuri.store.connection import Overtaken
from sokuri_schemas import limits

log = logging.getLogger(__name__)

T = TypeVar("T")

_KEPT_OF_A_CUT_LETTER = 1_000


class _PipelineFailed(Exception):
    """The agent raised, so one of the batch's records is poison."""


class Delivery:
    def __init__(self, agent: Agent[Any], sink: Sink, vitals: Vitals, dead_topic: str) -> None:
        self._agent, self._sink, self._vitals, self._dead_topic = agent, sink, vitals, dead_topic
        # Off the event loop, so that heartbeats and fetches go on during a slow batch.
        self._thread = ThreadPoolExecutor(1, agent.name)
        self._delivered = metrics.RECORDS.labels(agent.name, "ok")
        self._dead = metrics.RECORDS.labels(agent.name, "dead")

    async def deliver(self, partition: int, start: int, fetched: Sequence[KafkaRecord]) -> None:
        """When this returns, the offsets of `fetched` are safe to commit.

        1. The records are decoded and the agent handles them. If it raises, the batch is
           halved until the record at fault stands alone, and that one is refused.
        2. The broker acknowledges every output.
        3. It acknowledges a dead letter for every record that was refused, or whose output was.
        4. The agent's state is written. If another writer came first, all this starts again.

        An outage at any step is waited out, and repeats only that step.
        """
        try:
            await self._settle(partial(self._handle, partition, start, fetched))
        except _PipelineFailed as failure:
            if len(fetched) > 1:
                half = len(fetched) // 2
                await self.deliver(partition, start, fetched[:half])
                await self.deliver(partition, fetched[half - 1].offset + 1, fetched[half:])
            else:
                cause = failure.__cause__
                log.error("%s failed on a record", self._agent.name, exc_info=cause)
                detail = f"the {self._agent.name} agent raised {type(cause).__name__}"
                await self._settle(partial(self._refuse, partition, start, fetched, detail))

    async def deliver_quiet(self, partition: int) -> None:
        def handle(counts: dict[str, int]) -> Batch[Any]:
            batch: Batch[Any] = Batch(partition, counts)
            self._agent.handle_quiet(batch)
            return batch

        await self._settle(handle)

    async def _settle(self, handle: Callable[[dict[str, int]], Batch[Any]]) -> None:
        began = time.perf_counter()
        while True:
            work = partial(handle, await self._sink.partition_counts())
            batch = work() if self._agent.is_quick() else await self._on_thread(work)
            await self._write_outputs(batch)
            await self._write_dead_letters(batch)
            try:
                if batch.save:
                    await self._on_thread(batch.save)
            except Overtaken:
                log.info("%s: another writer came first; reading its state", self._agent.name)
            else:
                break
        if batch.fetched:
            self._measure(batch, time.perf_counter() - began)

    def _handle(
        self, partition: int, start: int, fetched: Sequence[KafkaRecord], counts: dict[str, int]
    ) -> Batch[Any]:
        try:
            values = [source.value for source in fetched]
            records, faults = self._agent.decoder.decode_many(values, default_ids(fetched))
            sources = [s for i, s in enumerate(fetched) if i not in faults] if faults else fetched
            batch = Batch(partition, counts, records, sources, fetched, start)
            for position, fault in faults.items():
                batch.refuse(fetched[position], fault.reason, str(fault))
            self._agent.handle(batch)
        except OUTAGES:
            raise
        except Exception as error:
            raise _PipelineFailed from error
        return batch

    def _refuse(
        self,
        partition: int,
        start: int,
        fetched: Sequence[KafkaRecord],
        detail: str,
        counts: dict[str, int],
    ) -> Batch[Any]:
        batch: Batch[Any] = Batch(partition, counts, fetched=fetched, start=start)
        batch.refuse(fetched[0], "pipeline_error", detail)
        self._agent.handle(batch)  # with no records, so that its state moves past this one
        return batch

    async def _on_thread(self, work: Callable[[], T]) -> T:
        run = asyncio.get_running_loop().run_in_executor
        return await self._vitals.persevere(lambda: run(self._thread, work))

    async def _write_outputs(self, batch: Batch[Any]) -> None:
        outputs = {place: output.rows for place, output in batch.outputs.items() if output.rows}
        writes = (self._sink.write(*place, rows) for place, rows in outputs.items())
        refused: set[int] = set()
        for (topic, _), too_large in zip(outputs, await asyncio.gather(*writes), strict=True):
            for *_, source in too_large:
                detail = f"its output is larger than {topic} allows"
                if source is None:
                    log.error("dropped a record with no single input: %s", detail)
                elif source.offset not in refused:
                    refused.add(source.offset)
                    batch.refuse(source, "too_large", detail)

    async def _write_dead_letters(self, batch: Batch[Any]) -> None:
        letters = [_dead_letter(self._agent.name, *refusal) for refusal in batch.refused]
        letters = [
            _cut(row) if len(row[1] or b"") > limits.RECORD_BYTES else row for row in letters
        ]
        write = partial(self._sink.write, self._dead_topic, batch.partition)
        if lost := await write([_cut(row) for row in await write(letters)]):
            log.error("%s refuses %d dead letters even when cut", self._dead_topic, len(lost))

    def _measure(self, batch: Batch[Any], seconds: float) -> None:
        name, first = self._agent.name, batch.fetched[0]
        sent = headers.find(first.headers, headers.SENT) or ""
        produced = int(sent) if sent.isdecimal() and len(sent) < 20 else first.timestamp
        metrics.BATCH_SECONDS.labels(name).observe(seconds)
        metrics.END_TO_END_SECONDS.labels(name).observe(max(0, time.time() - produced / 1000))
        self._delivered.inc(len(batch.fetched) - len(batch.refused))
        self._dead.inc(len(batch.refused))
        for _, reason, _ in batch.refused:
            metrics.DEAD_LETTERS.labels(name, reason).inc()
        for reason in {reason for _, reason, _ in batch.refused}:
            log.warning("%s made dead letters (%s); see `sokuri dead list`", name, reason)
        dead = {source.offset for source, _, _ in batch.refused}
        recent = (source.offset in dead for source in batch.fetched[-100:])
        self._vitals.count(recent, batch.refused[-1][2] if dead else "")


def _dead_letter(agent: str, source: KafkaRecord, reason: str, detail: str) -> Row:
    ours = {
        headers.REASON: reason,
        headers.DETAIL: detail,
        headers.AGENT: agent,
        headers.ORIGIN: position_of(source),
        headers.ID: default_id(source)[:_KEPT_OF_A_CUT_LETTER],
    }
    carried = headers.theirs(source.headers) + [(k, v.encode()) for k, v in ours.items()]
    return source.key, source.value, carried, None, source


def _cut(letter: Row) -> Row:
    """Enough to recognise it by. A replay reads the original from its origin."""
    key, value, carried, _, source = letter
    ours = [header for header in carried if header not in headers.theirs([header])]
    ours.append((headers.CUT, b"%d" % len(value or b"")))
    kept = _KEPT_OF_A_CUT_LETTER
    return key and key[:kept], value and value[:kept], ours, None, source
