"""What a net's layers take at some size of its inputs."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core

Shapes: TypeAlias = Sequence[int] | Sequence[Sequence[int]]
LayersShapes: TypeAlias = tuple[tuple[NDArray[np.int32], ...], ...]


class Sizes:
    """Of one layer, or of all."""

    def __init__(self, net: _core.DnnNet, inputs: Sequence[Any], layer_id: int | None) -> None:
        shapes = inputs if len(inputs) and np.ndim(inputs[0]) else [inputs]
        sizes = net.sizes([np.ravel(shape).tolist() for shape in shapes])
        self._net = net
        self._ids = range(len(sizes)) if layer_id is None else [layer_id]
        self._bottoms, self._tops, self._flops = zip(*(sizes[each] for each in self._ids), strict=True)

    def shapes(self) -> tuple[NDArray[np.int32], LayersShapes, LayersShapes]:
        return np.array(self._ids, np.int32), _as_arrays(self._bottoms), _as_arrays(self._tops)

    def flops(self) -> int:
        return int(sum(self._flops))

    def bytes(self) -> tuple[int, int]:
        weights = sum(blob.nbytes for layer_id in self._ids for blob in self._net.blobs(layer_id))
        return weights, sum(4 * math.prod(shape) for tops in self._tops for shape in tops)


def _as_arrays(layers: Sequence[Sequence[Sequence[int]]]) -> LayersShapes:
    return tuple(tuple(np.array(shape, np.int32) for shape in shapes) for shapes in layers)
