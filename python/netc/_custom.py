"""Layers written in Python."""

import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, Shape, as_floats


class LayerDefinition(NamedTuple):
    """One layer of a custom type, as the model's files give it."""

    name: str
    type: str
    tops: int
    fields: dict[str, list[str]]
    """Each field's values as text, by a path such as "python_param.param_str"."""
    blobs: list[Floats]


class CustomLayer(Protocol):
    def shapes(self, bottoms: list[Shape], /) -> Sequence[Sequence[int]]:
        """A shape for each top. It is asked once for each input size, and not before each run."""

    def forward(self, bottoms: list[Floats], /) -> Sequence[ArrayLike]:
        """An array for each top, of that shape."""


CustomLayerType: TypeAlias = Callable[[LayerDefinition], CustomLayer]


def for_library(layer_type: CustomLayerType) -> "_core.LayerMaker":
    def make(name: str, kind: str, tops: int, fields: dict[str, list[str]], blobs: list[Floats]) -> "_core.LayerRules":
        layer = layer_type(LayerDefinition(name, kind, tops, fields, blobs))

        def shapes(bottoms: list[list[int]]) -> list[list[int]]:
            return [[operator.index(size) for size in top] for top in layer.shapes([tuple(shape) for shape in bottoms])]

        def forward(bottoms: list[Floats]) -> list[Floats]:
            return [as_floats(top, name) for top in layer.forward(bottoms)]

        return shapes, forward

    return make
