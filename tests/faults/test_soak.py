"""Memory stays flat in the workers and in Redis while messages and labels flow."""

import statistics
import time

import psutil
import pytest

from sokuri.agents import NAMES
from tests.support.load import Load

MINUTES = 20


@pytest.mark.timeout(MINUTES * 60 + 600)
def test_memory_stays_flat(cluster, is_long):
    if not is_long:
        pytest.skip("the soak takes twenty minutes: set SOKURI_TEST_LONG=1")
    workers = {name: psutil.Process(cluster.worker(name).ready().process.pid) for name in NAMES}
    megabytes = {name: [] for name in [*NAMES, "redis"]}
    with Load(cluster).flowing(1) as load:
        for _ in range(MINUTES * 6):
            time.sleep(10)
            for name, process in workers.items():
                megabytes[name].append(process.memory_info().rss / 1e6)
            megabytes["redis"].append(cluster.redis.info("memory")["used_memory"] / 1e6)

    print(f"{len(load.sms)} SMS, {len(load.chats)} chats, {len(load.labels)} labels")
    growth = {}
    for name, series in megabytes.items():
        quarters = [statistics.median(series[n * 30 : n * 30 + 30]) for n in range(4)]
        print(name, "MB in each five minutes:", *map(round, quarters))
        growth[name] = quarters[-1] / quarters[1]
    assert all(0.8 < factor < 1.1 for factor in growth.values()), growth
    load.assert_nothing_is_lost()
