"""OpenCV's wrappers, which take a net from an image to its answer."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats
from .._errors import UsageError
from .._files import Path
from ._blobs import Scalar, blobFromImage, four_numbers
from ._net import Net
from ._opencv import Twinned, from_umat
from ._reading import readNet

_Self = TypeVar("_Self", bound="Model")
_Found = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]

_OPENCVS_IMAGE_SCALE = 1.6


class Model(metaclass=Twinned):
    """Takes a net, or its files as `readNet` does. For a net of OpenCV's, it gives OpenCV's class."""

    def __init__(self, model: Net | Path | None = None, config: Path = "", *, network: Net | None = None) -> None:
        self._net = network or (model if isinstance(model, Net) else readNet(model, config))
        self._outputs = self._net.getUnconnectedOutLayersNames()
        declared = next(iter(getattr(self._net, "_input_shapes", ())), ())
        self.setInputParams(size=declared[:1:-1] if len(declared) == 4 else (0, 0))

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
        self._size: tuple[int, ...] = tuple(np.ravel(size if np.ndim(size) else (width or size, height)).tolist())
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

    def setOutputNames(self: _Self, outNames: Sequence[str]) -> _Self:
        self._outputs = tuple(outNames)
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

    def predict(self, frame: ArrayLike, outs: object = None) -> tuple[Floats, ...]:
        """The outputs that are named, or else those of the layers that no other reads."""
        return tuple(_as_the_frame_is(output, frame) for output in self._run(frame))

    def _twins_arguments(self) -> tuple[Net] | None:
        return None if hasattr(self._net, "_core") else (self._net,)

    def _takes_image_info(self) -> bool:
        """As Faster R-CNN and R-FCN do."""
        return self._net.getLayer(0).outputNameToIndex("im_info") >= 0

    def _run_one(self, frame: ArrayLike) -> Floats:
        if len(self._outputs) != 1:
            raise UsageError(f"the net has the outputs {list(self._outputs)}; choose one with setOutputNames")
        return self._run(frame)[0]

    def _run(self, frame: ArrayLike) -> tuple[Floats, ...]:
        if not all(self._size):
            raise UsageError("the input's size is not set; call setInputSize or setInputParams")
        is_uniform = len(self._scales) == 1
        blob = blobFromImage(
            frame, self._scales[0] if is_uniform else 1, self._size, self._mean, self._swaps, self._crops
        )
        if not is_uniform:
            blob *= np.array(self._scales[: blob.shape[1]], np.float32)[:, None, None]
        if self._takes_image_info():
            self._net.setInput(blob, "data")
            self._net.setInput(np.array([[*blob.shape[2:], _OPENCVS_IMAGE_SCALE]], np.float32), "im_info")
        else:
            self._net.setInput(blob)
        return self._net.forward(self._outputs)


class ClassificationModel(Model):
    _takes_softmax = False

    def setEnableSoftmaxPostProcessing(self, enable: bool) -> "ClassificationModel":
        self._takes_softmax = bool(enable)
        return self

    def getEnableSoftmaxPostProcessing(self) -> bool:
        return self._takes_softmax

    def classify(self, frame: ArrayLike) -> tuple[int, float]:
        """The best class and its score."""
        scores = self._run_one(frame).ravel()
        return int(scores.argmax()), float(
            1 / np.exp(scores - scores.max()).sum() if self._takes_softmax else scores.max()
        )


class DetectionModel(Model):
    """For a net that ends in Darknet's heads or in a DetectionOutput."""

    _suppresses_across = False

    def __init__(self, model: Net | Path | None = None, config: Path = "", *, network: Net | None = None) -> None:
        super().__init__(model, config, network=network)
        if self._twins_arguments() is None:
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
        outputs = self._run(frame)
        last = self._net.getLayer(len(self._net.getLayerNames())).type
        width, height = self._size if self._takes_image_info() else _size_of(frame)
        found = _core.dnn_find_boxes(outputs, last, width, height, confThreshold, nmsThreshold, self._suppresses_across)
        if not found:
            return (), (), ()
        labels, scores, boxes = zip(*found, strict=True)
        return np.array(labels, np.int32), np.array(scores, np.float32), np.array(boxes, np.int32)


class SegmentationModel(Model):
    def segment(self, frame: ArrayLike, mask: object = None) -> NDArray[np.uint8]:
        """The best class at each pixel of the net's first output."""
        scores = self._run(frame)[0]
        if scores.ndim != 4:
            raise UsageError(f"a net that segments gives N x classes x H x W, but this one gives {scores.shape}")
        return _as_the_frame_is(scores[0].argmax(axis=0).astype(np.uint8), frame)


class KeypointsModel(Model):
    def estimate(self, frame: ArrayLike, thresh: float = 0.5) -> Floats:
        """Each heat map's peak in the frame's pixels, or -1, -1 unless it is above `thresh`.

        The last map is the background. A net that gives N x points x 2 has the points themselves.
        """
        output = self._run_one(frame)
        if output.ndim == 3:
            return output[0, :, :2]
        if output.ndim != 4:
            raise UsageError(f"a net for keypoints gives heat maps or points, but this one gives {output.shape}")
        height, width = output.shape[2:]
        maps = output[0, :-1].reshape(-1, height * width)
        zoom = np.divide(_size_of(frame), (width, height), dtype=np.float32)
        points = np.array(np.divmod(maps.argmax(axis=1), width)[::-1], np.float32).T.copy()
        points *= zoom
        points[maps.max(axis=1) <= np.float32(thresh)] = -1
        return points


def _size_of(frame: ArrayLike) -> tuple[int, ...]:
    return tuple(np.shape(from_umat(frame))[1::-1])


def _as_the_frame_is(array: NDArray[Any], frame: Any) -> NDArray[Any]:  # noqa: ANN401
    """OpenCV answers a UMat with a UMat."""
    return type(frame)(array) if type(frame).__name__ == "UMat" else array
