"""Dense layers, each stored as one [inputs + 1, outputs] matrix whose last row is the bias."""

from collections.abc import Iterable

import numpy as np
from numba import njit

from sokuri_pipelines.arrays import Floats, checked
from sokuri_pipelines.model_file import Arrays


def checked_layers(arrays: Arrays, names: Iterable[str], inputs: int) -> tuple[Floats, ...]:
    """Stored layers that lead from `inputs` numbers to one. Raises ValueError."""
    *hidden, last = names
    layers = []
    for name in hidden:
        layers.append(checked(arrays, name, np.float32, inputs + 1, None))
        inputs = layers[-1].shape[1]
    return *layers, checked(arrays, last, np.float32, inputs + 1, 1)


@njit(cache=True, nogil=True)
def affine(rows: Floats, weights: Floats) -> Floats:
    """`rows @ weights[:-1] + weights[-1]`, always summed in the same order.

    BLAS rounds by the number of rows, and a result must not depend on its batch.
    """
    out = np.empty((len(rows), weights.shape[1]), np.float32)
    for row in range(len(rows)):
        for unit in range(weights.shape[1]):
            out[row, unit] = weights[-1, unit]
        for feature in range(rows.shape[1]):
            value = rows[row, feature]
            if value != 0:
                for unit in range(weights.shape[1]):
                    out[row, unit] += value * weights[feature, unit]
    return out
