"""OpenCV's Net."""

from collections.abc import Sequence
from time import perf_counter_ns
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats, as_numbers
from .._errors import InputError, ModelError, UsageError
from ._blobs import Scalar, four_numbers
from ._constants import DNN_TARGET_CPU
from ._layers import Layer, Layers
from ._programs import Program

# Each program holds the weights that it needs, so a caller that asks for every layer in turn must not keep them all.
_MOST_PROGRAMS = 32
_MOST_WEIGHT_BYTES = 1 << 29


class Net:
    """It is compiled when it first runs, since only then are its outputs, sizes and weights known."""

    def __init__(self, files: _core.Files | None = None) -> None:
        self._files = files
        self._layers = Layers(files)
        self._input_names = list(self._layers.inputs)
        self._inputs: dict[str, Floats] = {}
        self._target = DNN_TARGET_CPU
        self._fuse = True
        self._programs: dict[tuple[tuple[str, ...], bool], Program] = {}  # The most recently used last.
        self._edition = 0  # Of the weights in them.
        self._last_run: tuple[Program, int] | None = None

    def empty(self) -> bool:
        return len(self._layers.by_id) == 1

    def setInput(self, blob: ArrayLike, name: str = "", scalefactor: float = 1.0, mean: Scalar = None) -> None:
        """Takes a copy of (blob - mean) * scalefactor, for the first input unless `name` is another's."""
        name = name or next(iter(self._input_names), "")
        if name not in self._input_names:
            raise InputError(f"the net has no input {name!r}; it has {self._input_names}")
        numbers = as_numbers(blob, name)
        means = None if mean is None else four_numbers(mean)
        if means and any(means):
            if numbers.ndim < 2 or numbers.shape[1] > 4:
                raise InputError(f"a mean needs a blob of at most four channels, but this one is {numbers.shape}")
            numbers = numbers - np.array(means[: numbers.shape[1]], np.float32).reshape(-1, *[1] * (numbers.ndim - 2))
        array = self._inputs.get(name)
        if array is None or array.shape != numbers.shape:
            if array is None or array.ndim != numbers.ndim:
                self._programs.clear()
            array = self._inputs[name] = np.empty(numbers.shape, np.float32)
        array[...] = numbers
        if scalefactor != 1:
            array *= np.float32(scalefactor)

    @overload
    def forward(self, outputName: str | None = None) -> Floats: ...
    @overload
    def forward(self, outputName: list[str] | tuple[str, ...]) -> tuple[Floats, ...]: ...
    @overload
    def forward(self, *, outBlobNames: Sequence[str]) -> tuple[Floats, ...]: ...
    def forward(
        self, outputName: str | Sequence[str] | None = None, *, outBlobNames: Sequence[str] | None = None
    ) -> Floats | tuple[Floats, ...]:
        """The first top of the named layer, or of the last without a name, or else the blob of that name.

        For a list of names it gives a tuple. The arrays are the caller's to keep.
        """
        names = outputName if outBlobNames is None else outBlobNames
        if names is None or isinstance(names, str):
            return self._run((names or "",), False)[0]
        return tuple(self._run(tuple(names) or ("",), False))

    def forwardAndRetrieve(self, outBlobNames: Sequence[str]) -> tuple[tuple[Floats, ...], ...]:
        """All tops of each named layer."""
        results = iter(self._run(tuple(outBlobNames), True))
        return tuple(tuple(next(results) for _ in self._layers.tops(name)) for name in outBlobNames)

    def getPerfProfile(self) -> tuple[int, NDArray[np.float64]]:
        """The last forward's time and each layer's part of it, in nanoseconds, which are OpenCV's ticks on Linux."""
        if self._last_run is None:
            return 0, np.zeros(len(self._layers.by_id) - 1)
        program, ticks = self._last_run
        return ticks, program.shares(self._inputs) * ticks

    def getLayerNames(self) -> tuple[str, ...]:
        return tuple(layer.name for layer in self._layers.by_id[1:])

    def getLayerId(self, layer: str) -> int:
        """One more than its position in getLayerNames(), or -1."""
        return self._layers.ids.get(layer, -1)

    def getLayer(self, layerId: int | str = -1, *, layerName: str | None = None) -> Layer:
        return self._layers.find(layerId if layerName is None else layerName)

    def getLayerTypes(self) -> tuple[str, ...]:
        return tuple(sorted({layer.type or "__NetInputLayer__" for layer in self._layers.by_id}))

    def getLayersCount(self, layerType: str) -> int:
        return sum(layer.type == layerType for layer in self._layers.by_id)

    def getUnconnectedOutLayers(self) -> NDArray[np.int32]:
        """The ids of the layers that no other reads."""
        return np.array(self._layers.unconnected, np.int32)

    def getUnconnectedOutLayersNames(self) -> tuple[str, ...]:
        return tuple(self._layers.by_id[layer_id].name for layer_id in self._layers.unconnected)

    def getParam(self, layer: int | str, numParam: int = 0) -> Floats:
        return self._blobs_with(layer, numParam)[numParam]

    def setParam(self, layer: int | str, numParam: int, blob: ArrayLike) -> None:
        blobs = self._blobs_with(layer, numParam)
        self.getLayer(layer).blobs = [*blobs[:numParam], blob, *blobs[numParam + 1 :]]

    def setPreferableBackend(self, backendId: int) -> None:
        """Changes nothing: the target alone chooses the device."""

    def setPreferableTarget(self, targetId: int) -> None:
        """The OpenCL and CUDA targets take a GPU through OpenCL, if there is one. All others take the CPU."""
        if targetId != self._target:
            self._target = targetId
            self._programs.clear()

    def enableFusion(self, fusion: bool) -> None:
        if bool(fusion) != self._fuse:
            self._fuse = bool(fusion)
            self._programs.clear()

    def enableWinograd(self, useWinograd: bool) -> None:
        """Changes nothing: each layer takes its quickest algorithm."""

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_programs": {}, "_last_run": None}

    def _blobs_with(self, layer: int | str, number: int) -> tuple[Floats, ...]:
        blobs = self.getLayer(layer).blobs
        if not 0 <= number < len(blobs):
            raise UsageError(f"the layer {layer!r} has {len(blobs)} blobs, so none has the number {number}")
        return blobs

    def _run(self, names: tuple[str, ...], all_tops: bool) -> list[Floats]:
        if self._edition != self._layers.weights.edition:
            self._edition = self._layers.weights.edition
            self._programs.clear()
        key = (names, all_tops)
        program = self._programs.pop(key) if key in self._programs else self._compile(names, all_tops)
        self._programs[key] = program
        start = perf_counter_ns()
        results = program.run(self._inputs)
        self._last_run = program, perf_counter_ns() - start
        return results

    def _compile(self, names: tuple[str, ...], all_tops: bool) -> Program:
        if self._files is None or self.empty():
            raise UsageError("the net is empty; give a prototxt to readNetFromCaffe")
        tops = [top for name in names for top in self._layers.tops(name)[: None if all_tops else 1]]
        if self._input_names and not self._inputs:
            raise InputError("the net has no input yet; call setInput first")
        if len(self._programs) >= min(max(_MOST_WEIGHT_BYTES // self._files.size, 2), _MOST_PROGRAMS):
            del self._programs[next(iter(self._programs))]
        try:
            return Program(self._files, self._layers, tops, self._inputs, self._target, self._fuse)
        except ModelError as error:
            cause, _, remedy = str(error).rpartition("; ")
            if "input_shapes" not in remedy:
                raise
            # That keyword is netc.load's. Here the sizes come from the blobs.
            shapes = {name: array.shape for name, array in self._inputs.items()}
            remedy = f"setInput got {shapes}, so check those sizes; blobFromImage makes a picture N x C x H x W"
            error.args = (f"{cause}; {remedy}",)
            raise
