"""The file commands: start-up, and their rate beside the library's on the same records."""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.corpora import Row, as_json, rooms, sentences, stream
from benchmarks.timing import rate
from sokuri.cli.printing import print_report
from sokuri_pipelines.pairs import Miner
from sokuri_pipelines.spam import SpamFilter
from sokuri_pipelines.spelling import Corrector
from sokuri_schemas import Chat, Sms

_SOKURI = str(Path(sys.executable).with_name("sokuri"))


def commands() -> None:
    spoken = [{"text": text} for text in sentences(40_000)]
    cases: list[tuple[str, list[Row], type, Callable[[Any], object], int]] = [
        ("spam classify", stream(825_010), Sms, SpamFilter().classify, 2_000),
        ("spell correct", spoken, Chat, Corrector().correct_many, 2_000),
        ("pairs mine", rooms(100_000), Chat, Miner().mine_log, 10_000),
    ]
    report: list[Sequence[object]] = [("--help", f"{_run(['--help'])[0]:.2f}", "", "", "")]
    for command, records, record, work, batch in cases:
        one, start_up = _on_file(command, records[:1])
        ours = len(records) / (_on_file(command, records)[1] - start_up)
        sample = msgspec.convert(records[: len(records) // 10], list[record])  # type: ignore[valid-type]
        library = rate(work, sample, batch)
        report.append(
            (command, f"{one:.2f}", f"{ours:,.0f}", f"{library:,.0f}", f"{ours / library:.0%}")
        )
    header = ["sokuri", "one message, s", "a file, per CPU-second", "the library", "share"]
    print_report(header, report, "Commands; a file's rate leaves start-up out")


def _on_file(command: str, records: Sequence[Row]) -> tuple[float, float]:
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        file.writelines(as_json(record) + b"\n" for record in records)
        file.flush()
        return _run([*command.split(), file.name])


def _run(arguments: list[str]) -> tuple[float, float]:
    """The median of three runs' seconds, and of their CPU-seconds."""
    times = []
    for _ in range(3):
        began, cpu = time.monotonic(), _cpu_of_children()
        subprocess.run(
            [_SOKURI, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
        times.append((time.monotonic() - began, _cpu_of_children() - cpu))
    return statistics.median(t[0] for t in times), statistics.median(t[1] for t in times)


def _cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
