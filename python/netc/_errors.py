"""The exceptions, one for each thing that the user may have to change."""


class _ReplaceableBaseError(Exception):
    """netc.dnn puts OpenCV's error in its place. Python would not let that replace Exception itself."""


class Error(_ReplaceableBaseError):
    """netc refused something. `file`, `line` and `layer` say where. Any attribute is None if it is unknown."""

    file: str | None = None
    line: int | None = None
    layer: str | None = None
    cause: str | None = None
    remedy: str | None = None
    option: str | None = None
    """The keyword that the remedy names first, such as "input_shapes"."""
    # The message for netrun-cluster, and its start for netc.caffe, which has remedies of its own.
    _with_flags: str | None = None
    _without_remedy: str | None = None


class FileError(Error, OSError):
    """A file cannot be read or written."""


class ModelError(Error, ValueError):
    """The model is damaged, or has something that is not supported."""


class InputError(Error, ValueError):
    """An array or an image does not suit the net."""


class DeviceError(Error, RuntimeError):
    """The device is not there, or cannot do what was asked."""


class UsageError(Error, ValueError):
    """An argument has a value that is not allowed."""


_BY_KIND = (FileError, ModelError, InputError, DeviceError, UsageError)


def from_library(kind: int, message: str, **record: str | int) -> Error:
    error = _BY_KIND[kind](message)
    vars(error).update({field: value for field, value in record.items() if value})
    return error
