"""A net's layers, as OpenCV names and numbers them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, _descriptions
from .._arrays import Floats, as_floats
from .._errors import UsageError

# Any other layer without a bottom only declares inputs, and is not counted.
_CONSTANT_TYPES = ("DummyData", "Parameter")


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
    def __init__(self, name: str, source: _descriptions.Layer, tops: list[str], weights: Weights) -> None:
        self.name = name
        self.type = source.type
        self._source = source
        self._tops = tops  # As the library names them, before later layers work on them in place.
        self._weights = weights

    def outputNameToIndex(self, outputName: str) -> int:
        """The position of that top, or -1. The tops of layer 0 are the net's inputs."""
        return self._source.outputs.index(outputName) if outputName in self._source.outputs else -1

    @property
    def blobs(self) -> tuple[Floats, ...]:
        """Copies of the layer's weights. Assign to this to change them; the next `forward` uses the new ones."""
        blobs = self._weights.assigned.get(self.name) or self._weights.stored.get(self.name, [])
        mats = [as_mat(blob).copy() for blob in blobs]
        if self.type == "InnerProduct" and mats:
            return (mats[0].reshape(mats[0].shape[-2:]), *(bias.reshape(1, -1) for bias in mats[1:]))
        return tuple(mats)

    @blobs.setter
    def blobs(self, arrays: Sequence[ArrayLike]) -> None:
        if self.name != self._source.name:
            raise UsageError(f"weights go only to the first layer named '{self._source.name}'; rename this one")
        blobs = [as_floats(array, self.name).copy() for array in arrays]
        settings = self._source.parameters.get("convolution_param", {})
        # OpenCV's convolution has a bias only if it has a second blob.
        if len(blobs) == 1 and "num_output" in settings and settings.get("bias_term", True):
            blobs.append(np.zeros(settings["num_output"], np.float32))
        self._weights.assigned[self.name] = blobs
        self._weights.edition += 1

    def __repr__(self) -> str:
        return f"<netc.dnn.Layer {self.name!r} of type {self.type}>"


class Layers:
    """Layer 0 stands for the inputs. A name that comes again gets "_1", "_2" and so on."""

    def __init__(self, files: _core.Files | None) -> None:
        self.weights = Weights(files)
        self.inputs = tuple(files.list_inputs()) if files else ()
        self.by_id = [Layer("_input", _descriptions.Layer("_input", "", (), self.inputs, {}), [], self.weights)]
        self._last_values: dict[str, tuple[int, str]] = {}  # Of each blob: its writer's id, and the library's name.
        sources = [_descriptions.layer_of(row) for row in files.list_layers()] if files else []
        blobs = {*self.inputs, *(blob for source in sources for blob in source.outputs)}
        writes = Counter(self.inputs)
        names: Counter[str] = Counter()
        read = set()
        for source in sources:
            name = f"{source.name}_{names[source.name]}" if names[source.name] else source.name
            names[source.name] += 1
            if not source.inputs and source.type not in _CONSTANT_TYPES:
                continue
            read |= {self._last_values[blob][0] for blob in source.inputs if blob in self._last_values}
            writes.update(source.outputs)
            # A layer without tops, such as Silence, passes its bottoms on.
            tops = [_value_name(blob, writes[blob] - 1, blobs) for blob in source.outputs or source.inputs]
            self._last_values |= {blob: (len(self.by_id), top) for blob, top in zip(source.outputs, tops, strict=False)}
            self.by_id.append(Layer(name, source, tops, self.weights))
        self.ids = {layer.name: layer_id for layer_id, layer in enumerate(self.by_id)}
        self.unconnected = [layer_id for layer_id in range(1, len(self.by_id)) if layer_id not in read]

    def find(self, layer: int | str) -> Layer:
        layer_id = self.ids.get(layer, -1) if isinstance(layer, str) else layer
        if not 0 <= layer_id < len(self.by_id):
            raise UsageError(f"the net has no layer {layer!r}; getLayerNames() lists them")
        return self.by_id[layer_id]

    def tops(self, name: str) -> list[Top]:
        """Those of the layer with this name, or of the last layer without one, or else the blob's final value."""
        if not isinstance(name, str):
            raise TypeError(f"a layer's name must be a str, not {type(name).__name__}")
        if name and name not in self.ids and name in self._last_values:
            layer_id, value = self._last_values[name]
            return [Top(value, self.by_id[layer_id]._source)]
        layer = self.find(name or len(self.by_id) - 1)
        if not layer._tops:
            raise UsageError(f"the layer '{layer.name}' computes nothing; getLayerNames() lists the others")
        return [Top(value, layer._source) for value in layer._tops]


def _value_name(blob: str, rewrites: int, blobs: set[str]) -> str:
    digits = str(rewrites)
    while f"{blob}@{digits}" in blobs:  # The library would take that blob.
        digits = f"0{digits}"
    return f"{blob}@{digits}"
