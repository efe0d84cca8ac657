"""Custom layers in OpenCV's form."""

import contextlib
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


def registerLayer(layer_type: str, layer_class: LayerClass) -> None:
    """As cv2.dnn_registerLayer. It replaces a built-in type too, in the nets that have not run yet."""
    if not callable(layer_class):
        raise TypeError(f"the class for '{layer_type}' must be callable")
    _core.dnn_register_layer(layer_type, for_library(partial(_Adapter, layer_class)))


def unregisterLayer(layer_type: str) -> None:
    """Undoes the last registration of the type."""
    _core.dnn_unregister_layer(layer_type)


class _Adapter:
    def __init__(self, layer_class: LayerClass, definition: LayerDefinition) -> None:
        parameters: dict[str, Any] = {}
        for name, texts in definition.fields.items():
            values = tuple(texts if definition.type == "Python" else map(_value, texts))
            parameters[name] = values if len(values) > 1 else values[0]
        self._layer = layer_class(parameters, tuple(definition.blobs))

    def shapes(self, bottoms: list[Shape]) -> Sequence[Sequence[int]]:
        return self._layer.getMemoryShapes(bottoms)

    def forward(self, bottoms: list[Floats]) -> Sequence[ArrayLike]:
        return self._layer.forward(tuple(bottoms))


def _value(text: str) -> int | float | str:
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(text)
    return {"true": 1, "false": 0}.get(text, text)
