"""What Model.detect, Model.backward and Model.optimize give."""

from typing import TYPE_CHECKING, NamedTuple

from ._arrays import Floats

if TYPE_CHECKING:
    from ._model import Model


class Detection(NamedTuple):
    label: int
    score: float
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in the image's pixels and cut to its edges."""
    name: str
    """Empty without labels."""


class Gradients(NamedTuple):
    outputs: dict[str, Floats]
    """The model's, and each blob of `top_diffs`."""
    diffs: dict[str, Floats]
    """Of each needed input under its name, and of each blob of weights as "<layer>.<index>"."""


class ModelCost(NamedTuple):
    weight_bytes: int
    multiply_adds: int
    """At the declared input size. A sparse matrix counts its nonzeros."""


class WeightChange(NamedTuple):
    layer: str
    method: str
    error: float
    """The norm of the change, as a share of the weights'."""


class OutputDeviation(NamedTuple):
    """How one output differs from the original's, over all samples."""

    name: str
    largest: float
    relative: float
    """The norm of the change, as a share of the output's."""
    predictions: int
    """The top classes, or the boxes that score 0.5 in either model."""
    same_predictions: int
    other_shapes: int
    """Samples for which the shapes differ, so that nothing is compared."""


class OptimizedModel(NamedTuple):
    model: "Model"
    before: ModelCost
    after: ModelCost
    layers: tuple[WeightChange, ...]
    outputs: tuple[OutputDeviation, ...]
    notes: tuple[str, ...]
