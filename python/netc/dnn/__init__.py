"""OpenCV 4's dnn module for Caffe's and Darknet's nets. Any other name is OpenCV's own, if that is installed."""

from typing import Any as _Any

from .._errors import Error as _Error
from ._blobs import blobFromImage as blobFromImage, blobFromImages as blobFromImages, imagesFromBlob as imagesFromBlob
from ._boxes import NMSBoxes as NMSBoxes
from ._constants import *  # noqa: F403
from ._custom import registerLayer as registerLayer, unregisterLayer as unregisterLayer
from ._layers import Layer as Layer
from ._models import (
    ClassificationModel as ClassificationModel,
    DetectionModel as DetectionModel,
    KeypointsModel as KeypointsModel,
    Model as Model,
    SegmentationModel as SegmentationModel,
)
from ._net import Net as Net, setNumThreads as setNumThreads
from ._opencv import opencvs_dnn as _opencvs_dnn
from ._reading import (
    readNet as readNet,
    readNetFromCaffe as readNetFromCaffe,
    readNetFromDarknet as readNetFromDarknet,
    readNetFromONNX as readNetFromONNX,
)

error = _Error


def __dir__() -> list[str]:
    return [*(globals() | _opencvs_dnn())]


def __getattr__(name: str) -> _Any:  # noqa: ANN401
    if name == "__all__":
        return [each for each in __dir__() if not each.startswith("_")]
    if name.startswith("_") or name not in _opencvs_dnn():
        raise AttributeError(f"neither netc.dnn nor an installed OpenCV has {name!r}")
    return _opencvs_dnn()[name]
