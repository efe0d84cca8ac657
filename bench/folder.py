#!/usr/bin/env python3
"""Times netrun on a folder of pictures against a Python loop of OpenCV's decoding and each other engine.

Needs opencv-python, onnxruntime and openvino, and a classifier that takes BGR pictures.
netrun's time is that of its whole process. The loops' times leave out importing, loading and a first run.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import openvino
from numpy.typing import NDArray

PROGRAMS = Path(__file__).resolve().parent.parent / "build" / "bin"
MEAN = (103.53, 116.28, 123.675)
THREADS = len(os.sched_getaffinity(0))

Engine = Callable[[NDArray[np.float32]], NDArray[np.float32]]


def open_engine(name: str, model: Path, shape: list[int]) -> Engine:
    if name == "openvino":
        settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": THREADS}
        core = openvino.Core()
        net = core.read_model(model)
        net.reshape(shape)  # It is slower with a free batch axis.
        request = core.compile_model(net, "CPU", settings).create_infer_request()
        return lambda blob: request.infer(blob, share_inputs=True, share_outputs=True)[0]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(model, options)
    name_of_input = session.get_inputs()[0].name
    return lambda blob: session.run(None, {name_of_input: blob})[0]


def time_loop(engine: Engine, pictures: list[Path], size: tuple[int, int]) -> tuple[float, list[int]]:
    def best_class(picture: Path) -> int:
        blob = cv2.dnn.blobFromImage(np.asarray(cv2.imread(str(picture))), 1, size, MEAN)
        return int(engine(np.asarray(blob, np.float32)).argmax())

    best_class(pictures[0])
    start = time.perf_counter()
    classes = [best_class(picture) for picture in pictures]
    return time.perf_counter() - start, classes


def time_netrun(model: Path, folder: Path, pictures: list[Path]) -> tuple[float, list[int]]:
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.jsonl")
        options = ["-q", f"--mean={','.join(map(str, MEAN))}", "--scale=1", f"--results={results}"]
        start = time.perf_counter()
        subprocess.run([PROGRAMS / "netrun", model, folder, *options], check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        lines = [json.loads(line) for line in results.read_text().splitlines()]
    best = {line["file"]: next(iter(line["outputs"].values()))["top"][0]["index"] for line in lines}
    return seconds, [best[picture.name] for picture in pictures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("netc", type=Path)
    parser.add_argument("onnx", type=Path, help="the same net")
    parser.add_argument("folder", type=Path, help="of .jpg files")
    parser.add_argument(
        "--engines", nargs="+", choices=["openvino", "onnxruntime"], default=["openvino", "onnxruntime"]
    )
    arguments = parser.parse_args()
    pictures = sorted(arguments.folder.glob("*.jpg"))
    info = json.loads(subprocess.check_output([PROGRAMS / "netc", "info", arguments.netc, "--json"]))
    shape = [1, *info["inputs"][0]["shape"][1:]]

    own_seconds, own_classes = time_netrun(arguments.netc, arguments.folder, pictures)
    print(f"netrun: {len(pictures) / own_seconds:.1f} pictures a second")
    for name in arguments.engines:
        seconds, classes = time_loop(open_engine(name, arguments.onnx, shape), pictures, (shape[3], shape[2]))
        agreed = np.count_nonzero(np.equal(classes, own_classes))
        print(
            f"{name}: {len(pictures) / seconds:.1f} a second; netrun is {seconds / own_seconds:.2f}x as fast; "
            f"the best class is the same for {agreed} of {len(pictures)}"
        )


if __name__ == "__main__":
    main()
