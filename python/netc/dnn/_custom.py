"""Custom layers in OpenCV's form."""

import contextlib
import copy
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike

from .. import _core
from .._arrays import Floats, Shape
from .._custom import LayerDefinition, for_library


class LayerProtocol(Protocol):
    def getMemoryShapes(self, inputs: list[Shape], /) -> Sequence[Sequence[int]]: ...
    def forward(self, inputs: Sequence[Floats], /) -> Sequence[ArrayLike]: ...


LayerClass: TypeAlias = Callable[[dict[str, Any], Sequence[Floats]], LayerProtocol]

_registered: dict[str, list[LayerClass]] = {}


def registerLayer(layer_type: str, layer_class: LayerClass) -> None:
    """As cv2.dnn_registerLayer. It replaces a built-in type too, in the nets that have not run yet."""
    if not callable(layer_class):
        raise TypeError(f"the class for '{layer_type}' must be callable")
    _registered.setdefault(layer_type, []).append(layer_class)


def unregisterLayer(layer_type: str) -> None:
    """Undoes the last registration of the type."""
    del _registered.get(layer_type, [])[-1:]


def registered_layers() -> "dict[str, _core.LayerMaker]":
    return {name: for_library(partial(_Adapter, classes[-1])) for name, classes in _registered.items() if classes}


class _Adapter:
    def __init__(self, layer_class: LayerClass, definition: LayerDefinition) -> None:
        mats = tuple(blob.reshape(-1, 1) if blob.ndim < 2 else blob for blob in definition.blobs)
        self._layer = layer_class(_parameters(definition.fields), mats)
        self._last_shapes: list[Shape] = []
        self._lock = threading.RLock()  # OpenCV's layers are written for one caller.

    def shapes(self, bottoms: list[Shape]) -> Sequence[Sequence[int]]:
        with self._lock:
            self._last_shapes = bottoms
            return self._layer.getMemoryShapes(bottoms)

    def forward(self, bottoms: list[Floats]) -> Sequence[ArrayLike]:
        # Such layers keep what getMemoryShapes worked out, but we do not ask again when an input size comes back.
        with self._lock:
            if (shapes := [bottom.shape for bottom in bottoms]) != self._last_shapes:
                self.shapes(shapes)
            return copy.deepcopy(self._layer.forward(tuple(bottoms)))  # It may reuse its arrays.


def _parameters(fields: dict[str, list[str]]) -> dict[str, Any]:
    """The fields of all parameter blocks, by their own names alone."""
    parameters = {}
    for path, texts in fields.items():
        block, *inner = path.split(".")
        if block.endswith("_param") and inner:
            values = tuple(texts if block == "python_param" else map(_value, texts))
            parameters[inner[-1]] = values if len(values) > 1 else values[0]
    return parameters


def _value(text: str) -> int | float | str:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return {"true": 1, "false": 0}.get(text, text)
