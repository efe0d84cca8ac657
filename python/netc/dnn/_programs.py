"""A net compiled for the outputs that one call of `forward` asks for."""

import warnings
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats
from .._descriptions import Layer
from .._errors import DeviceError
from ._constants import (
    DNN_TARGET_CPU_FP16,
    DNN_TARGET_CUDA,
    DNN_TARGET_CUDA_FP16,
    DNN_TARGET_OPENCL,
    DNN_TARGET_OPENCL_FP16,
)
from ._custom import registered_layers
from ._darknet import HEAD_THRESHOLDS, head_rows
from ._layers import Layers, Top, as_mat

_GPU_PRECISIONS = {
    DNN_TARGET_OPENCL: "fp32",
    DNN_TARGET_OPENCL_FP16: "fp16",
    DNN_TARGET_CUDA: "fp32",
    DNN_TARGET_CUDA_FP16: "fp16",
}

_MOST_PROGRAMS = 16
_MOST_WEIGHT_BYTES = 1 << 29

_threads = 0


def setNumThreads(nthreads: int) -> None:
    """As cv2.setNumThreads: 0 and 1 mean one thread, and a negative number the default."""
    global _threads
    _threads = 0 if nthreads < 0 else max(nthreads, 1)


class Program:
    def __init__(
        self,
        files: _core.Files,
        layers: Layers,
        tops: Sequence[Top],
        inputs: dict[str, Floats],
        target: int,
        fuse: bool,
        state: _core.RecurrentState,
    ) -> None:
        values = {value: index for index, value in enumerate(dict.fromkeys(top.value for top in tops))}
        options = {
            "outputs": list(values),
            "input_shapes": {name: array.shape for name, array in inputs.items()},
            "blobs": layers.weights.assigned,
            "crop": "corner" if files.format == "Caffe" else None,
            "fuse": fuse,
            "custom_layers": registered_layers(),
        }
        self._model, notes = _core.load(files, options)
        for note in notes:
            warnings.warn(note, stacklevel=8)
        self._target = target
        self._state = state
        self._layers = layers
        self._input_names = [name for name, _, _ in self._model.inputs]
        self._results = [(values[top.value], top.writer) for top in tops]
        self._shares: tuple[list[tuple[int, ...]], NDArray[np.float64]] | None = None
        self._open()

    def run(self, inputs: dict[str, Floats], suppresses: bool) -> list[Floats]:
        if self._threads != _threads:
            self._open()
        outputs = self._session.run([inputs.get(name) for name in self._input_names])
        return [_as_in_opencv(outputs[index], writer, inputs, suppresses) for index, writer in self._results]

    def shares(self, inputs: dict[str, Floats]) -> NDArray[np.float64]:
        """Each layer's part of a run's time. It is measured once for a size, so that asking after each run is cheap."""
        shapes = [array.shape for array in inputs.values()]
        if self._shares is None or self._shares[0] != shapes:
            times = np.zeros(len(self._layers.by_id))
            for name, _, ms, *_ in self._session.profile([inputs.get(name) for name in self._input_names], 1):
                times[self._layers.ids_by_source.get(name, 0)] += ms
            self._shares = shapes, times[1:] / (times[1:].sum() or 1)
        return self._shares[1]

    def _open(self) -> None:
        threads = _threads
        session = self._new_session(threads)
        session.share_state(self._state)
        self._session, self._threads = session, threads

    def _new_session(self, threads: int) -> _core.Session:
        if self._target in _GPU_PRECISIONS:
            try:
                return _core.Session(self._model, _core.SessionOptions("gpu", 0, _GPU_PRECISIONS[self._target], False))
            except DeviceError as error:
                warnings.warn(f"the net runs on the CPU, as it would in OpenCV: {error}", stacklevel=10)
        precision = "fast" if self._target == DNN_TARGET_CPU_FP16 else "fp32"
        return _core.Session(self._model, _core.SessionOptions("cpu", threads, precision, False))


class Programs:
    """Each holds its own weights and buffers, so only the newest is kept, and those that the caller comes back to."""

    def __init__(self, weight_bytes: int) -> None:
        self._room = min(max(_MOST_WEIGHT_BYTES // max(weight_bytes, 1), 2), _MOST_PROGRAMS)
        self._recent: dict[Hashable, Program | None] = {}  # The most recently used last. None once it is dropped.
        self._newest: Hashable = None

    def clear(self) -> None:
        self._recent = dict.fromkeys(self._recent)

    def get(self, key: Hashable, make: Callable[[], Program]) -> Program:
        if key not in self._recent:
            if self._newest in self._recent:
                self._recent[self._newest] = None
            if len(self._recent) == self._room:
                del self._recent[next(iter(self._recent))]
            self._newest = key
        program = self._recent[key] = self._recent.pop(key, None) or make()
        return program


def _as_in_opencv(output: Floats, writer: Layer, inputs: dict[str, Floats], suppresses: bool) -> Floats:
    if writer.type in HEAD_THRESHOLDS:
        return head_rows(writer, output, suppresses)
    if writer.type != "DetectionOutput":
        return as_mat(output)
    rows = int(writer.parameters.get("detection_output_param", {}).get("keep_top_k", 0))
    return _padded(output, rows * len(next(iter(inputs.values()))))


def _padded(detections: Floats, rows: int) -> Floats:
    """Caffe gives just the detections, or rows of -1 for none. OpenCV fills a fixed number of rows up with zeros."""
    found = 0 if detections[0, 0, 0, 1] < 0 else detections.shape[2]
    padded = np.zeros((1, 1, max(rows, found, 1), 7), np.float32)
    padded[0, 0, :found] = detections[0, 0, :found]
    return padded
