"""pycaffe's Net."""

import os
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats, Shape, as_numbers
from .._errors import InputError, ModelError, UsageError
from .._files import Path
from ._layers import MemoryData, Phase
from ._machine import Machine

Arrays: TypeAlias = dict[str, Floats]


class Net:
    """Takes (prototxt, phase, level, stages, weights), or the older (prototxt, caffemodel, phase)."""

    def __init__(
        self,
        network_file: Path,
        *arguments: object,
        phase: int = Phase.TEST,
        level: int = 0,
        stages: Sequence[str] | None = None,
        weights: Path | None = None,
        crop: Literal["aligned", "corner"] | None = None,
    ) -> None:
        is_older = bool(arguments) and isinstance(arguments[0], str | bytes | os.PathLike)
        order = ("weights", "phase", "level", "stages") if is_older else ("phase", "level", "stages", "weights")
        if len(arguments) > len(order):
            raise TypeError(f"Net takes a prototxt and then at most {', '.join(order)}")
        given: dict[str, Any] = {"phase": phase, "level": level, "stages": stages, "weights": weights}
        given.update(zip(order, arguments, strict=False))
        if given["phase"] not in tuple(Phase):
            raise UsageError(f"the phase is caffe.TRAIN or caffe.TEST, not {given['phase']!r}")
        paths = [os.fsdecode(path) for path in (network_file, given["weights"]) if path is not None]
        files = _core.Files.from_paths(paths)
        if files.format != "Caffe":
            raise ModelError(f"{paths[0]}: this is a {files.format} model; give Net a prototxt, or use netc.load")
        options = {
            "phase": Phase(given["phase"]).name,
            "level": given["level"],
            "stages": list(given["stages"] or ()),
            "crop": crop,
        }
        self._machine = machine = Machine(files, len(paths) == 2, options)

        topology = machine.topology
        self.inputs = list(topology.inputs)
        self.outputs = list(topology.outputs)
        self.blobs = OrderedDict(machine.blobs)
        self.layers = list(machine.layers)
        self._layer_names = [node.name for node in topology.nodes]
        self._blob_names, self._blobs = list(self.blobs), list(self.blobs.values())
        self._inputs, self._outputs = (list(map(self._blob_names.index, side)) for side in (self.inputs, self.outputs))
        self.layer_dict = OrderedDict(zip(self._layer_names, self.layers, strict=True))
        self.top_names = OrderedDict((node.name, list(node.tops)) for node in topology.nodes)
        self.bottom_names = OrderedDict((node.name, list(node.bottoms)) for node in topology.nodes)
        self.blob_loss_weights = OrderedDict((blob, float(topology.loss_weights.get(blob, 0))) for blob in self.blobs)
        self._list_params()

    def forward(
        self, blobs: Iterable[str] | None = None, start: str | None = None, end: str | None = None, **inputs: ArrayLike
    ) -> Arrays:
        """Runs the layers from `start` to `end`. Gives views of the outputs or the end's tops, and of `blobs`."""
        machine = self._machine
        span = self._span(start, end)
        names = (*(self.outputs if end is None else self.top_names[end]), *(blobs or ()))
        with machine.history.lock:
            if inputs:
                for name, array in self._checked(inputs, self.inputs, "Input blob", "inputs"):
                    slot = machine.slots[name]
                    slot.memory.assign(slot.shape, array)
            return machine.forward(span, names)

    def backward(
        self, diffs: Iterable[str] | None = None, start: str | None = None, end: str | None = None, **tops: ArrayLike
    ) -> Arrays:
        """Goes back from `start` to `end`. Gives views of the diffs of the inputs or the end's bottoms, and `diffs`."""
        machine = self._machine
        span = self._span(end, start)
        names = (*(self.inputs if end is None else self.bottom_names[end]), *(diffs or ()))
        with machine.history.lock:
            if tops:
                for name, array in self._checked(tops, self.outputs, "Top diff", "outputs"):
                    machine.blobs[name].diff[...] = array
            machine.backward(span)
            return {name: machine.blobs[name].diff for name in names}

    def forward_all(self, blobs: Sequence[str] | None = None, **inputs: ArrayLike) -> Arrays:
        """Runs any number of items, a batch at a time. The results are the caller's to keep."""
        if not inputs:
            raise InputError(f"forward_all needs an array for each of {self.inputs}")
        return _joined(
            [_unpadded(self.forward(blobs, None, None, **batch), pad) for batch, pad in self._batches(inputs)]
        )

    def forward_backward_all(
        self, blobs: Sequence[str] | None = None, diffs: Sequence[str] | None = None, **arrays: ArrayLike
    ) -> tuple[Arrays, Arrays]:
        """The same for both passes, from the inputs and the outputs' diffs."""
        sides = ({name: arrays[name] for name in names if name in arrays} for names in (self.inputs, self.outputs))
        outputs, gradients = [], []
        nothing: tuple[Arrays, int] = ({}, 0)
        for (inputs, pad), (tops, top_pad) in zip_longest(*map(self._batches, sides), fillvalue=nothing):
            outputs.append(_unpadded(self.forward(blobs, None, None, **inputs), pad or top_pad))
            gradients.append(_unpadded(self.backward(diffs, None, None, **tops), pad or top_pad))
        return _joined(outputs), _joined(gradients)

    def reshape(self) -> None:
        """Gives each blob the shape that follows from the inputs', as `forward` also does."""
        self._machine.reshape()

    def save(self, filename: Path) -> None:
        """Writes a caffemodel, whole or not at all."""
        self._machine.save(os.fsdecode(filename))

    def copy_from(self, filename: Path) -> None:
        """Takes the weights that the caffemodel has for layers of the same names."""
        self._machine.weights.copy_from(os.fsdecode(filename))
        for layer in self.layers:
            layer.blobs.refresh()
        self._list_params()

    def share_with(self, other: "Net") -> None:
        """Each layer then has the very weights of the other net's layer of its name."""
        for name, theirs in other.params.items():
            if name not in self.layer_dict:
                continue
            own = self.layer_dict[name].blobs
            if [blob.shape for blob in own] != [blob.shape for blob in theirs]:
                raise ModelError(f"the nets' layers '{name}' have weights of different shapes; rename one")
            for index, blob in enumerate(theirs):
                own[index] = blob

    def clear_param_diffs(self) -> None:
        for layer in self.layers:
            for blob in layer.blobs:
                blob.diff.fill(0)

    def set_input_arrays(self, data: ArrayLike, labels: ArrayLike) -> None:
        layer = next((layer for layer in self.layers if isinstance(layer, MemoryData)), None)
        if layer is None:
            raise UsageError("set_input_arrays is for a net with a MemoryData layer; write to net.blobs[name].data")
        layer.reset(data, labels)

    # Programs use these private names of pycaffe's too.

    def _forward(self, start: int, end: int) -> None:
        self._machine.forward(range(start, end + 1))

    def _backward(self, start: int, end: int) -> None:
        self._machine.backward(range(end, start + 1))

    def _top_ids(self, layer: int) -> list[int]:
        return [self._blob_names.index(blob) for blob in self._machine.topology.nodes[layer].tops]

    def _bottom_ids(self, layer: int) -> list[int]:
        return [self._blob_names.index(blob) for blob in self._machine.topology.nodes[layer].bottoms]

    def _list_params(self) -> None:
        named = zip(self._layer_names, self.layers, strict=True)
        self.params = OrderedDict((name, layer.blobs) for name, layer in named if layer.blobs)

    def _span(self, first: str | None, last: str | None) -> range:
        stop = len(self.layers) if last is None else self._position(last) + 1
        return range(0 if first is None else self._position(first), stop)

    def _position(self, layer: str) -> int:
        if layer not in self.layer_dict:
            raise UsageError(f"the net has no layer {layer!r}; start and end take the names in net.layer_dict")
        return self._layer_names.index(layer)

    def _checked(
        self, given: dict[str, ArrayLike], names: list[str], kind: str, side: str
    ) -> list[tuple[str, NDArray[Any]]]:
        if given.keys() != set(names):
            raise InputError(f"{kind} arguments do not match net {side}: got {list(given)} for {names}")
        arrays = []
        for name, value in given.items():
            arrays.append((name, array := as_numbers(value, name)))
            shape = self._machine.blobs[name].shape
            if array.shape != shape and not _broadcasts(array.shape, shape):
                raise InputError(f"'{name}' is {shape}, but got {array.shape}; call net.blobs['{name}'].reshape first")
        return arrays

    def _batches(self, given: dict[str, ArrayLike]) -> Iterator[tuple[Arrays, int]]:
        """Each with the number of items of zeros that fill it up."""
        arrays = {name: as_numbers(value, name) for name, value in given.items()}
        size = max(next(iter(self.blobs.values())).num, 1)
        for first in range(0, min(map(len, arrays.values()), default=0), size):
            batch = {name: array[first : first + size] for name, array in arrays.items()}
            pad = size - len(next(iter(batch.values())))
            if pad:
                batch = {name: np.pad(part, [(0, pad)] + [(0, 0)] * (part.ndim - 1)) for name, part in batch.items()}
            yield batch, pad


def _broadcasts(given: Shape, shape: Shape) -> bool:
    """As pycaffe, which also wants the batch's size."""
    sizes = zip_longest(reversed(given), reversed(shape), fillvalue=1)
    return given[:1] == shape[:1] and all(size in (1, wanted) for size, wanted in sizes)


def _unpadded(results: Arrays, pad: int) -> Arrays:
    return {name: np.atleast_1d(array)[: -pad or None].copy() for name, array in results.items()}


def _joined(batches: list[Arrays]) -> Arrays:
    if not batches:
        raise InputError("the arrays have no items")
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
