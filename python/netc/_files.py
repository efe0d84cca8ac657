"""A model's files, by their paths or their contents."""

import os
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import UsageError

Path: TypeAlias = str | os.PathLike[str]
Contents: TypeAlias = bytes | bytearray | memoryview | NDArray[np.uint8]
Source: TypeAlias = Path | Contents


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def open_files(first: Source, second: Source | None) -> _core.Files:
    sources = [first] if second is None else [first, second]
    if isinstance(first, str) and "\n" in first and "{" in first:
        raise UsageError("a str is taken for a path; give a prototxt's text as bytes, with text.encode()")
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    if len(paths) == len(sources):
        return _core.Files.from_paths(paths)
    return _core.Files.from_contents([_contents(source) for source in sources])


def _contents(source: Source) -> bytes:
    if isinstance(source, bytes):
        return source
    if isinstance(source, bytearray | memoryview | np.ndarray):
        return np.asarray(source).tobytes()
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a model's file is a path or bytes, not {type(source).__name__}")
    return _core.Files.contents_at(source)
