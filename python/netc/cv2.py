"""OpenCV with netc's dnn: `from netc import cv2` in place of `import cv2`. It needs OpenCV, of any version."""

import contextlib
import sys
from types import ModuleType
from typing import Any

import cv2 as _opencv

from . import dnn as _ours
from .dnn._reading import UnknownFrameworkError


class _Wrapper(type):
    """Makes OpenCV's wrapper for what is neither our net nor its files."""

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:  # noqa: ANN401
        if all(type(each) is not _opencv.dnn.Net for each in (*arguments, *keywords.values())):
            with contextlib.suppress(UnknownFrameworkError):
                return super().__call__(*arguments, **keywords)
        return getattr(_opencv.dnn, cls.__name__)(*arguments, **keywords)


dnn_Model, dnn_ClassificationModel, dnn_DetectionModel = (
    _Wrapper(ours.__name__, (ours,), {}) for ours in (_ours.Model, _ours.ClassificationModel, _ours.DetectionModel)
)


class _Dnn(ModuleType):
    """Ours for Caffe's and Darknet's nets and for blobs, and OpenCV's for the rest, such as readNetFromONNX."""

    Model, ClassificationModel, DetectionModel = dnn_Model, dnn_ClassificationModel, dnn_DetectionModel

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        is_ours = name in ("Net", "readNetFromCaffe", "readNetFromDarknet", "blobFromImage", "blobFromImages")
        return getattr(_ours if is_ours or not hasattr(_opencv.dnn, name) else _opencv.dnn, name)

    @staticmethod
    def readNet(*arguments: Any, **keywords: Any) -> Any:  # noqa: ANN401
        try:
            return _ours.readNet(*arguments, **keywords)
        except UnknownFrameworkError:
            return _opencv.dnn.readNet(*arguments, **keywords)


dnn = sys.modules[f"{__name__}.dnn"] = _Dnn(f"{__name__}.dnn")
dnn_Net = _ours.Net
error = _opencv.error


class _OpenCvError(_opencv.error):  # type: ignore[misc]
    # OpenCV keeps its last error's details in its class, from which ours would inherit them.
    msg = err = property(str)
    code = _opencv.Error.StsError
    func = ""


# An `except` clause goes by the real bases alone, and netc must not import OpenCV for those who do not ask for it.
_ours.error.__bases__ = (_OpenCvError,)


def dnn_registerLayer(layer_type: str, layer_class: Any) -> None:  # noqa: ANN401
    _ours.registerLayer(layer_type, layer_class)
    _opencv.dnn_registerLayer(layer_type, layer_class)


def dnn_unregisterLayer(layer_type: str) -> None:
    _ours.unregisterLayer(layer_type)
    _opencv.dnn_unregisterLayer(layer_type)


def setNumThreads(nthreads: int) -> None:
    _ours.setNumThreads(nthreads)
    _opencv.setNumThreads(nthreads)


def __getattr__(name: str) -> Any:  # noqa: ANN401
    return getattr(_opencv, name)
