"""OpenCV's Net."""

import threading
from collections.abc import Sequence
from time import perf_counter_ns
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats, as_numbers
from .._errors import InputError, ModelError, UsageError
from ._blobs import Scalar, four_numbers
from ._constants import DNN_TARGET_CPU
from ._layers import Layer, Layers
from ._programs import Program, Programs

# In place of the remedies that name a keyword of netc.load.
_REMEDIES = {
    "input_shapes": "setInput got {shapes}, so check those sizes; blobFromImage makes an image N x C x H x W",
    "outputs": "ask forward for a layer before it",
    "layer_aliases": "give dnn_registerLayer a class for it, or ask forward for a layer before it",
    "blobs": "give readNetFromCaffe a caffemodel that has them, or assign the layer's blobs",
    "random_weights": "give readNetFromDarknet its .weights file, or assign the layers' blobs",
}


class _Caller(threading.local):
    """What one thread has done with a net."""

    def __init__(self) -> None:
        self.inputs: dict[str, Floats] = {}
        self.last_run: _Run | None = None


class _Run(NamedTuple):
    program: Program
    inputs: dict[str, Floats]
    ticks: int


class Net:
    """It is compiled when it first runs, since only then are its outputs, sizes and weights known."""

    def __init__(self, files: _core.Files | None = None) -> None:
        self._files = files
        self._layers = Layers(files)
        self._input_names = dict.fromkeys(self._layers.inputs)
        self._latest_inputs: dict[str, Floats] = {}  # Of any thread.
        self._target = DNN_TARGET_CPU
        self._fuse = True
        self._heads_suppress = True  # A DetectionModel does that itself.
        self._start()

    def _start(self) -> None:
        """Makes what a pickle leaves out."""
        self._lock = threading.RLock()  # For the programs.
        self._programs = Programs(self._files.size if self._files else 0)
        self._settings: tuple[object, ...] = ()  # That they were compiled with.
        self._state = _core.RecurrentState()
        self._caller = _Caller()
        self._latest_run: _Run | None = None

    def empty(self) -> bool:
        return len(self._layers.by_id) == 1

    def setInput(self, blob: ArrayLike, name: str = "", scalefactor: float = 1.0, mean: Scalar = None) -> None:
        """Takes a copy of (blob - mean) * scalefactor, for the first input unless `name` is another's."""
        name = name or next(iter(self._input_names), "")
        if name not in self._input_names:
            raise InputError(f"the net has no input {name!r}; it has {list(self._input_names)}")
        numbers = as_numbers(blob, name)
        means = None if mean is None else four_numbers(mean)
        if means and any(means):
            if numbers.ndim < 2 or numbers.shape[1] > 4:
                raise InputError(f"a mean needs a blob of at most four channels, but this one is {numbers.shape}")
            numbers = numbers - np.array(means[: numbers.shape[1]], np.float32).reshape(-1, *[1] * (numbers.ndim - 2))
        array = np.array(numbers, np.float32, order="C")  # A new one, since another thread may be reading the last.
        if scalefactor != 1:
            array *= np.float32(scalefactor)
        self._caller.inputs[name] = self._latest_inputs[name] = array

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
        run = self._caller.last_run or self._latest_run
        if run is None:
            return 0, np.zeros(len(self._layers.by_id) - 1)
        return run.ticks, run.program.shares(run.inputs) * run.ticks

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
        """The OpenCL and CUDA targets take a GPU through OpenCL, if there is one. All others take the CPU.

        DNN_TARGET_CPU_FP16 takes it with the precision "fast".
        """
        self._target = targetId

    def enableFusion(self, fusion: bool) -> None:
        self._fuse = bool(fusion)

    def enableWinograd(self, useWinograd: bool) -> None:
        """Changes nothing: each layer takes its quickest algorithm."""

    def __getstate__(self) -> dict[str, Any]:
        left_out = dict.fromkeys(("_lock", "_programs", "_state", "_caller", "_latest_run"))
        return self.__dict__ | left_out | {"_latest_inputs": self._latest_inputs | self._caller.inputs}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._start()

    def _blobs_with(self, layer: int | str, number: int) -> tuple[Floats, ...]:
        blobs = self.getLayer(layer).blobs
        if not 0 <= number < len(blobs):
            raise UsageError(f"the layer {layer!r} has {len(blobs)} blobs, so none has the number {number}")
        return blobs

    def _run(self, names: tuple[str, ...], all_tops: bool) -> list[Floats]:
        inputs = self._latest_inputs | self._caller.inputs
        program = self._program(names, all_tops, inputs)
        start = perf_counter_ns()
        results = program.run(inputs, self._heads_suppress)
        self._caller.last_run = self._latest_run = _Run(program, inputs, perf_counter_ns() - start)
        return results

    def _program(self, names: tuple[str, ...], all_tops: bool, inputs: dict[str, Floats]) -> Program:
        key = (names, all_tops, *[array.ndim for array in inputs.values()])
        with self._lock:
            settings = (self._layers.weights.edition, self._target, self._fuse)
            if settings != self._settings:
                self._settings = settings
                self._programs.clear()
            return self._programs.get(key, lambda: self._compile(names, all_tops, inputs))

    def _compile(self, names: tuple[str, ...], all_tops: bool, inputs: dict[str, Floats]) -> Program:
        if self._files is None or self.empty():
            raise UsageError("the net is empty; give a prototxt to readNetFromCaffe")
        tops = [top for name in names for top in self._layers.tops(name)[: None if all_tops else 1]]
        if self._input_names and not inputs:
            raise InputError("the net has no input yet; call setInput first")
        try:
            return Program(self._files, self._layers, tops, inputs, self._target, self._fuse, self._state)
        except ModelError as error:
            if error.option in _REMEDIES:
                shapes = {name: array.shape for name, array in inputs.items()}
                error.remedy, error.option = _REMEDIES[error.option].format(shapes=shapes), None
                error.args = (f"{error._without_remedy}; {error.remedy}",)
            raise
