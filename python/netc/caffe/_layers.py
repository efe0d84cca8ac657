"""Layers as programs see them, and those that run in Python."""

import importlib
import importlib.util
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Floats
from .._errors import InputError, ModelError, UsageError
from ._blobs import Blob, BlobVec
from ._topology import Node


class Phase(IntEnum):
    """A number as in BVLC Caffe, whose text is its name as in Faster R-CNN's."""

    TRAIN = 0
    TEST = 1

    def __str__(self) -> str:
        return self.name


class Layer:
    """The base of Python layers, and what `Net.layers` has for the others."""

    type: str
    blobs: BlobVec
    phase: Phase
    param_str: str
    param_str_: str
    """As Faster R-CNN's Caffe spells it."""

    def __init__(self, parameter: object = None) -> None:
        pass

    def setup(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        pass

    def reshape(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        pass

    def forward(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        raise UsageError(f"the class {type(self).__name__} has no forward method; give it one")

    def backward(self, top: Sequence[Blob], propagate_down: Sequence[bool], bottom: Sequence[Blob]) -> None:
        raise UsageError(f"the class {type(self).__name__} has no backward method; give it one")


class MemoryData(Layer):
    _arrays: tuple[Floats, Floats] | None = None

    def reset(self, data: ArrayLike, labels: ArrayLike) -> None:
        """As in Caffe, arrays of float32 are read where they lie."""
        data, labels = np.asarray(data, np.float32), np.asarray(labels, np.float32)
        batch = self._shapes[0]
        if data.shape[1:] != batch[1:] or not len(data) or len(data) % batch[0] or labels.size != len(data):
            raise InputError(f"the data is {data.shape} with {labels.size} labels; give whole batches of {batch}")
        self._arrays, self._position = (data, labels.reshape(-1)), 0

    def setup(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        self._shapes = [blob.shape for blob in top]

    def forward(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        if self._arrays is None:
            raise UsageError("the MemoryData layer has no data yet; call set_input_arrays first")
        for blob, shape, array in zip(top, self._shapes, self._arrays, strict=False):
            blob.reshape(*shape)
            blob.data[...] = array[self._position : self._position + shape[0]]
        self._position = (self._position + self._shapes[0][0]) % len(self._arrays[0])


class DataSet(Layer):
    """Stands for a layer that would read a database or a list of files."""

    def __init__(self, name: str) -> None:
        self._name = name

    def forward(self, bottom: Sequence[Blob], top: Sequence[Blob]) -> None:
        raise ModelError(
            f"layer '{self._name}' reads a data set, which netc does not do; use the deploy prototxt, or reshape and "
            "fill its tops, and give forward a start after it"
        )


def is_input(node: Node) -> bool:
    """Whether its tops keep what the program writes there. A constant DummyData fills them only once."""
    fillers = node.parameters.get("dummy_data_param", {}).get("data_filler", ())
    return node.type == "Input" or (
        node.type == "DummyData" and all(filler.get("type", "constant") == "constant" for filler in fillers)
    )


def python_layer(node: Node) -> Layer | None:
    """None for a layer that the library runs."""
    if node.type == "MemoryData":
        return MemoryData()
    if node.type != "Python":
        return None if node.bottoms or node.type in ("Input", "DummyData", "Parameter") else DataSet(node.name)
    settings = node.parameters.get("python_param", {})
    module, name = settings.get("module", ""), settings.get("layer", "")
    if name == "ProposalLayer" and importlib.util.find_spec(module.partition(".")[0]) is None:
        return None  # The library has its own.
    layer = getattr(importlib.import_module(module), name)(None)
    if not isinstance(layer, Layer):
        raise ModelError(f"layer '{node.name}' has the class {module}.{name}; derive that from caffe.Layer")
    layer.param_str = layer.param_str_ = settings.get("param_str", "")
    return layer
