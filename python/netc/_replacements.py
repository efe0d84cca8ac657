"""The names of OpenCV's that become ours, for `netc.cv2` and for `netc.install`."""

from collections.abc import Callable
from functools import wraps
from types import ModuleType
from typing import Any

from . import dnn
from .dnn._opencv import Twinned, opencvs_dnn

_LEFT_TO_OPENCV = ("NMSBoxes", "imagesFromBlob")  # They have nothing to do with a net.
_OUTSIDE_ITS_DNN = ("CV_8U", "CV_32F", "error", "registerLayer", "setNumThreads", "unregisterLayer")


def names_of_dnn() -> dict[str, Any]:
    ours = vars(dnn).keys() - {*_LEFT_TO_OPENCV, *_OUTSIDE_ITS_DNN}
    return opencvs_dnn() | {name: getattr(dnn, name) for name in ours if not name.startswith("_")}


def names_of_cv2(cv2: ModuleType, home: str) -> dict[str, Any]:
    """`home` is the module that will hold them, in which a pickle looks for a function."""

    def both(name: str, ours: Callable[..., None]) -> Callable[..., None]:
        theirs: Callable[..., None] = getattr(cv2, name)
        if hasattr(theirs, "__wrapped__"):  # It calls both already.
            return theirs

        @wraps(theirs)
        def call(*arguments: Any, **keywords: Any) -> None:  # noqa: ANN401
            theirs(*arguments, **keywords)
            ours(*arguments, *keywords.values())

        call.__module__ = home
        return call

    functions: dict[str, Callable[..., None]] = {
        "dnn_registerLayer": dnn.registerLayer,
        "dnn_unregisterLayer": dnn.unregisterLayer,
        "setNumThreads": dnn.setNumThreads,
    }
    classes = {f"dnn_{name}": value for name, value in vars(dnn).items() if isinstance(value, Twinned)}
    return classes | {name: both(name, ours) for name, ours in functions.items()}
