"""The installed OpenCV, for all that is not ours. It is imported only when that is asked for."""

import sys
from functools import cache
from types import ModuleType
from typing import Any

from .._errors import Error


def opencvs_dnn() -> dict[str, Any]:
    """Its names as they were before `netc.install`, or none if it is not installed."""
    try:
        import cv2
    except ModuleNotFoundError:
        return {}
    return _meet(cv2)


def imported_opencvs_dnn() -> dict[str, Any]:
    return opencvs_dnn() if sys.modules.get("cv2") else {}


@cache
def _meet(cv2: ModuleType) -> dict[str, Any]:
    class OpenCvError(cv2.error):  # type: ignore[misc,name-defined]
        # OpenCV keeps its last error's details in its class, from which ours would inherit them.
        msg = err = property(str)
        code = cv2.Error.StsError
        func = ""

    Error.__bases__ = (OpenCvError,)  # An `except` clause goes by the real bases alone.
    return {name: value for name, value in vars(cv2.dnn).items() if not name.startswith("_")}


class Twinned(type):
    """For a class that also stands for OpenCV's of the same name, since a program may have nets of both."""

    def __instancecheck__(cls, instance: object) -> bool:
        twins = imported_opencvs_dnn() if cls._is_ours() else {}
        return super().__instancecheck__(instance) or isinstance(instance, twins.get(cls.__name__, ()))

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:  # noqa: ANN401
        ours = super().__call__(*arguments, **keywords)
        for_twin = ours._twins_arguments() if cls._is_ours() else None
        return ours if for_twin is None or not opencvs_dnn() else opencvs_dnn()[cls.__name__](*for_twin)

    def __getattr__(cls, name: str) -> Any:  # noqa: ANN401
        """For the twin's static methods."""
        if name.startswith("_") or not hasattr(twin := imported_opencvs_dnn().get(cls.__name__), name):
            raise AttributeError(f"the class {cls.__name__} has no {name!r}")
        return getattr(twin, name)

    def _is_ours(cls) -> bool:
        """And not a program's subclass."""
        return cls.__module__.startswith(__package__)


def from_umat(value: Any) -> Any:  # noqa: ANN401
    return value.get() if type(value).__name__ == "UMat" else value
