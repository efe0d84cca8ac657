"""Between images and blobs."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._arrays import Floats, as_numbers
from .._errors import InputError, UsageError
from .._pictures import as_rows, require_picture
from ._constants import CV_8U, CV_32F
from ._opencv import from_umat

Scalar: TypeAlias = float | Sequence[float] | NDArray[Any] | None


def four_numbers(scalar: Scalar) -> tuple[float, ...]:
    """As in OpenCV, those that are left out are 0, so a single number is for the first channel alone."""
    if not isinstance(scalar, tuple):
        scalar = () if scalar is None else tuple(as_numbers(scalar, "mean").ravel().tolist())
    if len(scalar) > 4:
        raise UsageError(f"a mean has at most four numbers, but this one has {len(scalar)}")
    return scalar + (0.0,) * (4 - len(scalar))


def blobFromImage(
    image: ArrayLike,
    scalefactor: float = 1.0,
    size: Sequence[int] | None = None,
    mean: Scalar = None,
    swapRB: bool = False,
    crop: bool = False,
    ddepth: int = CV_32F,
) -> NDArray[Any]:
    """1 x C x H x W of (pixel - mean) * scalefactor. `size` is width and height; `mean` is in the blob's order."""
    return blobFromImages((image,), scalefactor, size, mean, swapRB, crop, ddepth)


def blobFromImages(
    images: Iterable[ArrayLike],
    scalefactor: float = 1.0,
    size: Sequence[int] | None = None,
    mean: Scalar = None,
    swapRB: bool = False,
    crop: bool = False,
    ddepth: int = CV_32F,
) -> NDArray[Any]:
    """The same for a batch. Without `size`, all take that of the first."""
    means = four_numbers(mean)
    if ddepth != CV_32F and (ddepth != CV_8U or scalefactor != 1 or any(means)):
        raise UsageError("ddepth must be CV_32F or, without a scalefactor and a mean, CV_8U")
    pictures = list(map(_pixels_of, images))
    if not pictures:
        raise InputError("there are no images")
    height, width, channels = pictures[0].shape
    if size is not None and (size[0] or size[1]):
        width, height = size
    if width < 1 or height < 1:
        raise UsageError(f"the size {width}x{height} has no pixels")
    blob = np.empty((len(pictures), channels, height, width), np.float32)
    for item, pixels in enumerate(pictures):
        if pixels.shape[2] != channels:
            raise InputError(f"image {item} has {pixels.shape[2]} channels, but the first has {channels}")
        write = _core.write_blob_from_bytes if pixels.itemsize == 1 else _core.write_blob_from_floats
        write(pixels, blob, item, bool(crop), bool(swapRB), means, float(scalefactor))
    return blob if ddepth == CV_32F else blob.astype(np.uint8)


def imagesFromBlob(blob_: ArrayLike, images_: object = None) -> tuple[Floats, ...]:
    """Each item as H x W x C, or as H x W if it has one channel."""
    blob = as_numbers(from_umat(blob_), "blob")
    if blob.ndim != 4:
        raise InputError(f"the blob must be N x C x H x W, but is {blob.shape}")
    return tuple(
        np.array(item[0] if len(item) == 1 else item.transpose(1, 2, 0), np.float32, order="C") for item in blob
    )


def _pixels_of(image: ArrayLike) -> NDArray[Any]:
    if not isinstance(image, np.ndarray):
        require_picture(image)
    pixels = as_numbers(from_umat(image), "image")
    pixels = pixels[:, None] if pixels.ndim == 1 else pixels
    if pixels.ndim < 2 or pixels.size == 0 or pixels.shape[2:] not in ((3,), (), (1,), (4,)):
        raise InputError(f"an image is H x W, or H x W x C with 1, 3 or 4 channels, but this one is {pixels.shape}")
    return as_rows(pixels if pixels.dtype.char == "B" else np.asarray(pixels, np.float32))
