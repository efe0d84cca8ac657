"""Arrays as the library takes them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Floats: TypeAlias = NDArray[np.float32]
Shape: TypeAlias = tuple[int, ...]


def as_numbers(value: ArrayLike, name: str) -> NDArray[Any]:
    """Refuses what numpy would turn into floats only by dropping or inventing something, such as None."""
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise InputError(f"'{name}' must hold real numbers, but is {'None' if value is None else array.dtype}")
    return array


def as_floats(value: ArrayLike, name: str) -> Floats:
    """Copies only what is not aligned float32 in row-major order."""
    array = np.asarray(as_numbers(value, name), np.float32, "C")
    return array if array.flags.aligned else array.copy()
