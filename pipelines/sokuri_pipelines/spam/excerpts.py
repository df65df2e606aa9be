"""Finds the most suspicious stretch of a text, so that padding cannot hide it.

Spam wrapped in a genuine notice looks legitimate on average. The stretch whose features lean
furthest towards spam (a maximum subarray: Bentley, "Programming pearls", 1984) is the same with
or without the padding, and is judged as a message of its own.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sokuri_pipelines.spam.bags import Bags, Floats, Ints

_FEWEST_FEATURES = 24
"""About twelve syllables. Any notice has a few words that look bad alone."""
_LEAST_EVIDENCE = 100.0


def excerpts(sequences: Bags, rows: Ints, leaning: Floats) -> tuple[Ints, Bags]:
    """Those of `rows` that have a suspicious part, and each part's features.

    >>> leaning = np.array([-9] + [9] * 30, "f4")
    >>> found, parts = excerpts(Bags.of([[0, 0], [0, *range(31), 0]]), np.arange(2), leaning)
    >>> found.tolist(), parts.sizes.tolist()
    ([1], [30])
    """
    starts, ends = sequences.bounds[rows], sequences.bounds[rows + 1]
    _narrow(sequences.items, leaning, starts, ends, _LEAST_EVIDENCE)
    found = ends - starts >= _FEWEST_FEATURES
    return rows[found], sequences.between(starts[found], ends[found])


@njit(cache=True, nogil=True)
def _narrow(
    items: NDArray[np.uint32], leaning: Floats, starts: Ints, ends: Ints, least: float
) -> None:
    for row in range(len(starts)):
        total = lowest = np.float32(0)
        best, first = np.float32(least), starts[row]
        start = end = since = 0
        for at, item in enumerate(items[first : ends[row]]):
            total += leaning[item]
            since = at + 1 if total <= lowest else since
            lowest = min(lowest, total)
            if total - lowest > best:
                best, start, end = total - lowest, since, at + 1
        starts[row], ends[row] = first + start, first + end
