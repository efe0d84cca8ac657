"""Reading a net."""

import os
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from .. import _core
from .._errors import UsageError
from .._files import Source, is_path, open_files
from ._net import Net
from ._opencv import imported_opencvs_dnn, opencvs_dnn

_Arguments = ParamSpec("_Arguments")

_takes_onnx = False


def take_onnx() -> None:
    """From now on, ONNX nets are ours even where OpenCV is installed."""
    global _takes_onnx
    _takes_onnx = True


def _or_opencvs(read: Callable[_Arguments, Net | None]) -> Callable[_Arguments, Net]:
    """Where `read` gives None, OpenCV's function of the same name gets the arguments."""

    @wraps(read)
    def read_any(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Net:
        if net := read(*arguments, **keywords):
            return net
        if not opencvs_dnn():
            raise UsageError(
                "without OpenCV, netc.dnn reads only Caffe's files, Darknet's and ONNX; name a .caffemodel and a "
                ".prototxt, a .weights and a .cfg, or a .onnx, or give the framework"
            )
        return opencvs_dnn()[read.__name__](*arguments, **keywords)  # type: ignore[no-any-return]

    return read_any


def readNetFromCaffe(
    prototxt: Source | None = None,
    caffeModel: Source | None = None,
    *,
    bufferProto: Source | None = None,
    bufferModel: Source | None = None,
) -> Net:
    """Each is a path or the file's bytes. Without a caffemodel, assign the layers' blobs."""
    definition = bufferProto if prototxt is None else prototxt
    if definition is None:
        raise TypeError("readNetFromCaffe() needs a prototxt")
    return _read(definition, bufferModel if caffeModel is None else caffeModel)


def readNetFromDarknet(
    cfgFile: Source | None = None,
    darknetModel: Source | None = None,
    *,
    bufferCfg: Source | None = None,
    bufferModel: Source | None = None,
) -> Net:
    """Each is a path or the file's bytes."""
    definition = bufferCfg if cfgFile is None else cfgFile
    if definition is None:
        raise TypeError("readNetFromDarknet() needs a cfg")
    return _read(definition, bufferModel if darknetModel is None else darknetModel)


@_or_opencvs
def readNetFromONNX(
    onnxFile: Source | None = None, *options: object, buffer: Source | None = None, **named_options: object
) -> Net | None:
    """OpenCV's net, unless ours is asked for or OpenCV is not installed. The options are OpenCV 5's."""
    model = buffer if onnxFile is None else onnxFile
    if model is None:
        raise TypeError("readNetFromONNX() needs a model")
    return _read(model, None) if _reads_onnx() else None


@_or_opencvs
def readNet(
    model: Source | None = None,
    config: Source | None = None,
    framework: Source | None = None,
    engine: int = 0,
    *,
    bufferModel: Source | None = None,
    bufferConfig: Source | None = None,
) -> Net | None:
    """Takes the paths of a net and its weights in either order, or a framework's name and then their bytes.

    The framework "netc" takes any model that netc.load does. Those that are not ours get OpenCV's net.
    """
    if config is not None and not is_path(config):
        model, config, framework = config, framework, model
    model = _unless_empty(bufferModel if model is None else model)
    config = _unless_empty(bufferConfig if config is None else config)
    if isinstance(model, str) and bufferModel is not None:
        model, framework = _unless_empty(bufferModel), model
    first, second, framework = (
        os.fspath(each) if isinstance(each, str | os.PathLike) else "" for each in (model, config, framework)
    )
    if (framework.lower() == "onnx" or first.lower().endswith(".onnx")) and _reads_onnx():
        framework = "netc"
    order = _core.dnn_arguments(first, second, framework)
    if order == _core.DnnArguments.ANOTHER_FRAMEWORKS:
        return None
    if order == _core.DnnArguments.NET_AND_WEIGHTS:
        model, config = config, model
    if config is not None:
        return _read(config, model)
    if model is None:
        raise TypeError("readNet() needs a model")
    return _read(model, None)


def _reads_onnx() -> bool:
    return _takes_onnx or not opencvs_dnn()


def _read(definition: Source, weights: Source | None) -> Net:
    imported_opencvs_dnn()  # So that `except cv2.error` catches our errors.
    return Net(open_files(definition, _unless_empty(weights)))


def _unless_empty(source: Source | None) -> Source | None:
    return None if source is None or (not isinstance(source, os.PathLike) and len(source) == 0) else source
