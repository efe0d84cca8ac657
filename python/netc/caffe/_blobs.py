"""Blobs as programs see them."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable
from math import prod
from typing import Any, SupportsIndex

from .._arrays import Floats, Shape
from .._errors import UsageError
from ._gradients import Gradients
from ._history import History
from ._memory import Slot
from ._weights import Param, Weights

_MOST_VALUES = 2**31 - 1


class Blob(ABC):
    """`data` and `diff` are views of its memory, which the net reads and overwrites."""

    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @property
    @abstractmethod
    def data(self) -> Floats: ...

    @property
    @abstractmethod
    def diff(self) -> Floats: ...

    @abstractmethod
    def reshape(self, *shape: SupportsIndex) -> None: ...

    @property
    def count(self) -> int:
        return prod(self.shape)

    @property
    def num(self) -> int:
        return self._size(0)

    @property
    def channels(self) -> int:
        return self._size(1)

    @property
    def height(self) -> int:
        return self._size(2)

    @property
    def width(self) -> int:
        return self._size(3)

    def _size(self, axis: int) -> int:
        return (*self.shape, 1, 1, 1, 1)[axis]


class NetBlob(Blob):
    def __init__(self, name: str, slot: Slot, history: History, gradients: Gradients) -> None:
        self._name = name
        self._slot = slot
        self._history = history
        self._gradients = gradients

    @property
    def shape(self) -> Shape:
        with self._history.lock:
            self._history.use(self._slot)
            return self._slot.shape

    @property
    def data(self) -> Floats:
        with self._history.lock:
            return self._history.use(self._slot).lend(self._slot.shape)

    @property
    def diff(self) -> Floats:
        with self._history.lock:
            return self._gradients.use(self._name).lend(self.shape)

    def reshape(self, *shape: SupportsIndex) -> None:
        sizes = _checked(shape)
        with self._history.lock:
            self._history.use(self._slot).make_room(sizes)
            self._slot.shape = sizes


class ParamBlob(Blob):
    def __init__(self, param: Param, weights: Weights) -> None:
        self._param = param
        self._weights = weights

    @property
    def shape(self) -> Shape:
        return self._param.shape

    @property
    def data(self) -> Floats:
        return self._weights.lend(self._param)

    @property
    def diff(self) -> Floats:
        return self._param.cell.diff.lend(self.shape)

    def reshape(self, *shape: SupportsIndex) -> None:
        self._weights.reshape(self._param, _checked(shape))


class BlobVec(list[ParamBlob]):
    """A layer's weights."""

    def __init__(self, weights: Weights, layer_id: int) -> None:
        self._weights = weights
        self._layer_id = layer_id
        self.refresh()

    def refresh(self) -> None:
        self.clear()
        self.extend(ParamBlob(param, self._weights) for param in self._weights.params.get(self._layer_id, ()))

    def add_blob(self, *shape: SupportsIndex) -> None:
        self.append(ParamBlob(self._weights.add(self._layer_id, _checked(shape)), self._weights))

    def __setitem__(self, index: Any, blob: Any) -> None:  # noqa: ANN401
        """The two are then one array."""
        if not isinstance(blob, ParamBlob):
            raise TypeError(f"a layer takes only another layer's blob; for values, assign to [{index}].data[...]")
        self._weights.share(self[index]._param, blob._weights, blob._param)


def _checked(sizes: Iterable[SupportsIndex]) -> Shape:
    shape = tuple(map(operator.index, sizes))
    if min(shape, default=0) < 0 or prod(shape) > _MOST_VALUES:
        raise UsageError(f"a blob cannot be {shape}; it has no negative size, and at most {_MOST_VALUES} values")
    return shape
