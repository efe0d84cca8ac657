"""Non-maximum suppression."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
    boxes = np.asarray(bboxes, np.float64)
    ranks = np.asarray(scores, np.float32).ravel()
    if boxes.size != 4 * ranks.size:
        raise InputError(f"there are {ranks.size} scores, so the boxes must be {ranks.size} x 4, not {boxes.shape}")
    order = np.argsort(-ranks, kind="stable")
    order = order[ranks[order] > np.float32(score_threshold)][: top_k if top_k > 0 else None]
    left, top, width, height = boxes.reshape(-1, 4)[order].T
    right, bottom, area = left + width, top + height, width * height
    threshold = np.float32(nms_threshold)
    kept = []
    rest = np.arange(len(order))
    worst = np.zeros(len(order), np.float32)  # Each one's largest overlap with a kept box.
    while len(rest) > 0:
        best, rest, worst = rest[0], rest[1:], worst[1:]
        kept.append(best)
        if eta < 1 and threshold > 0.5:
            threshold *= np.float32(eta)
        across = np.minimum(right[rest], right[best]) - np.maximum(left[rest], left[best])
        down = np.minimum(bottom[rest], bottom[best]) - np.maximum(top[rest], top[best])
        shared = across.clip(0) * down.clip(0)
        union = area[rest] + area[best] - shared
        overlap = np.divide(shared, union, out=np.ones(len(rest)), where=union > 0)  # Two empty boxes are the same.
        worst = np.maximum(worst, 1 - (1 - overlap).astype(np.float32))  # OpenCV rounds the distance.
        rest, worst = rest[worst <= threshold], worst[worst <= threshold]
    return order[kept].astype(np.int32) if kept else ()
