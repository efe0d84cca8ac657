"""Times one cv2.dnn program, from a photo to the net's outputs, under `python` with OpenCV 4 and `python -m netc`."""

import argparse
import contextlib
import itertools
import pickle
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from dnn import Array, agree

import netc

Size = tuple[int, int]

NEW_SIZES = 16
LAUNCHERS = ([sys.executable], [sys.executable, "-m", "netc"])


class Job(NamedTuple):
    files: list[str]
    blob: Array
    new_sizes: list[Size]
    threads: int
    seconds: float


def run_program(job: Job) -> tuple[list[float], Sequence[Any]]:
    """The milliseconds at one size and, if there are any, at new ones; and the outputs at the first."""
    cv2.setNumThreads(job.threads)
    net = cv2.dnn.readNet(*job.files)
    names = net.getUnconnectedOutLayersNames()
    size = (job.blob.shape[3], job.blob.shape[2])
    # Twice the input's size, and such that its blob has about the input's values.
    least, scale = float(job.blob.min()), float(np.ptp(job.blob)) / 255
    photo = cv2.resize(((job.blob[0] - least) / scale).astype(np.uint8).transpose(1, 2, 0), None, fx=2, fy=2)

    def step(size: Size) -> Sequence[Any]:
        net.setInput(cv2.dnn.blobFromImage(photo, scale, size, (-least / scale,) * 3))
        return list(net.forward(names))

    def milliseconds(size: Size) -> float:
        start = time.perf_counter()
        step(size)
        return 1000 * (time.perf_counter() - start)

    outputs = [output.copy() for output in step(size)]
    runs = max(3, round(1000 * job.seconds / milliseconds(size)))
    times = [statistics.median(milliseconds(size) for _ in range(runs))]
    return times + ([statistics.mean(map(milliseconds, job.new_sizes))] if job.new_sizes else []), outputs


def sizes_near(files: list[str], shape: tuple[int, ...]) -> Iterator[Size]:
    """Those within 32 pixels that the net takes, in a seeded order."""
    net = netc.dnn.readNetFromCaffe(*files)
    steps = [step for step in itertools.product(range(-32, 33, 8), repeat=2) if any(step)]
    for down, across in random.Random(0).sample(steps, len(steps)):
        with contextlib.suppress(netc.Error, ValueError):  # numpy's, for a negative size.
            net.setInput(np.zeros((1, shape[1], shape[2] + down, shape[3] + across)))
            net.forward(net.getUnconnectedOutLayersNames())
            yield shape[3] + across, shape[2] + down


def race(job: Job, rounds: int) -> list[tuple[float, float]]:
    """OpenCV's and our milliseconds in each column, from the best of processes that take turns."""
    answers = [
        pickle.loads(subprocess.check_output([*launcher, __file__, "--program"], input=pickle.dumps(tuple(job))))
        for launcher in LAUNCHERS * rounds
    ]
    if not all(map(agree, answers[1][1], answers[0][1])):
        sys.exit(f"{job.files[0]}: the results differ")
    return list(zip(*(np.min([times for times, _ in answers[side::2]], axis=0) for side in (0, 1)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prototxts", nargs="+", type=Path, help="as for dnn.py")
    parser.add_argument("--threads", type=int, default=1, help="default: 1")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    parser.add_argument("--seconds", type=float, default=0.2, help="of runs at one size; default: 0.2")
    arguments = parser.parse_args()
    print(f"Milliseconds of OpenCV {cv2.__version__} / netc = ratio\n")
    print("| net | one size | a new size in each call |\n|---|--:|--:|")
    rows = []
    for prototxt in arguments.prototxts:
        files = [str(prototxt), *map(str, prototxt.parent.glob("*.caffemodel"))]
        blob = np.load(prototxt.with_name("input.npy"))
        sizes = list(itertools.islice(sizes_near(files, blob.shape), NEW_SIZES))
        rows.append(row := race(Job(files, blob, sizes, arguments.threads, arguments.seconds), arguments.rounds))
        cells = [f"{theirs:.3g} / {ours:.3g} = {theirs / ours:.2f}x" for theirs, ours in row]
        print(f"| {prototxt.resolve().parent.name} | {' | '.join(cells)} |", flush=True)
    ratios = [[row[i][0] / row[i][1] for row in rows if i < len(row)] for i in (0, 1)]
    means = [f"{statistics.geometric_mean(each):.2f}x ({len(each)} nets)" for each in ratios if each]
    print(f"| geometric mean | {' | '.join(means)} |")


if __name__ == "__main__":
    if sys.argv[1:] == ["--program"]:
        pickle.dump(run_program(Job(*pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
    else:
        main()
