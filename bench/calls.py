"""Times what Python adds to a run, against netrun's loop in C++, and blobFromImage against OpenCV's."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import netc

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 5
MEAN = (104.0, 117.0, 123.0)


def microseconds(call: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def print_best(timers: dict[str, Callable[[], float]]) -> None:
    """They take turns, and the best round counts."""
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(ROUNDS)]
    for name in timers:
        print(f"{min(times[name] for times in rounds):10.1f} us  {name}")


def time_runs(prototxt: Path, netrun: Path, runs: int) -> None:
    (caffemodel,) = prototxt.parent.glob("*.caffemodel")
    blob = np.load(blob_file := prototxt.with_name("input.npy"))
    model = netc.load(prototxt, caffemodel, threads=1)
    net = netc.dnn.readNetFromCaffe(prototxt, caffemodel)
    net.setInput(blob)
    names = net.getUnconnectedOutLayersNames()

    def time_netrun() -> float:
        options = [
            f"--input={model.inputs[0].name}={blob_file}",
            "--threads=1",
            f"--warmup={runs}",
            f"--repeat={runs}",
            "--json",
            "-q",
        ]
        report = json.loads(subprocess.check_output([str(netrun), str(prototxt), str(caffemodel), *options]))
        return 1000 * float(report["latency_ms"]["median"])

    calls: dict[str, Callable[[], object]] = {
        "Model.run": partial(model.run, {model.inputs[0].name: blob}),
        "Net.forward": partial(net.forward, names),
        "Net.setInput and forward": lambda: (net.setInput(blob), net.forward(names)),  # type: ignore[func-returns-value]
    }
    print(prototxt)
    print_best({"netrun": time_netrun} | {name: partial(microseconds, call, runs) for name, call in calls.items()})


def time_blobs() -> None:
    for width, height, side, dtype in [
        (40, 40, 24, "uint8"),
        (300, 300, 300, "uint8"),
        (640, 480, 300, "uint8"),
        (1920, 1080, 224, "uint8"),
        (640, 480, 300, "float32"),
    ]:
        image = np.random.default_rng(0).integers(0, 256, (height, width, 3)).astype(dtype)
        print(f"blobFromImage from {width}x{height} {dtype} to {side}x{side}")
        print_best(
            {
                module.__name__: partial(
                    microseconds, partial(module.blobFromImage, image, 0.5, (side, side), MEAN), 100
                )
                for module in (cv2.dnn, netc.dnn)
            }
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prototxts", nargs="*", type=Path, help="as for dnn.py; default: the demo")
    parser.add_argument("--netrun", type=Path, default=ROOT / "build/bin/netrun")
    parser.add_argument("--runs", type=int, default=500, help="in each round; default: 500")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    netc.dnn.setNumThreads(1)
    for prototxt in arguments.prototxts or [ROOT / "models/digits.prototxt"]:
        time_runs(prototxt, arguments.netrun, arguments.runs)
    time_blobs()


if __name__ == "__main__":
    main()
