"""Gives arrays the type and the shape that the native half takes."""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scalar = TypeVar("Scalar", bound=np.generic)


def table(name: str, values: ArrayLike, rows: int | None, columns: int, dtype: type[Scalar]) -> NDArray[Scalar]:
    """If the number of rows is known, one row or one number stands for them all."""
    array = np.asarray(values, dtype=dtype)
    wanted = f"({'n' if rows is None else rows}, {columns})"
    wrong_shape = ValueError(f"{name} must have the shape {wanted}, and not {array.shape}")
    if rows is None:
        if array.ndim != 2 or array.shape[1] != columns:
            raise wrong_shape
        return np.ascontiguousarray(array)
    try:
        return np.ascontiguousarray(np.broadcast_to(array, (rows, columns)))
    except ValueError:
        raise wrong_shape from None


def indices(name: str, values: ArrayLike) -> NDArray[np.uint32]:
    """Refuses what a cast would change."""
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= 2**32):
        raise ValueError(f"{name} must be whole numbers from 0 to 2**32 - 1")
    return array.astype(np.uint32)


def words(name: str, values: ArrayLike) -> NDArray[np.uint32]:
    """As a shader's buffer holds them: floats as float32, and all else as 32-bit integers unless it is uint64."""
    array = np.asarray(values)
    if array.dtype.kind == "f":
        array = array.astype(np.float32)
    elif array.dtype.kind not in "biu":
        raise ValueError(f"the buffer {name} must be given numbers")
    elif array.dtype != np.uint64:
        if array.size and (array.min() < -(2**31) or array.max() >= 2**32):
            raise ValueError(f"the buffer {name} is given integers that do not fit 32 bits")
        array = array.astype(np.uint32)
    return np.ascontiguousarray(array).reshape(-1).view(np.uint32)
