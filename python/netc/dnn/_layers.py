"""A net's layer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from .._arrays import Floats, as_floats
from ._opencv import Twinned, from_umat

if TYPE_CHECKING:
    from ._net import Net


class Layer(metaclass=Twinned):
    def __init__(self, net: "Net", layer_id: int) -> None:
        self.name, self.type, self._tops = net._layers[layer_id]
        self._net = net
        self._id = layer_id

    def outputNameToIndex(self, outputName: str) -> int:
        """The position of that top, or -1. The tops of layer 0 are the net's inputs."""
        return self._tops.index(outputName) if outputName in self._tops else -1

    @property
    def preferableTarget(self) -> int:
        return self._net._target

    @property
    def blobs(self) -> tuple[Floats, ...]:
        """Copies of the layer's weights. Assign to this to change them; the next `forward` uses the new ones."""
        return tuple(self._net._core.blobs(self._id))

    @blobs.setter
    def blobs(self, arrays: Sequence[ArrayLike]) -> None:
        self._net._core.assign(self._id, [as_floats(from_umat(array), self.name) for array in arrays])
        self._net._assigned.add(self._id)

    def __repr__(self) -> str:
        return f"<netc.dnn.Layer {self.name!r} of type {self.type}>"

    def _twins_arguments(self) -> None:
        return None
