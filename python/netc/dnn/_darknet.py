"""The layers that OpenCV makes of a Darknet cfg's, and the rows that its heads give."""

from collections.abc import Iterator, Sequence

import numpy as np

from .._arrays import Floats
from .._descriptions import Layer
from ._boxes import NMSBoxes
from ._naming import Listed, list_inputs

# By the start of the library's name for a layer, which is OpenCV's.
_TYPES = {
    "avgpool": "Pooling",
    "bn": "BatchNorm",
    "concat": "Concat",
    "conv": "Convolution",
    "fullyConnected": "InnerProduct",
    "identity": "Identity",
    "leaky": "ReLU",
    "logistic": "Sigmoid",
    "mish": "Mish",
    "pool": "Pooling",
    "relu": "ReLU",
    "reorg": "Reorg",
    "sam": "Eltwise",
    "scale_channels": "Scale",
    "shortcut": "Eltwise",
    "slice": "Slice",
    "softmax": "Softmax",
    "swish": "Swish",
    "tanh": "TanH",
    "upsample": "Resize",
}

# The least score and the most overlap of each type of head, unless its section says.
HEAD_THRESHOLDS = {"yolo": (0.2, 0.0), "region": (0.001, 0.4)}


def list_darknet_layers(sources: Sequence[Layer], inputs: tuple[str, ...]) -> Iterator[Listed]:
    yield list_inputs(inputs)
    number = 0
    for source in sources:
        if source.type in ("net", "nms"):
            continue
        stem, _, suffix = source.name.rpartition("_")
        is_part = source.type in ("activation", "antialiasing") and stem != "identity"  # It has the next number.
        number = int(suffix) - is_part if suffix.isdigit() else number + 1
        is_head = source.type in HEAD_THRESHOLDS
        if is_head:  # The library has no value for this step. It only keeps the later layers' ids.
            yield Listed(f"permute_{number}", "Permute", source, (), ())
        kind = "Region" if is_head else _TYPES.get(stem, stem)
        yield Listed(source.name, kind, source, source.inputs, source.outputs, has_weights=True, has_rows=True)


def head_rows(head: Layer, rows: Floats, suppresses: bool) -> Floats:
    """Zeroes the low scores in place. One image's rows have no batch axis."""
    least, overlap = HEAD_THRESHOLDS[head.type]
    least = float(np.float32(head.parameters.get("thresh", least)))
    overlap = head.parameters.get("nms_threshold", overlap)
    for item in rows:
        live = np.flatnonzero(item[:, 4] > least)  # No score is above its objectness.
        scores = item[live, 5:]
        scores *= scores > least
        if suppresses and overlap > 0:
            _suppress(item[live, :4], scores, least, overlap)
        item[:, 5:] = 0
        item[live, 5:] = scores
    return rows[0] if len(rows) == 1 else rows


def _suppress(centred: Floats, scores: Floats, least: float, overlap: float) -> None:
    boxes = np.hstack([centred[:, :2] - centred[:, 2:] / 2, centred[:, 2:]])
    for label in np.flatnonzero(scores.any(axis=0)):
        is_kept = np.zeros(len(boxes), bool)
        is_kept[list(NMSBoxes(boxes, scores[:, label], least, overlap))] = True
        scores[~is_kept, label] = 0
