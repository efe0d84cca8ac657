"""Images as a model's preprocessing takes them."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats
from ._errors import InputError
from ._files import Path

Picture: TypeAlias = Path | NDArray[np.uint8]


def require_picture(picture: object) -> None:
    if picture is None:
        raise InputError("the image is None, which cv2.imread gives for a file that it cannot read; check the path")


def as_rows(pixels: NDArray[Any]) -> NDArray[Any]:
    """H x W x C with dense rows. A part of a larger image stays where it is."""
    pixels = pixels[..., None] if pixels.ndim == 2 else pixels
    flags = pixels.flags
    if flags.aligned and (
        flags.c_contiguous or (pixels[0].flags.c_contiguous and pixels.strides[0] > pixels[0].nbytes)
    ):
        return pixels
    return pixels.copy()


def preprocess(target: _core.PictureInput, pictures: Picture | Sequence[Picture], bgr: bool) -> Floats:
    if isinstance(pictures, str | os.PathLike):
        return target.from_file(pictures)
    if isinstance(pictures, list | tuple) or (isinstance(pictures, np.ndarray) and pictures.ndim == 4):
        items = [preprocess(target, picture, bgr) for picture in pictures]
        if len({item.shape for item in items}) != 1:
            raise InputError("a batch needs one or more images and, unless they are resized, all of one size")
        return np.concatenate(items)
    return target.from_pixels(as_byte_rows(pictures), bgr)


def as_byte_rows(picture: object) -> NDArray[np.uint8]:
    require_picture(picture)
    pixels = np.asarray(picture)
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.size == 0 or pixels.shape[2:] not in ((), (1,), (3,)):
        raise InputError(f"an image is a path, or uint8 of H x W or H x W x 3, not {pixels.dtype} of {pixels.shape}")
    return as_rows(pixels)
