"""pycaffe's images, preprocessing, and conversions between arrays and messages."""

import os
from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats, as_numbers
from .._errors import InputError, UsageError
from .._files import Path
from . import proto
from ._resize import resize_image as resize_image

_Message: TypeAlias = Any

_LUMINANCE = (0.2125, 0.7154, 0.0721)  # scikit-image's.


def __getattr__(name: str) -> ModuleType:
    if name != "caffe_pb2":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return proto.caffe_pb2


def load_image(filename: Path | IO[bytes], color: bool = True) -> Floats:
    """From 0 to 1, as H x W x 3 in RGB, or without `color` as H x W x 1."""
    if isinstance(filename, str | bytes | os.PathLike):
        image = _core.read_picture(os.fsdecode(filename))
    else:
        image = _core.decode_picture(filename.read())
    image /= 255
    if image.shape[2] == 1:
        return image.repeat(3, axis=2) if color else image
    return image if color else (image @ np.array(_LUMINANCE, np.float32))[..., None]


def oversample(images: Iterable[Floats], crop_dims: Sequence[int]) -> Floats:
    """Ten crops of each image: its corners and its centre, and then their mirror images."""
    height, width = crop_dims
    crops = []
    for image in images:
        bottom, right = image.shape[0] - height, image.shape[1] - width
        if min(bottom, right) < 0:
            raise InputError(f"an image of {image.shape} is smaller than a crop of {height} x {width}")
        starts = (0, 0), (0, right), (bottom, 0), (bottom, right), (bottom // 2, right // 2)
        upright = [image[y : y + height, x : x + width] for y, x in starts]
        crops += upright + [crop[:, ::-1] for crop in upright]
    return np.array(crops, np.float32)


class Transformer:
    """Turns an image into an item of an input: resized, transposed, swapped, scaled, less the mean, scaled again."""

    def __init__(self, inputs: Mapping[str, Sequence[int]]) -> None:
        self.inputs = inputs
        self.transpose: dict[str, Sequence[int]] = {}
        self.channel_swap: dict[str, Sequence[int]] = {}
        self.raw_scale: dict[str, float] = {}
        self.mean: dict[str, NDArray[Any]] = {}
        self.input_scale: dict[str, float] = {}

    def preprocess(self, in_: str, data: ArrayLike) -> Floats:
        size = self._shape(in_)[2:]
        item = np.array(as_numbers(data, in_), np.float32)
        if item.shape[:2] != size:
            item = resize_image(item, size)
        if (order := self.transpose.get(in_)) is not None:
            item = item.transpose(order)
        if (order := self.channel_swap.get(in_)) is not None:
            item = item[list(order)]
        if (scale := self.raw_scale.get(in_)) is not None:
            item *= scale
        if (mean := self.mean.get(in_)) is not None:
            item -= mean
        if (scale := self.input_scale.get(in_)) is not None:
            item *= scale
        return item

    def deprocess(self, in_: str, data: ArrayLike) -> Floats:
        """Undoes all but the resizing."""
        self._shape(in_)
        item: Floats = np.array(data)
        item = item.reshape(item.shape[-3:]) if in_ in self.transpose else item.squeeze()
        if (scale := self.input_scale.get(in_)) is not None:
            item /= scale
        if (mean := self.mean.get(in_)) is not None:
            item += mean
        if (scale := self.raw_scale.get(in_)) is not None:
            item /= scale
        if (order := self.channel_swap.get(in_)) is not None:
            item = item[np.argsort(order)]
        if (order := self.transpose.get(in_)) is not None:
            item = item.transpose(np.argsort(order))
        return item

    def set_transpose(self, in_: str, order: Sequence[int]) -> None:
        if len(order) != len(self._shape(in_)) - 1:
            raise UsageError(f"the order {order} must name each axis of an item of {self._shape(in_)}")
        self.transpose[in_] = order

    def set_channel_swap(self, in_: str, order: Sequence[int]) -> None:
        if len(order) != self._shape(in_)[1]:
            raise UsageError(f"the order {order} must name each channel of {self._shape(in_)}")
        self.channel_swap[in_] = order

    def set_raw_scale(self, in_: str, scale: float) -> None:
        self._shape(in_)
        self.raw_scale[in_] = scale

    def set_input_scale(self, in_: str, scale: float) -> None:
        self._shape(in_)
        self.input_scale[in_] = scale

    def set_mean(self, in_: str, mean: ArrayLike) -> None:
        """One value for each channel, or a whole image. One of another size is resized."""
        item = self._shape(in_)[1:]
        values = as_numbers(mean, "mean")
        planes = values[:, None, None] if values.ndim == 1 else values[None] if values.ndim == 2 else values
        if planes.ndim != 3 or len(planes) != item[0]:
            raise UsageError(f"a mean of {values.shape} does not suit items of {item}; give one value a channel")
        if values.ndim > 1 and planes.shape != item:
            planes = resize_image(planes.transpose(1, 2, 0), item[1:]).transpose(2, 0, 1)
        self.mean[in_] = planes

    def _shape(self, in_: str) -> tuple[int, ...]:
        if in_ not in self.inputs:
            raise UsageError(f"{in_!r} is not one of the net inputs {list(self.inputs)}")
        return tuple(self.inputs[in_])


def blobproto_to_array(blob: _Message, return_diff: bool = False) -> NDArray[np.float64]:
    legacy = ("num", "channels", "height", "width")
    shape = [getattr(blob, axis) for axis in legacy] if any(map(blob.HasField, legacy)) else list(blob.shape.dim)
    return np.array(blob.diff if return_diff else blob.data, np.float64).reshape(shape)


def array_to_blobproto(arr: NDArray[Any], diff: NDArray[Any] | None = None) -> _Message:
    blob = proto.caffe_pb2.BlobProto(data=arr.ravel().tolist(), diff=() if diff is None else diff.ravel().tolist())
    blob.shape.dim.extend(arr.shape)
    return blob


def arraylist_to_blobprotovector_str(arraylist: Iterable[NDArray[Any]]) -> bytes:
    return bytes(proto.caffe_pb2.BlobProtoVector(blobs=map(array_to_blobproto, arraylist)).SerializeToString())


def blobprotovector_str_to_arraylist(serialized: bytes) -> list[NDArray[np.float64]]:
    return [blobproto_to_array(blob) for blob in proto.caffe_pb2.BlobProtoVector.FromString(serialized).blobs]


def array_to_datum(arr: NDArray[Any], label: int | None = None) -> _Message:
    if arr.ndim != 3:
        raise InputError(f"a datum holds an array of C x H x W, not {arr.shape}")
    values = {"data": arr.tobytes()} if arr.dtype == np.uint8 else {"float_data": arr.ravel().tolist()}
    return proto.caffe_pb2.Datum(channels=arr.shape[0], height=arr.shape[1], width=arr.shape[2], label=label, **values)


def datum_to_array(datum: _Message) -> NDArray[Any]:
    values = np.frombuffer(bytearray(datum.data), np.uint8) if datum.data else np.array(datum.float_data, np.float64)
    return values.reshape(datum.channels, datum.height, datum.width)
