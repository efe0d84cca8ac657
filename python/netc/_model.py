"""Loading and running a model."""

import copy
import operator
import os
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, as_floats
from ._custom import CustomLayerType, for_library
from ._descriptions import Input, Layer, LayerTime, layer_of, layer_time_of, output_of
from ._errors import InputError, UsageError
from ._files import Path, Source, is_path, open_files
from ._pictures import Picture, as_byte_rows, preprocess
from ._results import Detection, Gradients, ModelCost, OptimizedModel, OutputDeviation, WeightChange

Inputs: TypeAlias = Mapping[str, ArrayLike] | ArrayLike
Precision: TypeAlias = Literal["fp32", "fast", "fp16"]
Placement: TypeAlias = tuple[str, int | None, Precision, bool]


class Model:
    """A net on a device, ready to run at any input size. Any number of threads may use one. `load` makes it."""

    def __init__(
        self,
        model: _core.Model,
        device: str = "cpu",
        threads: int | None = None,
        precision: Precision = "fp32",
        tune: bool = False,
    ) -> None:
        self._model = model
        device, precision = str(device).lower(), cast("Precision", str(precision).lower())
        self._placement: Placement = (device, threads, precision, tune)
        self._session_options = _core.SessionOptions(device, operator.index(threads or 0), precision, bool(tune))
        self._session = _core.Session(model, self._session_options)
        self._backward: tuple[object, _core.BackwardSession] | None = None  # The latest, and what it is made for.
        self._picture_inputs: dict[str, _core.PictureInput] = {}
        # Set if it has custom layers, which a .netc file cannot hold.
        self._recipe: dict[str, Any] | None = None
        self.inputs = tuple(Input(name, tuple(shape), needed) for name, shape, needed in model.inputs)
        self.outputs = tuple(output_of(*row[:3]) for row in model.outputs)
        self._integer_types = {name: dtype for name, _, _, dtype in model.outputs if dtype != "float32"}
        self.notes: tuple[str, ...] = ()
        """Remarks from loading, such as which caffemodel was taken."""
        self._positions = {port.name: position for position, port in enumerate(self.inputs)}
        self._needed = [port.name for port in self.inputs if port.needed]
        self._output_names = [port.name for port in self.outputs]

    @property
    def device(self) -> str:
        """For people, such as "cpu (AVX2, 4 threads)"."""
        return self._session.device

    @property
    def precision(self) -> Precision:
        """The one in effect: "fast" becomes "fp16" on OpenCL, and "fp32" on a device that has nothing quicker."""
        return self._session.precision

    @cached_property
    def layers(self) -> tuple[Layer, ...]:
        return tuple(map(layer_of, self._model.layers))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes, if `load` or the .netc file gives any."""
        return tuple(self._model.labels())

    @cached_property
    def _detector(self) -> _core.Detector:
        return _core.Detector(self._session)

    def run(self, inputs: Inputs) -> dict[str, NDArray[Any]]:
        """Takes arrays by name, or just the array if the net needs one. The results are the caller's to keep.

        They are float32, except where an ONNX model declares integers or bool.
        """
        results: dict[str, NDArray[Any]]
        results = dict(zip(self._output_names, self._session.run(self._in_order(inputs)), strict=True))
        for name, dtype in self._integer_types.items():
            results[name] = results[name].astype(dtype)
        return results

    def reset_state(self) -> None:
        """This thread's next run starts each LSTM and RNN from zero, where it would carry on from its last."""
        self._session.reset_state()

    def profile(self, inputs: Inputs, runs: int = 10) -> list[LayerTime]:
        """Each layer's median time over so many runs, in the order in which they run."""
        return [layer_time_of(row) for row in self._session.profile(self._in_order(inputs), runs)]

    def backward(self, inputs: Inputs, top_diffs: Mapping[str, ArrayLike] | None = None) -> Gradients:
        """Runs forward and then backward, from the gradients of any blobs and from the net's losses.

        It needs Caffe's files. A call at other sizes or with other blobs than the last compiles the passes anew.
        """
        arrays = self._in_order(inputs)
        diffs = {blob: as_floats(diff, blob) for blob, diff in (top_diffs or {}).items()}
        given = zip(self.inputs, arrays, strict=True)
        shapes = [array.shape if port.needed and array is not None else port.shape for port, array in given]
        key = (list(diffs), shapes)
        latest = self._backward
        if latest is None or latest[0] != key:
            session = _core.BackwardSession(self._model, _core.BackwardOptions(*key), self._session_options)
            latest = self._backward = key, session
        return Gradients(*latest[1].run(arrays, list(diffs.values())))

    def optimize(
        self,
        *,
        low_rank: Mapping[str, int] | None = None,
        prune: Mapping[str, float] | None = None,
        fp16_weights: bool = False,
        samples: Sequence[Inputs] = (),
        precision: Literal["fp32", "fast"] = "fp32",
    ) -> OptimizedModel:
        """A model with smaller weights on the same device, and how its outputs differ on `samples` or random inputs.

        By layer, `low_rank` gives the rank at which to split it, and `prune` the share of its weights to zero.
        The change is measured on the CPU, from this model in fp32 to the smaller one in `precision`.
        """
        if isinstance(samples, np.ndarray | Mapping):
            raise TypeError("samples is a list, each of whose items is what run takes")
        arrays = [self._in_order(sample) for sample in samples]
        model, before, after, layers, outputs, notes = _core.optimize(
            self._model, dict(low_rank or {}), dict(prune or {}), bool(fp16_weights), arrays, str(precision).lower()
        )
        return OptimizedModel(
            Model(model, *self._placement),
            ModelCost(*before),
            ModelCost(*after),
            tuple(WeightChange(*row) for row in layers),
            tuple(OutputDeviation(*row) for row in outputs),
            tuple(notes),
        )

    def blobs(self) -> dict[str, list[Floats]]:
        """Copies of each layer's weights, as Caffe's files and `load` give them. A .netc file does not keep them."""
        return self._model.blobs()

    def preprocess(self, pictures: Picture | Sequence[Picture], *, bgr: bool = False, input: str = "") -> Floats:
        """A batch for `run`, from JPEG or PNG files or from arrays of bytes: H x W, or H x W x 3 in RGB unless `bgr`.

        It is for the first input that has the axes of pictures, unless `input` names another.
        """
        if input not in self._picture_inputs:
            self._picture_inputs[input] = _core.PictureInput(self._model, input)
        return preprocess(self._picture_inputs[input], pictures, bgr)

    def detect(self, picture: Picture, threshold: float = 0.5, *, bgr: bool = False) -> list[Detection]:
        """A detector's boxes that reach the threshold, the best first. It takes one image, as `preprocess` does."""
        if isinstance(picture, str | os.PathLike):
            rows = self._detector.in_file(picture, float(threshold))
        else:
            rows = self._detector.in_pixels(as_byte_rows(picture), bool(bgr), float(threshold))
        return [Detection(*row) for row in rows]

    def save(self, path: Path) -> None:
        """Writes a .netc file, whole or not at all."""
        _refuse_suffix(path, ".onnx", "export_onnx")
        self._model.save(path)

    def export_onnx(self, path: Path, *, dynamic: bool = False, raw_detections: bool = False) -> None:
        """Writes an ONNX file. `dynamic` frees the height and width; `raw_detections` ends before suppression."""
        _refuse_suffix(path, ".netc", "save")
        for note in self._model.export_onnx(path, dynamic, raw_detections):
            warnings.warn(note, stacklevel=2)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._recipe is not None:
            return _load_files, (self._model.files, self._recipe, self._placement, *self._model.picture_files)
        return _load_contents, (self._model.to_memory(), self._placement), {"notes": self.notes}

    def __repr__(self) -> str:
        return f"<netc.Model from {list(self._positions)} to {self._output_names} on {self.device}>"

    def _in_order(self, inputs: Inputs) -> list[Floats | None]:
        if isinstance(inputs, np.ndarray) or not isinstance(inputs, Mapping):
            if len(self._needed) != 1:
                raise InputError(f"the net needs the inputs {self._needed}; give a dict of arrays by those names")
            inputs = {self._needed[0]: inputs}
        arrays: list[Floats | None] = [None] * len(self._positions)
        for name, value in inputs.items():
            if name not in self._positions:
                raise InputError(f"the net has no input {name!r}; it has {list(self._positions)}")
            if not isinstance(value, np.ndarray) and is_path(value):
                raise InputError(f"{value!s}: the net takes arrays; make one with preprocess, or with numpy.load")
            arrays[self._positions[name]] = as_floats(value, name)
        return arrays


def load(
    model: Source,
    weights: Source | None = None,
    *,
    device: str = "cpu",
    threads: int | None = None,
    precision: Precision = "fp32",
    tune: bool = False,
    outputs: str | Sequence[str] = (),
    input_shapes: Mapping[str, Sequence[int]] | None = None,
    fuse: bool = True,
    mean: float | Sequence[float] | Path | None = None,
    scale: float | Sequence[float] | None = None,
    color: Literal["bgr", "rgb", "gray"] | None = None,
    resize: Literal["stretch", "crop", "none", "letterbox"] | None = None,
    labels: Path | None = None,
    boxes: Literal["yolov5", "yolov8"] | None = None,
    overlap: float | None = None,
    random_weights: bool = False,
    blobs: Mapping[str, Sequence[ArrayLike]] | None = None,
    phase: Literal["train", "test"] | None = None,
    level: int | None = None,
    stages: str | Sequence[str] = (),
    layer_aliases: Mapping[str, str] | None = None,
    crop: Literal["aligned", "corner"] | None = None,
    custom_layers: Mapping[str, CustomLayerType] | None = None,
) -> Model:
    """Reads a .netc or ONNX file, or Caffe's or Darknet's net and then its weights. Each is a path or the file's bytes.

    The keywords are the options of netc and netrun, as docs/python.md lists them.
    """
    if not isinstance(input_shapes, Mapping | None):
        raise TypeError(f'input_shapes is a dict such as {{"data": (1, 3, 224, 224)}}, not {input_shapes!r}')
    if labels is not None and not is_path(labels):
        raise TypeError(f"labels is the path of a file with one name a line, not a {type(labels).__name__}")
    mean_is_file = is_path(mean)
    options = {
        "outputs": as_names(outputs),
        "input_shapes": dict(input_shapes or {}),
        "fuse": bool(fuse),
        "mean": None if mean_is_file else _numbers(mean, "mean"),
        "mean_file": mean if mean_is_file else None,
        "scale": _numbers(scale, "scale"),
        "color": color,
        "resize": resize,
        "labels": labels,
        "boxes": boxes,
        "overlap": None if overlap is None else float(overlap),
        "random_weights": bool(random_weights),
        "blobs": {layer: [as_floats(blob, layer) for blob in given] for layer, given in (blobs or {}).items()},
        "phase": phase,
        "level": level,
        "stages": as_names(stages),
        "layer_aliases": dict(layer_aliases or {}),
        "crop": crop,
        "custom_layers": dict(custom_layers or {}),
    }
    return _load_files(open_files(model, weights), options, (device, threads, precision, tune))


def _refuse_suffix(path: Path, suffix: str, method: str) -> None:
    if os.fspath(path).lower().endswith(suffix):
        raise UsageError(f"{path}: this call writes another format; use {method} for a {suffix} file")


def as_names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _numbers(values: Any, name: str) -> list[float] | None:  # noqa: ANN401
    return None if values is None else list(as_floats(values, name).ravel().tolist())


def _load_files(
    files: _core.Files, options: dict[str, Any], placement: Placement, *picture_files: dict[Any, Any]
) -> Model:
    makers = {name: for_library(layer_type) for name, layer_type in options.get("custom_layers", {}).items()}
    loaded, notes = _core.load(files, options | {"custom_layers": makers}, *picture_files)
    model = Model(loaded, *placement)
    model.notes = tuple(notes)
    if makers:
        model._recipe = copy.deepcopy(options | {"custom_layers": {}}) | {"custom_layers": options["custom_layers"]}
    return model


def _load_contents(contents: bytes, placement: Placement) -> Model:
    return _load_files(open_files(contents, None), {}, placement)
