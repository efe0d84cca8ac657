"""Times netc.dnn against OpenCV 4's dnn on Darknet's nets, and checks that the two agree."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from dnn import Array, forward

import netc

TOLERANCE = 1e-2  # Of each output's largest value. OpenCV's epsilon for BatchNorm is a tenth of Darknet's.
LEAST_SCORE = 0.21  # OpenCV zeroes the scores up to 0.2, so rounding decides for those near that.


def write_random_weights(cfg: Path, path: Path) -> None:
    """For a net whose weights are all in convolutions. Few boxes get a high objectness, as in a trained net."""
    model = netc.load(cfg, random_weights=True)
    blobs = model.blobs()
    layers = {layer.name: layer for layer in model.layers}
    for head in model.layers:
        if head.type in ("yolo", "region"):
            source = layers[head.inputs[0]]
            blobs[source.inputs[0] if source.type == "activation" else source.name][-1][
                4 :: 5 + head.parameters["classes"]
            ] -= 4
    with path.open("wb") as file:
        np.array([0, 2, 0, 0, 0], np.int32).tofile(file)
        for layer in model.layers:
            if layer.name.startswith("conv_"):
                matrix, *rest = blobs[layer.name]
                if not rest:
                    mean, variance, scale, bias = blobs[layer.name.replace("conv", "bn")]
                    rest = [bias, scale, mean, variance]
                for blob in (*rest, matrix):
                    blob.tofile(file)


def agree(ours: Array, theirs: Array) -> bool:
    if ours.shape != theirs.shape:
        return False
    if ours.ndim == 2 and ours.shape[0] > 1:
        ours, theirs = (np.hstack([rows[:, :5], rows[:, 5:].clip(LEAST_SCORE)]) for rows in (ours, theirs))
    return bool(np.abs(ours - theirs).max() <= TOLERANCE * np.abs(theirs).max())


def race(cfg: Path, weights: Path, picture: Array, seconds: float, rounds: int) -> tuple[float, ...] | None:
    """OpenCV's and our median milliseconds in the best of the rounds, or None if the results differ."""
    height, width = netc.load(cfg, weights).inputs[0].shape[2:]
    blob = netc.dnn.blobFromImage(picture, 1 / 255, (width, height), swapRB=True)
    nets = [module.readNetFromDarknet(str(cfg), str(weights)) for module in (cv2.dnn, netc.dnn)]
    theirs, ours = (forward(net, blob)[1] for net in nets)
    if len(ours) != len(theirs) or not all(map(agree, ours, theirs)):
        return None
    runs = [max(3, round(1000 * seconds / forward(net, blob)[0])) for net in nets]
    medians = [
        [statistics.median(forward(net, blob)[0] for _ in range(count)) for net, count in zip(nets, runs, strict=True)]
        for _ in range(rounds)
    ]
    return tuple(np.min(medians, axis=0).tolist())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cfgs", nargs="+", type=Path, help="one without .weights of its name gets random ones")
    parser.add_argument("--picture", type=Path, help="default: noise")
    parser.add_argument("--threads", type=int, default=1, help="default: 1")
    parser.add_argument("--rounds", type=int, default=2, help="default: 2")
    parser.add_argument("--seconds", type=float, default=0.3, help="of runs in a round, for each engine; default: 0.3")
    arguments = parser.parse_args()
    cv2.setNumThreads(arguments.threads)
    netc.dnn.setNumThreads(arguments.threads)
    noise = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    picture = cv2.imread(str(arguments.picture)) if arguments.picture else noise
    print(f"| net | OpenCV {cv2.__version__}, ms | netc.dnn, ms | ratio |\n|---|--:|--:|--:|")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        for cfg in arguments.cfgs:
            weights = cfg.with_suffix(".weights")
            if not weights.exists():
                write_random_weights(cfg, weights := Path(folder) / "random.weights")
            times = race(cfg, weights, picture, arguments.seconds, arguments.rounds)
            if times:
                ratios.append(times[0] / times[1])
            cells = f"{times[0]:.4g} | {times[1]:.4g} | {ratios[-1]:.2f}x" if times else "| | the results differ"
            print(f"| {cfg.stem} | {cells} |", flush=True)
    if ratios:
        print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f}x |")
    return 0 if len(ratios) == len(arguments.cfgs) else 1


if __name__ == "__main__":
    sys.exit(main())
