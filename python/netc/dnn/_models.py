"""OpenCV's wrappers, which take a net from an image to its answer."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arrays import Floats
from .._errors import UsageError
from .._files import Source
from ._blobs import Scalar, blobFromImage, four_numbers
from ._boxes import NMSBoxes
from ._net import Net
from ._reading import readNet

_Self = TypeVar("_Self", bound="Model")
_Found = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]


class Model:
    """Takes a net, or its files as `readNet` does. The setters return the model."""

    def __init__(self, model: Net | Source | None = None, config: Source = "", *, network: Net | None = None) -> None:
        self._net = network or (model if isinstance(model, Net) else readNet(model, config))
        self.setInputParams()

    def setInputParams(
        self,
        scale: float = 1.0,
        size: Sequence[int] = (0, 0),
        mean: Scalar = None,
        swapRB: bool = False,
        crop: bool = False,
    ) -> None:
        self.setInputScale(scale).setInputSize(size).setInputMean(mean).setInputSwapRB(swapRB).setInputCrop(crop)

    def setInputScale(self: _Self, scale: Scalar) -> _Self:
        """One number for all channels, or one for each."""
        scales = four_numbers(scale)
        self._scales = scales if any(scales[1:]) else scales[:1]
        return self

    def setInputSize(self: _Self, size: Sequence[int] | int = 0, height: int = 0, *, width: int = 0) -> _Self:
        """A width and a height, apart or as a pair."""
        self._size = tuple(np.ravel(size).tolist()) if np.ndim(size) else (width or size, height)
        return self

    def setInputMean(self: _Self, mean: Scalar) -> _Self:
        self._mean = mean
        return self

    def setInputSwapRB(self: _Self, swapRB: bool) -> _Self:
        self._swaps = swapRB
        return self

    def setInputCrop(self: _Self, crop: bool) -> _Self:
        self._crops = crop
        return self

    def setPreferableBackend(self: _Self, backendId: int) -> _Self:
        self._net.setPreferableBackend(backendId)
        return self

    def setPreferableTarget(self: _Self, targetId: int) -> _Self:
        self._net.setPreferableTarget(targetId)
        return self

    def enableWinograd(self: _Self, useWinograd: bool) -> _Self:
        self._net.enableWinograd(useWinograd)
        return self

    def predict(self, frame: ArrayLike) -> tuple[Floats, ...]:
        """The outputs of the layers that no other reads."""
        if not all(self._size):
            raise UsageError("the input's size is not set; call setInputSize or setInputParams")
        is_uniform = len(self._scales) == 1
        blob = blobFromImage(
            frame, self._scales[0] if is_uniform else 1, self._size, self._mean, self._swaps, self._crops
        )
        if not is_uniform:
            blob *= np.array(self._scales[: blob.shape[1]], np.float32)[:, None, None]
        self._net.setInput(blob)
        return self._net.forward(self._net.getUnconnectedOutLayersNames())


class ClassificationModel(Model):
    _takes_softmax = False

    def setEnableSoftmaxPostProcessing(self, enable: bool) -> "ClassificationModel":
        self._takes_softmax = bool(enable)
        return self

    def getEnableSoftmaxPostProcessing(self) -> bool:
        return self._takes_softmax

    def classify(self, frame: ArrayLike) -> tuple[int, float]:
        """The best class and its score."""
        outputs = self.predict(frame)
        if len(outputs) != 1:
            raise UsageError(f"a classifier has one output, but this net has {len(outputs)}")
        scores = outputs[0].ravel()
        return int(scores.argmax()), float(
            1 / np.exp(scores - scores.max()).sum() if self._takes_softmax else scores.max()
        )


class DetectionModel(Model):
    """For a net that ends in Darknet's heads or in a DetectionOutput."""

    _suppresses_across = False

    def __init__(self, model: Net | Source | None = None, config: Source = "", *, network: Net | None = None) -> None:
        super().__init__(model, config, network=network)
        self._net._heads_suppress = False

    def setNmsAcrossClasses(self, value: bool) -> "DetectionModel":
        self._suppresses_across = bool(value)
        return self

    def getNmsAcrossClasses(self) -> bool:
        return self._suppresses_across

    def detect(
        self, frame: ArrayLike, confThreshold: float = 0.5, nmsThreshold: float = 0.0
    ) -> _Found | tuple[tuple[()], tuple[()], tuple[()]]:
        """Classes, scores, and boxes of left, top, width and height in pixels. An `nmsThreshold` of 0 keeps all."""
        last = self._net.getLayer(len(self._net.getLayerNames())).type
        if last not in ("Region", "DetectionOutput"):
            raise UsageError(f"a detector ends in a Region or a DetectionOutput, but this net ends in a {last}")
        outputs = self.predict(frame)
        size = np.array(np.shape(frame.get() if hasattr(frame, "get") else frame)[1::-1], np.int32)
        labels, scores, boxes = (_region_boxes if last == "Region" else _ssd_boxes)(outputs, confThreshold, size)
        boxes[:, :2] = boxes[:, :2].clip(0, size - 1)
        boxes[:, 2:] = boxes[:, 2:].clip(1, size - boxes[:, :2])
        order = list(range(len(labels)))
        if last == "Region" and nmsThreshold:
            groups = np.zeros_like(labels) if self._suppresses_across else labels
            members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
            order = [
                each[i] for each in members for i in NMSBoxes(boxes[each], scores[each], confThreshold, nmsThreshold)
            ]
        return (labels[order].astype(np.int32), scores[order], boxes[order]) if order else ((), (), ())


def _pixels(shares: Floats, size: NDArray[np.int32]) -> NDArray[np.int32]:
    return (shares * np.tile(size, 2).astype(np.float32)).astype(np.int32)


def _region_boxes(heads: Sequence[Floats], least: float, size: NDArray[np.int32]) -> _Found:
    rows = np.concatenate([head[head[:, 4] >= np.float32(least)] for head in heads])
    rows = rows[rows[:, 5:].max(axis=1) >= np.float32(least)]
    boxes = _pixels(rows[:, :4], size)
    boxes[:, :2] -= boxes[:, 2:] // 2
    return rows[:, 5:].argmax(axis=1), rows[:, 5:].max(axis=1), boxes


def _ssd_boxes(outputs: Sequence[Floats], least: float, size: NDArray[np.int32]) -> _Found:
    rows = np.concatenate([output.reshape(-1, 7) for output in outputs])
    rows = rows[rows[:, 2] >= np.float32(least)]
    boxes = rows[:, 3:].astype(np.int32)
    are_shares = (boxes[:, 2:] - boxes[:, :2] <= 1).any(axis=1)  # As OpenCV tells them from pixels.
    boxes[are_shares] = _pixels(rows[are_shares, 3:], size)
    boxes[:, 2:] -= boxes[:, :2] - 1
    return rows[:, 1], rows[:, 2], boxes
