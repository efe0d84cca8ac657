"""The exceptions, one for each thing that the user may have to change."""

import re


class _ReplaceableBaseError(Exception):
    """netc.cv2 puts OpenCV's error in its place. Python would not let that replace Exception itself."""


class Error(_ReplaceableBaseError):
    """netc refused something. `file`, `line` and `layer` say where, or are None."""

    file: str | None = None
    line: int | None = None
    layer: str | None = None


class FileError(Error, OSError):
    """A file cannot be read or written."""


class ModelError(Error, ValueError):
    """The model is damaged, or has something that is not supported."""


class InputError(Error, ValueError):
    """An array or a picture does not suit the net."""


class DeviceError(Error, RuntimeError):
    """The device is not there, or cannot do what was asked."""


class UsageError(Error, ValueError):
    """An argument has a value that is not allowed."""


_BY_KIND = (FileError, ModelError, InputError, DeviceError, UsageError)

# The library's remedies name the programs' options.
_KEYWORDS = {"input-shape": "input_shapes", "output-blob": "outputs", "layer-alias": "layer_aliases"}
_KEYWORDS |= {"stage": "stages", "no-fuse": "fuse=False", "random-weights": "random_weights=True"}
_KEYWORDS |= {"set-weights": "blobs", "raw-detections": "raw_detections=True", "dynamic": "dynamic=True"}
_KEYWORDS |= {name: name for name in ("phase", "level", "crop", "device", "precision", "mean", "scale", "color")}
_KEYWORDS |= {"resize": "resize", "labels": "labels"}
_OPTION = rf"(?<!\S)--({'|'.join(_KEYWORDS)})\b"


def _in_python(message: str) -> str:
    message = re.sub(r"(?<!\S)--input-shape (\S+)=((?:\w+,)+(?:\w+|\.{3}))", r'input_shapes={"\1": (\2)}', message)
    message = re.sub(r"(?<!\S)--layer-alias (\S+)=(\w+)", r'layer_aliases={"\1": "\2"}', message)
    message = re.sub(rf"{_OPTION}=(\w+(?::\d+)?)", lambda option: f'{_KEYWORDS[option[1]]}="{option[2]}"', message)
    return re.sub(_OPTION, lambda option: _KEYWORDS[option[1]], message)


def from_library(kind: int, message: str, file: str, line: int, layer: str) -> Error:
    error = _BY_KIND[kind](_in_python(message))
    error.file, error.line, error.layer = file or None, line or None, layer or None
    return error
