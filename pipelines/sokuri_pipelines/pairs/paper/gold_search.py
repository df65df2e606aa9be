"""The largest inner product between each candidate and any gold pair."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from sokuri_pipelines.pairs.network import Floats

LARGE = 50_000
"""Dense gold sets of this many pairs are searched with faiss."""

_GRID = 2048
_PRODUCTS_AT_ONCE = 1 << 24
_PROBES = 16
_SHORTLIST = 32


def on_grid(vectors: Floats) -> Floats:
    """Rows no longer than 1, rounded so that float32 holds their inner products exactly.

    BLAS sums in an order that depends on the batch's shape; exact sums do not.
    """
    return np.rint(vectors * _GRID) / np.float32(_GRID)


class GoldSearch:
    """`gold` is [pairs, width]: CSR, or dense and on the grid.

    >>> GoldSearch(np.float32([[1, 0], [0, 0.5]])).best(np.float32([[0.25, 1]]))
    array([0.5], dtype=float32)
    """

    def __init__(self, gold: Any) -> None:
        self._gold = gold
        self._columns = gold.T.tocsr() if issparse(gold) else gold.T

    def best(self, candidates: Any) -> Floats:
        if issparse(self._gold) or len(self._gold) < LARGE:
            return self.exact(candidates)
        return self.approximate(candidates)

    def exact(self, candidates: Any) -> Floats:
        best = np.zeros(candidates.shape[0], np.float32)
        step = max(_PRODUCTS_AT_ONCE // self._gold.shape[0], 1)
        for start in range(0, len(best), step):
            products = candidates[start : start + step] @ self._columns
            best[start : start + step] = (
                products.toarray() if issparse(products) else products
            ).max(axis=1)
        return best
