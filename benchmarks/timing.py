"""How work is timed in this process."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median, after one run that is not counted."""
    times = []
    for _ in range(repeats + 1):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return statistics.median(times[1:])


def rate(work: Callable[[Sequence[T]], object], items: Sequence[T], batch: int) -> float:
    """Items per CPU-second when they are given to `work` so many at a time."""
    batches = [items[start : start + batch] for start in range(0, len(items), batch)]

    def run() -> None:
        for one in batches:
            work(one)

    return len(items) / cpu_seconds(run)


def ratio(ours: float, theirs: float) -> str:
    return f"{ours / theirs:.1f}x"
