"""OpenCV's Net."""

import operator
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core, _files
from .._arrays import Floats, as_numbers
from .._errors import InputError, UsageError
from ._blobs import Scalar, four_numbers
from ._constants import DNN_TARGET_CPU
from ._layers import Layer
from ._opencv import Twinned, from_umat
from ._sizes import LayersShapes, Shapes, Sizes

_Inputs: TypeAlias = list[Floats | None]

_ABSENT: Any = object()

_threads = 0


def setNumThreads(nthreads: int) -> None:
    """As cv2.setNumThreads: 0 and 1 mean one thread, and a negative number the default."""
    global _threads
    _threads = 0 if nthreads < 0 else max(operator.index(nthreads), 1)


class _Caller(threading.local):
    """What one thread has done with a net."""

    def __init__(self) -> None:
        self.inputs: dict[int, Floats] = {}
        self.last_run: tuple[_core.DnnRun, _Inputs] | None = None


class Net(metaclass=Twinned):
    """It is compiled when it first runs, since only then are its outputs, sizes and weights known."""

    def __init__(self, files: _core.Files | None = None) -> None:
        self._files = files
        self._start()
        self._layers = self._core.layers if files else [("_input", "", [])]
        self._input_shapes = self._core.input_shapes if files else []
        self._positions = {name: position for position, name in enumerate(self._layers[0][2])}
        self._latest_inputs: _Inputs = [None] * len(self._positions)  # Of any thread.
        self._assigned: set[int] = set()  # The layers whose blobs a pickle has to hold.
        self._target = DNN_TARGET_CPU
        self._fuse = True
        self._winograd = True
        self._heads_suppress = True

    def _start(self) -> None:
        """Makes what a pickle leaves out."""
        self._core: _core.DnnNet = _core.DnnNet(self._files) if self._files else _EMPTY
        self._caller = _Caller()
        self._latest_run: tuple[_core.DnnRun, _Inputs] = (_core.DnnRun(), [])

    def empty(self) -> bool:
        return len(self._layers) == 1

    def setInputsNames(self, inputBlobNames: Sequence[str]) -> None:
        """Renames the inputs, in their order."""
        names = list(inputBlobNames)[: len(self._latest_inputs)]
        self._layers[0][2][:] = names
        self._positions = {name: position for position, name in enumerate(names)}

    def setInputShape(self, inputName: str, shape: Sequence[int]) -> None:
        """The size that a Model takes by default. `setInput` may bring any other."""
        self._input_shapes[self._position_of(inputName)] = list(map(operator.index, shape))

    def setInput(self, blob: ArrayLike, name: str = "", scalefactor: float = 1.0, mean: Scalar = None) -> None:
        """Takes a copy of (blob - mean) * scalefactor, for the first input unless `name` is another's."""
        position = self._position_of(name)
        numbers = as_numbers(blob if type(blob) is np.ndarray else from_umat(blob), name or "blob")
        if mean is not None and any(means := four_numbers(mean)):
            if numbers.ndim < 2 or numbers.shape[1] > 4:
                raise InputError(f"a mean needs a blob of at most four channels, but this one is {numbers.shape}")
            numbers = numbers - np.array(means[: numbers.shape[1]], np.float32).reshape(-1, *[1] * (numbers.ndim - 2))
        array = numbers.astype(np.float32, "C")  # A new one, since another thread may be reading the last.
        if scalefactor != 1:
            array *= np.float32(scalefactor)
        self._caller.inputs[position] = self._latest_inputs[position] = array

    @overload
    def forward(self, outputName: str | None = None) -> Floats: ...
    @overload
    def forward(self, outBlobNames: list[str] | tuple[str, ...], outputBlobs: object = None) -> tuple[Floats, ...]: ...
    @overload
    def forward(self, outputBlobs: Sequence[Floats] | None, outputName: str = "") -> tuple[Floats, ...]: ...
    def forward(  # type: ignore[misc]
        self,
        first: Any = None,
        second: Any = _ABSENT,
        /,
        *,
        outputName: Any = None,
        outBlobNames: Any = None,
        outputBlobs: Any = _ABSENT,
    ) -> Floats | tuple[Floats, ...]:
        """The first top of the named layer, or of the last without a name, or else the blob of that name.

        For a list of names it gives a tuple, and with `outputBlobs` all tops. The arrays are the caller's to keep.
        """
        names = first if first is not None else outputName if outBlobNames is None else outBlobNames
        if names is None or isinstance(names, str):
            if second is _ABSENT and outputBlobs is _ABSENT:
                return self._run((names or "",), False)[0]
        elif len(names := tuple(names)) and not isinstance(from_umat(names[0]), np.ndarray):
            return tuple(self._run(names, False))
        return tuple(self._run((next((each for each in (second, outputName) if isinstance(each, str)), ""),), True))

    def forwardAndRetrieve(self, outBlobNames: Sequence[str]) -> tuple[tuple[Floats, ...], ...]:
        """All tops of each named layer."""
        results = iter(self._run(tuple(outBlobNames), True))
        return tuple(tuple(next(results) for _ in range(self._core.count_tops(name))) for name in outBlobNames)

    def getPerfProfile(self) -> tuple[int, NDArray[np.float64]]:
        """The last forward's time and each layer's part of it, in nanoseconds, which are OpenCV's ticks on Linux."""
        run, inputs = self._caller.last_run or self._latest_run
        return run.nanoseconds, np.array(self._core.layer_times(run, inputs))

    def getLayerNames(self) -> tuple[str, ...]:
        return tuple(name for name, _, _ in self._layers[1:])

    def getLayerId(self, layer: str) -> int:
        """One more than its position in getLayerNames(), or -1."""
        return self._core.id_of(layer)

    def getLayer(self, layerId: int | str = -1, *, layerName: str | None = None) -> Layer:
        return Layer(self, self._id_of(layerId if layerName is None else layerName))

    def getLayerTypes(self) -> tuple[str, ...]:
        return tuple(sorted({kind or "__NetInputLayer__" for _, kind, _ in self._layers}))

    def getLayersCount(self, layerType: str) -> int:
        return sum((kind or "__NetInputLayer__") == layerType for _, kind, _ in self._layers)

    def getUnconnectedOutLayers(self) -> NDArray[np.int32]:
        """The ids of the layers that no other reads."""
        return np.array(self._core.unconnected, np.int32)

    def getUnconnectedOutLayersNames(self) -> tuple[str, ...]:
        return tuple(self._layers[layer_id][0] for layer_id in self._core.unconnected)

    def getLayersShapes(self, *shapes: Shapes, **named: Shapes) -> tuple[NDArray[np.int32], LayersShapes, LayersShapes]:
        """Each layer's id, and the shapes of its bottoms and of its tops. It takes a shape, or one for each input."""
        return self._measure(*shapes, **named).shapes()

    def getFLOPS(self, *arguments: int | Shapes, **named: int | Shapes) -> int:
        """Takes the same, and before that a layer's id unless it is for the whole net."""
        return self._measure(*arguments, **named).flops()

    def getMemoryConsumption(self, *arguments: int | Shapes, **named: int | Shapes) -> tuple[int, int]:
        """The same for the bytes of weights and of tops, as if no memory were shared."""
        return self._measure(*arguments, **named).bytes()

    def dump(self) -> str:
        """In Graphviz's language, at the sizes of the latest inputs."""
        return self._core.dot([() if array is None else array.shape for array in self._inputs()])

    def dumpToFile(self, path: _files.Path) -> None:
        Path(path).write_text(self.dump(), "utf-8")

    def getParam(self, layer: int | str = -1, numParam: int = 0, *, layerName: str | None = None) -> Floats:
        return self._blobs_with(self.getLayer(layer, layerName=layerName), numParam)[numParam]

    def setParam(
        self, layer: int | str = -1, numParam: int = 0, blob: ArrayLike = (), *, layerName: str | None = None
    ) -> None:
        found = self.getLayer(layer, layerName=layerName)
        blobs = self._blobs_with(found, numParam)
        found.blobs = [*blobs[:numParam], blob, *blobs[numParam + 1 :]]

    def setPreferableBackend(self, backendId: int) -> None:
        """Changes nothing: the target alone chooses the device."""

    def setPreferableTarget(self, targetId: int) -> None:
        """The OpenCL and CUDA targets take a GPU through OpenCL, if there is one. All others take the CPU.

        DNN_TARGET_CPU_FP16 takes it with the precision "fast".
        """
        self._target = operator.index(targetId)

    def enableFusion(self, fusion: bool) -> None:
        self._fuse = bool(fusion)

    def enableWinograd(self, useWinograd: bool) -> None:
        self._winograd = bool(useWinograd)

    def __getstate__(self) -> dict[str, Any]:
        blobs = {layer_id: self._core.blobs(layer_id) for layer_id in self._assigned}
        left_out = dict.fromkeys(("_core", "_caller", "_latest_run"))
        return self.__dict__ | left_out | {"_latest_inputs": self._inputs(), "_assigned": blobs}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _assigned=set(state["_assigned"]))
        self._start()
        for layer_id, blobs in state["_assigned"].items():
            self._core.assign(layer_id, blobs)

    def _twins_arguments(self) -> tuple[()] | None:
        """Only OpenCV can add layers to an empty net."""
        return None if self._files else ()

    def _position_of(self, name: str) -> int:
        if not name and self._positions:
            return 0
        if name not in self._positions:
            raise InputError(f"the net has no input {name!r}; it has {list(self._positions)}")
        return self._positions[name]

    def _id_of(self, layer: int | str) -> int:
        layer_id = self._core.id_of(layer) if isinstance(layer, str) else operator.index(layer)
        if not 0 <= layer_id < len(self._layers):
            raise UsageError(f"the net has no layer {layer!r}; getLayerNames() lists them")
        return layer_id

    @staticmethod
    def _blobs_with(layer: Layer, number: int) -> tuple[Floats, ...]:
        blobs = layer.blobs
        if not 0 <= number < len(blobs):
            raise UsageError(f"the layer {layer.name!r} has {len(blobs)} blobs, so none has the number {number}")
        return blobs

    def _measure(self, *arguments: Any, **named: Any) -> Sizes:  # noqa: ANN401
        given = (named.pop("layerId", None), *arguments, named.pop("netInputShape", None))
        *layer, shapes = (each for each in (*given, named.pop("netInputShapes", None)) if each is not None)
        if named:
            raise TypeError(f"the keywords are layerId, netInputShape and netInputShapes, not {list(named)}")
        return Sizes(self._core, shapes, self._id_of(*layer) if layer else None)

    def _inputs(self) -> _Inputs:
        inputs = self._latest_inputs.copy()
        for position, array in self._caller.inputs.items():
            inputs[position] = array
        return inputs

    def _run(self, names: tuple[str, ...], all_tops: bool) -> list[Floats]:
        inputs = self._inputs()
        outputs, notes, run = self._core.forward(
            names, all_tops, inputs, self._target, self._fuse, self._winograd, self._heads_suppress, _threads
        )
        self._caller.last_run = self._latest_run = run, inputs
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return outputs


class _Empty:
    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        raise UsageError("the net is empty; give a prototxt to readNetFromCaffe")


_EMPTY: Any = _Empty()
