"""Reading a net."""

import os
from pathlib import PurePath

from .._errors import UsageError
from .._files import Source, is_path, open_files
from ._net import Net


class UnknownFrameworkError(UsageError):
    """The files are not Caffe's."""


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
    files = open_files(definition, _unless_empty(bufferModel if caffeModel is None else caffeModel))
    if not files.is_caffe:
        raise UsageError("netc.dnn needs Caffe's layers, which a .netc or ONNX file lacks; read it with netc.load")
    return Net(files.detached())


def readNet(
    model: Source | None = None,
    config: Source | None = None,
    framework: Source | None = None,
    *,
    bufferModel: Source | None = None,
    bufferConfig: Source | None = None,
) -> Net:
    """Takes the paths of a caffemodel and its prototxt in either order, or "caffe" and then their bytes."""
    if config is not None and not is_path(config):
        model, config, framework = config, framework, model
    model = _unless_empty(bufferModel if model is None else model)
    config = _unless_empty(bufferConfig if config is None else config)
    if isinstance(model, str) and bufferModel is not None:
        model, framework = _unless_empty(bufferModel), model
    suffixes = [
        PurePath(path).suffix.lower() if isinstance(path, str | os.PathLike) else "" for path in (model, config)
    ]
    is_caffe = str(framework).lower() == "caffe" if framework else bool({".caffemodel", ".prototxt"} & set(suffixes))
    if not is_caffe:
        raise UnknownFrameworkError(
            "netc.dnn reads only Caffe's files; name a .caffemodel and a .prototxt, or give framework='caffe'"
        )
    if suffixes[0] == ".prototxt" or suffixes[1] == ".caffemodel":
        model, config = config, model
    return readNetFromCaffe(model) if config is None else readNetFromCaffe(config, model)


def _unless_empty(source: Source | None) -> Source | None:
    return None if source is None or (not isinstance(source, os.PathLike) and len(source) == 0) else source
