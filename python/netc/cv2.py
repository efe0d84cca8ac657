"""OpenCV with netc's dnn: `from netc import cv2` in place of `import cv2`. It needs OpenCV, of any version."""

import sys as _sys
from types import ModuleType as _ModuleType
from typing import Any as _Any

import cv2 as _opencv

from . import _replacements

__file__ = _opencv.__file__  # Programs look for its cascades beside that.

dnn = _sys.modules[f"{__name__}.dnn"] = _ModuleType(f"{__name__}.dnn")
vars(dnn).update(_replacements.names_of_dnn())
globals().update(_replacements.names_of_cv2(_opencv, __name__))


def __dir__() -> list[str]:
    return dir(_opencv)


def __getattr__(name: str) -> _Any:  # noqa: ANN401
    return getattr(_opencv, name)
