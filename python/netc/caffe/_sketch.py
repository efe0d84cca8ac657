"""What the importer says of a net that need not load."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import _core
from .._arrays import Floats, Shape
from .._descriptions import Layer, layer_of
from .._errors import ModelError
from ._remedies import reword

NO_SIZE: Shape = (0,)


class LayerSketch(NamedTuple):
    source: Layer
    """Under a name that no other layer has."""
    own_name: str
    is_supported: bool
    has_weights: bool
    shapes: list[Shape]
    """Of its weights."""
    values: list[Floats]
    """Empty unless they were asked for."""


class Sketch(NamedTuple):
    forces_backward: bool
    layers: list[LayerSketch]
    inputs: dict[str, Shape]
    outputs: dict[str, Shape]


def sketch(
    files: _core.Files, options: dict[str, Any], kept: Sequence[int] | None = None, valued: Sequence[int] = ()
) -> Sketch:
    """Of the `kept` layers, or of the whole net, with the values of the `valued` layers' weights."""
    try:
        forces_backward, rows, inputs, outputs = _core.sketch_caffe(files, kept, options, valued)
    except ModelError as error:
        reword(error, options)
        raise
    layers = [
        LayerSketch(layer_of(row), name, is_supported, has_weights, list(map(tuple, shapes)), values)
        for row, name, is_supported, has_weights, shapes, values in rows
    ]
    return Sketch(
        forces_backward,
        layers,
        {name: tuple(shape) for name, shape in inputs},
        {name: tuple(shape) for name, shape in outputs.items()},
    )
