"""What a model says of itself and of a run."""

import json
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from . import _core
from ._arrays import Shape

OutputKind: TypeAlias = Literal["values", "probabilities", "detections", "class map"]  # In the library's order.


class Input(NamedTuple):
    name: str
    shape: Shape
    """As declared. A run may bring any other with as many axes."""
    needed: bool
    """Whether any output depends on it."""


class Output(NamedTuple):
    name: str
    shape: Shape
    """At the inputs' declared shapes. For detections, the most that there can be."""
    kind: OutputKind


class Layer(NamedTuple):
    """A layer as the prototxt has it."""

    name: str
    type: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    parameters: dict[str, Any]


class LayerTime(NamedTuple):
    """The work done for one layer."""

    name: str
    type: str
    ms: float
    multiply_adds: int
    shape: Shape
    kernels: dict[str, float]
    """The milliseconds of each."""
    fused: tuple[str, ...]
    """The other layers that the same kernels compute."""


def output_of(name: str, shape: list[int], kind: int) -> Output:
    return Output(name, tuple(shape), get_args(OutputKind)[kind])


def layer_of(row: "_core.LayerRow") -> Layer:
    name, kind, inputs, outputs, parameters = row
    return Layer(name, kind, tuple(inputs), tuple(outputs), json.loads(parameters or "{}"))


def layer_time_of(row: "_core.TimeRow") -> LayerTime:
    name, kind, ms, multiply_adds, shape, kernels, fused = row
    return LayerTime(name, kind, ms, multiply_adds, tuple(shape), dict(kernels), tuple(fused))
