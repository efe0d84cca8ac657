"""Times pycaffe's forward against Model.run, on one net and input."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import netc
from netc import caffe


def median_microseconds(calls: dict[str, Callable[[], object]], runs: int) -> dict[str, float]:
    """They take turns, ten runs at a time, so that a change in the machine's speed meets them all."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(runs // 10):
        for name, call in calls.items():
            for _ in range(10):
                start = time.perf_counter()
                call()
                times[name].append(time.perf_counter() - start)
    return {name: 1e6 * statistics.median(seconds) for name, seconds in times.items()}


def time_net(prototxt: Path, runs: int) -> None:
    (caffemodel,) = prototxt.parent.glob("*.caffemodel")
    model, net = netc.load(prototxt, caffemodel), caffe.Net(prototxt, caffemodel, caffe.TEST)
    name, shape, _ = model.inputs[0]
    values = np.random.default_rng(0).random(shape, np.float32)
    inputs = {name: values}

    def write_and_forward() -> None:
        net.blobs[name].data[...] = values
        net.forward()

    calls: dict[str, Callable[[], object]] = {
        "Model.run": lambda: model.run(inputs),
        "forward(name=x)": lambda: net.forward(None, None, None, **inputs),
        "forward()": lambda: net.forward(),
        "data[...] = x; forward()": write_and_forward,
    }
    times = median_microseconds(calls, runs)
    print(prototxt, shape)
    for call, microseconds in times.items():
        print(f"{microseconds:10.1f} us {microseconds - times['Model.run']:+7.1f}  {call}")


def main() -> None:
    demo = Path(__file__).resolve().parents[1] / "models/digits.prototxt"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prototxts", nargs="*", type=Path, help="each beside its caffemodel; default: the demo")
    parser.add_argument("--runs", type=int, default=5000, help="default: 5000")
    arguments = parser.parse_args()
    for prototxt in arguments.prototxts or [demo]:
        time_net(prototxt, arguments.runs)


if __name__ == "__main__":
    main()
