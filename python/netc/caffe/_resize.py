"""The resizing of pycaffe, which is that of scikit-image and SciPy, in terms of the library's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._arrays import Floats, as_floats
from .._errors import InputError, UsageError
from .._model import load


def resize_image(im: ArrayLike, new_dims: Sequence[int], interp_order: int = 1) -> Floats:
    """From H x W x K to the height and width in `new_dims`: bilinear, or by the nearest pixel with an order of 0."""
    image = as_floats(im, "im")
    height, width = (int(size) for size in new_dims[:2])
    if image.ndim != 3 or image.size == 0 or min(height, width) < 1:
        raise InputError(f"an image of {image.shape} cannot become {height} x {width}; give one of H x W x K")
    if interp_order not in (0, 1):
        raise UsageError(f"interp_order is 0 or 1, not {interp_order}; for a spline, call skimage.transform.resize")
    if image.shape[2] not in (1, 3):
        return _with_aligned_corners(image, height, width, interp_order)
    rows = _resize_rows(image, height, interp_order)
    return np.ascontiguousarray(_resize_rows(rows.swapaxes(0, 1), width, interp_order).swapaxes(0, 1))


def _resize_rows(image: Floats, count: int, order: int) -> Floats:
    step = len(image) / count
    if step == 1:
        return image.copy()
    rows = np.ascontiguousarray(_blurred(image, (step - 1) / 2) if step > 1 else image)
    places = (np.arange(count) + 0.5) * step - 0.5
    if order == 0:
        return rows.take(np.floor(places + 0.5).astype(int), axis=0)
    result = np.empty((count, *rows.shape[1:]), np.float32)
    _core.write_blob_from_floats(
        rows.reshape(len(rows), -1, 1), result.reshape(1, 1, count, -1), 0, False, False, [0], 1
    )
    if len(rows) > 1:  # Past its ends the library repeats the last row, where scikit-image mirrors.
        for excess, last, inner in ((-places, rows[0], rows[1]), (places - (len(rows) - 1), rows[-1], rows[-2])):
            result[excess > 0] += excess[excess > 0, None, None] * (inner - last)
    return result


def _blurred(image: Floats, deviation: float) -> Floats:
    """Along its first axis, by a Gaussian that ends at four deviations."""
    reach = int(4 * deviation + 0.5)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    padded = np.pad(image.reshape(len(image), -1), [(reach, reach), (0, 0)], "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(taps), axis=0)
    blurred: Floats = windows @ (taps / taps.sum()).astype(np.float32)
    return blurred.reshape(image.shape)


def _with_aligned_corners(image: Floats, height: int, width: int, order: int) -> Floats:
    if order == 0:
        rows, columns = (
            np.floor(np.linspace(0, old - 1, new) + 0.5).astype(int)
            for old, new in zip(image.shape, (height, width), strict=False)
        )
        return image.take(rows, axis=0).take(columns, axis=1)
    planes = image.transpose(2, 0, 1)[None]
    net = (
        f'input: "x" layer {{ type: "Interp" bottom: "x" top: "y" interp_param {{ height: {height} width: {width} }} }}'
    )
    resized: Floats = load(net.encode(), input_shapes={"x": planes.shape}).run(planes)["y"][0]
    return resized.transpose(1, 2, 0).copy()
