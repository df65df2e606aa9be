"""Checks an array from a model file before a kernel, which checks nothing, may index it."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sokuri_pipelines.model_file import Arrays

Number = TypeVar("Number", bound=np.generic)


def shaped(arrays: Arrays, name: str, dtype: type[Number], *shape: int | None) -> NDArray[Number]:
    """The named array as `dtype`. None in `shape` stands for any size. Raises ValueError."""
    array: NDArray[Any] = arrays[name]
    if array.ndim != len(shape) or any(
        wanted not in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"{name} has the shape {array.shape}, not {shape}")
    if array.dtype.kind != np.dtype(dtype).kind:
        raise ValueError(f"{name} holds {array.dtype}, not {np.dtype(dtype)}")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{name} holds a number that is not finite")
    return array.astype(dtype, copy=False)
