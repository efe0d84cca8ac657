"""The memory behind a blob's arrays."""

from dataclasses import dataclass
from math import prod
from sys import getrefcount
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats, Shape

_NOTHING = np.zeros(0, np.float32)


class Memory:
    """It knows whether the program still has a view of it, and is copied before it changes under a run that read it."""

    __slots__ = ("_frozen_count", "_pattern", "is_computed", "stamp", "values")
    values: Floats
    _frozen_count: int
    _pattern: Floats | None
    """Of the views that are lent. numpy gives them all its base, which is the last array before a memoryview."""

    def __init__(self, values: Floats = _NOTHING) -> None:
        self._hold(values)
        self.stamp = 0
        """It has all that was recorded up to this time."""
        self.is_computed = False

    def is_lent(self) -> bool:
        return self._pattern is not None and getrefcount(self._pattern.base) > 2  # The pattern's, and this call's.

    def lend(self, shape: Shape) -> Floats:
        if self._pattern is None or self._frozen_count or self._pattern.shape != shape:
            count = prod(shape)
            values = self.writable(count)
            whole: Any = np.frombuffer(values.data, np.float32) if self._pattern is None else self._pattern.base
            self._pattern = whole[:count].reshape(shape)
        return self._pattern.view()

    def writable(self, count: int) -> Floats:
        """At least so many values."""
        if count > self.values.size:
            larger = np.zeros(count, np.float32)
            larger[: self.values.size] = self.values
            self._hold(larger)
        elif self._frozen_count:
            self._hold(self.values[: max(count, self._frozen_count)].copy())
        return self.values

    def frozen(self, shape: Shape) -> Floats:
        """The present values, which nothing will change."""
        count = prod(shape)
        values = (self.writable(count) if count > self.values.size else self.values)[:count].reshape(shape)
        if self.is_lent():
            return values.copy()
        self._frozen_count = max(count, self._frozen_count)
        return values

    def assign(self, shape: Shape, values: ArrayLike) -> None:
        if self._frozen_count:
            fresh = np.empty(shape, np.float32)
            fresh[...] = values
            self._hold(fresh.ravel())
        else:
            count = prod(shape)
            self.writable(count)[:count].reshape(shape)[...] = values

    def make_room(self, shape: Shape) -> None:
        """As in Caffe, the values stay if they fit, and are zeros otherwise."""
        if prod(shape) > self.values.size:
            self._hold(np.zeros(prod(shape), np.float32))

    def _hold(self, values: Floats) -> None:
        self.values = values
        self._frozen_count = 0
        self._pattern = None


@dataclass(eq=False, slots=True)
class Slot:
    """A blob of the prototxt. Several may have one memory."""

    name: str
    shape: Shape
    memory: Memory
