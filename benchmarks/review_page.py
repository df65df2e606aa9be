"""The review page's answers and memory with long queues: `python -m benchmarks.review_page [N...]`.

N doubtful messages, N blocked ones and N pairs wait. Half of the doubtful are different copies of
one campaign and the rest have a campaign each, which are the two worst cases. The embedded broker
ignores fetch limits and sends a whole backlog at once, which shows in the memory of a restart.
"""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil

from benchmarks.rig import fresh_cluster, peak_megabytes, produce
from sokuri.cli.printing import print_report
from tests.support.cluster import SOKURI, Cluster
from tests.support.review import TOKEN, Reviewer, pair, verdict
from tests.support.texts import SMS

ROUNDS = 20
STEP = 2_500

Times = dict[str, list[float]]


def review_page(*sizes: int) -> None:
    for size in sizes or (10_000, 100_000):
        with fresh_cluster(review__token=TOKEN) as cluster:
            cluster.run("model", "push", "--starter", "spam")
            with _server(cluster) as (reviewer, process):
                for start in range(0, size, STEP):
                    _fill(cluster, range(start, start + STEP))
                    reviewer.sees(campaigns=(start + STEP) // 2 + 1, pairs=start + STEP)
                following = peak_megabytes([process])
            with _server(cluster) as (reviewer, process):
                began, times = time.monotonic(), defaultdict(list)
                while _timed(times, reviewer, "status", " while loading")["loading"]:
                    _timed(times, reviewer, "campaigns", " while loading")
                    time.sleep(0.25)
                loading = time.monotonic() - began
                reviewer.sees(campaigns=size // 2 + 1, pairs=size)
                for _ in range(ROUNDS):
                    _review(times, reviewer)
                megabytes = peak_megabytes([process])
        print_report(
            ["request", "median ms", "slowest ms"],
            [(name, round(statistics.median(ms)), round(max(ms))) for name, ms in times.items()],
            f"{size:,} in each queue: {following:.0f} MB at most as they arrive. "
            f"A restart reads them in {loading:.0f} s and {megabytes:.0f} MB",
        )


def _fill(cluster: Cluster, numbers: range) -> None:
    def own(n: int) -> str:
        return f"{SMS[n % len(SMS)]['text']} 070-{n:08}"

    def shared(n: int) -> str:
        return f"미수령 포인트 {n:,}점이 오늘 소멸됩니다 point.velmora.top"

    doubts = (verdict(n, own(n) if n % 2 else shared(n + 1000)) for n in numbers)
    produce(cluster, "sms.review", doubts)
    produce(cluster, "sms.spam", (verdict(n, own(10**7 + n), "block") for n in numbers))
    produce(cluster, "chat.pairs", (pair(n, score=n * 37 % 1000 / 1000) for n in numbers))


@contextmanager
def _server(cluster: Cluster) -> Iterator[tuple[Reviewer, psutil.Process]]:
    command, environment = [*SOKURI, "review", "--port", "0"], cluster.environment()
    with psutil.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield Reviewer(process.stdout.readline().split()[-1]), process
        finally:
            process.terminate()


def _review(times: Times, reviewer: Reviewer) -> None:
    _timed(times, reviewer, "status")
    largest = _timed(times, reviewer, "campaigns")[0]
    keys = [text["key"] for text in largest["texts"]]
    labelled = _timed(times, reviewer, "label", keys=keys, label="smishing")
    _timed(times, reviewer, "undo_label", receipt=labelled["receipt"])
    _timed(times, reviewer, "search", " that finds nothing", words="어디에도 없는말")
    found = next(row for row in _timed(times, reviewer, "search") if not row["released"])
    _timed(times, reviewer, "release", identity=found["identity"])
    best = _timed(times, reviewer, "pairs")[0]
    _timed(times, reviewer, "decide", id=best["id"], decision="accept")
    _timed(times, reviewer, "explain", text=largest["texts"][0]["text"])


def _timed(times: Times, reviewer: Reviewer, name: str, note: str = "", **body: object) -> Any:
    began = time.perf_counter()
    answer = reviewer.ask(name, **body)
    times[name + note].append(1000 * (time.perf_counter() - began))
    return answer


if __name__ == "__main__":
    review_page(*map(int, sys.argv[1:]))
