"""Times netc.dnn against OpenCV 4's dnn on the same Caffe files, at one input size and at changing ones."""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import netc

Array = NDArray[np.float32]

TOLERANCE = 1e-3  # Of each output's largest value.
SIZES = 4
# Added to the height and width. Nets that end in an InnerProduct take only the small ones.
STEPS = [(-32, 0), (0, 32), (-32, -32), (32, 32), *((h, w) for h in (0, 1, 2, -1, -2) for w in (1, 2, -1, -2))]
COLUMNS = ("one size", "new sizes", "returning sizes")


def forward(net: Any, blob: Array) -> tuple[float, Sequence[Array]]:  # noqa: ANN401
    names = net.getUnconnectedOutLayersNames()
    start = time.perf_counter()
    net.setInput(blob)
    outputs = net.forward(names)
    return 1000 * (time.perf_counter() - start), outputs


def other_sizes(files: list[str], blob: Array) -> Iterator[Array]:
    net = netc.dnn.readNetFromCaffe(*files)
    forward(net, blob)
    for down, across in STEPS:
        size = (blob.shape[3] + across, blob.shape[2] + down)
        try:
            resized = netc.dnn.blobFromImages(netc.dnn.imagesFromBlob(blob), size=size)
            forward(net, resized)
        except netc.Error:
            continue
        yield resized


def measure(net: Any, blob: Array, others: list[Array], seconds: float) -> list[float]:  # noqa: ANN401
    """The milliseconds for each column that the net has sizes for."""
    forward(net, blob)
    runs = max(3, round(1000 * seconds / forward(net, blob)[0]))
    times = [statistics.median(forward(net, blob)[0] for _ in range(runs))]
    return times + [statistics.mean(forward(net, other)[0] for other in others) for _ in range(2) if others]


def agree(ours: Array, theirs: Array) -> bool:
    if ours.shape != theirs.shape:
        return False
    if ours.ndim == 4 and ours.shape[:2] == (1, 1) and ours.shape[3] == 7:  # Rounding reorders detections that tie.
        ours, theirs = np.sort(ours[..., 2]), np.sort(theirs[..., 2])
    return bool(np.abs(ours - theirs).max() <= TOLERANCE * np.abs(theirs).max())


def race(prototxt: Path, seconds: float) -> list[tuple[float, ...]] | None:
    """OpenCV's and our milliseconds for each column, or None if the results differ."""
    (caffemodel,) = prototxt.parent.glob("*.caffemodel")
    files = [str(prototxt), str(caffemodel)]
    blob = np.load(prototxt.with_name("input.npy"))
    others = [other for _, other in zip(range(SIZES), other_sizes(files, blob), strict=False)]
    theirs, ours = cv2.dnn.readNetFromCaffe(*files), netc.dnn.readNetFromCaffe(*files)
    times = list(zip(*(measure(net, blob, others, seconds) for net in (theirs, ours)), strict=True))
    for each in (blob, *others):
        outputs = forward(ours, each)[1]
        # OpenCV's PriorBox keeps the steps of the first size that it saw, so a fresh net has the last word.
        if not all(map(agree, outputs, forward(theirs, each)[1])) and not all(
            map(agree, outputs, forward(cv2.dnn.readNetFromCaffe(*files), each)[1])
        ):
            return None
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prototxts", nargs="+", type=Path, help="each with one caffemodel and an input.npy beside it")
    parser.add_argument("--threads", type=int, default=1, help="default: 1")
    parser.add_argument("--seconds", type=float, default=0.2, help="of runs at one size; default: 0.2")
    arguments = parser.parse_args()
    cv2.setNumThreads(arguments.threads)
    netc.dnn.setNumThreads(arguments.threads)
    print(f"Milliseconds of OpenCV {cv2.__version__} / netc.dnn = ratio\n")
    print(f"| net | {' | '.join(COLUMNS)} |\n|---|--:|--:|--:|")
    rows = []
    for prototxt in arguments.prototxts:
        rows.append(row := race(prototxt, arguments.seconds))
        cells = [f"{theirs:.3g} / {ours:.3g} = {theirs / ours:.2f}x" for theirs, ours in row or []]
        print(f"| {prototxt.resolve().parent.name} | {' | '.join(cells) or 'the results differ'} |", flush=True)
    ratios = [[row[i][0] / row[i][1] for row in rows if row and i < len(row)] for i in range(len(COLUMNS))]
    means = [f"{statistics.geometric_mean(each):.2f}x ({len(each)} nets)" for each in ratios if each]
    print(f"| geometric mean | {' | '.join(means)} |")
    return 0 if all(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
