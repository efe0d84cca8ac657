"""Non-maximum suppression."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._errors import InputError


def NMSBoxes(
    bboxes: ArrayLike,
    scores: ArrayLike,
    score_threshold: float,
    nms_threshold: float,
    eta: float = 1.0,
    top_k: int = 0,
) -> NDArray[np.int32] | tuple[()]:
    """The indices of the boxes to keep, best first, or () for none. A box is its left, top, width and height."""
    boxes = np.asarray(bboxes, np.float64, "C")
    ranks = np.asarray(scores, np.float32).ravel()
    if boxes.size != 4 * ranks.size:
        raise InputError(f"there are {ranks.size} scores, so the boxes must be {ranks.size} x 4, not {boxes.shape}")
    kept = _core.dnn_suppress(boxes.reshape(-1, 4), ranks, score_threshold, nms_threshold, eta, top_k)
    return np.array(kept, np.int32) if kept else ()
