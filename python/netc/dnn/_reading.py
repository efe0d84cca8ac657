"""Reading a net."""

import os
from pathlib import PurePath

from .._errors import UsageError
from .._files import Source, is_path, open_files
from ._net import Net

_NETS = (".prototxt", ".cfg")
_WEIGHTS = (".caffemodel", ".weights")


class UnknownFrameworkError(UsageError):
    """The files are neither Caffe's nor Darknet's."""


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


def readNet(
    model: Source | None = None,
    config: Source | None = None,
    framework: Source | None = None,
    *,
    bufferModel: Source | None = None,
    bufferConfig: Source | None = None,
) -> Net:
    """Takes the paths of a net and its weights in either order, or "caffe" or "darknet" and then their bytes."""
    if config is not None and not is_path(config):
        model, config, framework = config, framework, model
    model = _unless_empty(bufferModel if model is None else model)
    config = _unless_empty(bufferConfig if config is None else config)
    if isinstance(model, str) and bufferModel is not None:
        model, framework = _unless_empty(bufferModel), model
    suffixes = [
        PurePath(path).suffix.lower() if isinstance(path, str | os.PathLike) else "" for path in (model, config)
    ]
    if not (str(framework).lower() in ("caffe", "darknet") if framework else {*_NETS, *_WEIGHTS} & set(suffixes)):
        raise UnknownFrameworkError(
            "netc.dnn reads only Caffe's files and Darknet's; name a .caffemodel and a .prototxt, or a .weights and a "
            ".cfg, or give the framework"
        )
    if suffixes[0] in _NETS or suffixes[1] in _WEIGHTS:
        model, config = config, model
    if config is not None:
        return _read(config, model)
    if model is None:
        raise TypeError("readNet() needs a model")
    return _read(model, None)


def _read(definition: Source, weights: Source | None) -> Net:
    files = open_files(definition, _unless_empty(weights))
    if files.format not in ("Caffe", "DNNMark", "Darknet"):
        raise UsageError("netc.dnn needs layers that a .netc or ONNX file lacks; read it with netc.load")
    return Net(files.detached())


def _unless_empty(source: Source | None) -> Source | None:
    return None if source is None or (not isinstance(source, os.PathLike) and len(source) == 0) else source
