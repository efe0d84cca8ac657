"""A net's layers and their weights."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, _descriptions
from .._arrays import Floats, as_floats
from .._errors import UsageError
from ._darknet import list_darknet_layers
from ._naming import Listed, list_layers


def as_mat(array: Floats) -> Floats:
    """OpenCV has no arrays of fewer than two axes."""
    return array.reshape(-1, 1) if array.ndim < 2 else array


class Top(NamedTuple):
    value: str
    """The library's name for it."""
    writer: _descriptions.Layer


class Weights:
    """The blobs of all layers: those of the files, and those that the program has assigned."""

    def __init__(self, files: _core.Files | None) -> None:
        self._files = files
        self.assigned: dict[str, list[Floats]] = {}
        self.edition = 0

    @cached_property
    def stored(self) -> dict[str, list[Floats]]:
        return self._files.read_blobs() if self._files else {}


class Layer:
    def __init__(self, listed: Listed, weights: Weights) -> None:
        self.name = listed.name
        self.type = listed.type
        self._listed = listed
        self._source = listed.source
        self._weights = weights

    def outputNameToIndex(self, outputName: str) -> int:
        """The position of that top, or -1. The tops of layer 0 are the net's inputs."""
        return self._source.outputs.index(outputName) if outputName in self._source.outputs else -1

    @property
    def blobs(self) -> tuple[Floats, ...]:
        """Copies of the layer's weights. Assign to this to change them; the next `forward` uses the new ones."""
        blobs = self._weights.assigned.get(self._source.name) or self._weights.stored.get(self._source.name, [])
        shaped = np.atleast_2d if self._listed.has_rows else as_mat
        mats = [shaped(blob).copy() for blob in blobs if self._listed.has_weights]
        if self.type == "InnerProduct" and mats:
            return (mats[0].reshape(mats[0].shape[-2:]), *(bias.reshape(1, -1) for bias in mats[1:]))
        return tuple(mats)

    @blobs.setter
    def blobs(self, arrays: Sequence[ArrayLike]) -> None:
        if not self._listed.has_weights:
            raise UsageError(f"weights go only to the first layer named '{self._source.name}'; rename this one")
        blobs = [as_floats(array, self.name).copy() for array in arrays]
        settings = self._source.parameters.get("convolution_param", {})
        # OpenCV's convolution has a bias only if it has a second blob.
        if len(blobs) == 1 and "num_output" in settings and settings.get("bias_term", True):
            blobs.append(np.zeros(settings["num_output"], np.float32))
        self._weights.assigned[self._source.name] = blobs
        self._weights.edition += 1

    def __repr__(self) -> str:
        return f"<netc.dnn.Layer {self.name!r} of type {self.type}>"


class Layers:
    """Layer 0 stands for the inputs."""

    def __init__(self, files: _core.Files | None) -> None:
        self.weights = Weights(files)
        inputs, rows = files.survey() if files else ([], [])
        self.inputs = tuple(inputs)
        lister = list_darknet_layers if files and files.format == "Darknet" else list_layers
        listed = list(lister([_descriptions.layer_of(row) for row in rows], self.inputs))
        self.by_id = [Layer(layer, self.weights) for layer in listed]
        self.ids_by_source = {layer.source.name: index for index, layer in enumerate(listed) if layer.has_weights}
        self.ids = self.ids_by_source | {layer.name: index for index, layer in reversed(list(enumerate(listed)))}
        read = {bottom for layer in listed for bottom in layer.bottoms}
        self.unconnected = [
            index for index, layer in enumerate(listed) if (layer.bottoms or layer.tops) and read.isdisjoint(layer.tops)
        ]
        self._final_values = {top.rpartition("@")[0]: Top(top, layer.source) for layer in listed for top in layer.tops}

    def find(self, layer: int | str) -> Layer:
        layer_id = self.ids.get(layer, -1) if isinstance(layer, str) else layer
        if not 0 <= layer_id < len(self.by_id):
            raise UsageError(f"the net has no layer {layer!r}; getLayerNames() lists them")
        return self.by_id[layer_id]

    def tops(self, name: str) -> list[Top]:
        """Those of the layer with this name, or of the last layer without one, or else the blob's final value."""
        if not isinstance(name, str):
            raise TypeError(f"a layer's name must be a str, not {type(name).__name__}")
        if name and name not in self.ids and name in self._final_values:
            return [self._final_values[name]]
        layer = self.find(name or len(self.by_id) - 1)._listed
        if not layer.tops and not layer.bottoms:
            raise UsageError(f"the layer '{layer.name}' has no value of its own; ask for the next one")
        return [Top(value, layer.source) for value in layer.tops or layer.bottoms]  # A Silence passes its bottoms on.
