"""Converts a net for one peer, or times it there. compare.py starts this, so that each engine has its own process."""

import argparse
import importlib.metadata
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike, NDArray

Arrays = dict[str, NDArray[np.float32]]
Run = Callable[[], Sequence[ArrayLike]]  # From the inputs in Caffe's order to the outputs in Caffe's order.

# Each function works in the folder that holds net.onnx, and imports only its own engine. PEERS lists its modes.


def onnxruntime(inputs: Arrays, outputs: list[str], threads: int, mode: str) -> Run:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession("int8.onnx" if mode == "int8" else "net.onnx", options, ["CPUExecutionProvider"])
    return lambda: list(session.run(outputs, inputs))


def import_openvino() -> ModuleType:
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]  # Importing that would send usage data.
    return importlib.import_module("openvino")


def openvino(inputs: Arrays, outputs: list[str], threads: int, mode: str) -> Run:
    settings = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads}
    if mode == "fp32":  # Its default is 16 bits, where the processor has them.
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    file = "int8.xml" if mode == "int8" else "net.onnx"
    request = import_openvino().Core().compile_model(file, "CPU", settings).create_infer_request()
    for name, values in inputs.items():
        request.get_tensor(name).data[...] = values
    tensors = [request.get_tensor(name) for name in outputs]

    def run() -> list[ArrayLike]:
        request.infer(share_outputs=True)
        return [tensor.data for tensor in tensors]

    return run


def opencv(inputs: Arrays, outputs: list[str], threads: int, mode: str) -> Run:
    import cv2

    cv2.setNumThreads(threads)
    net = cv2.dnn.readNetFromONNX("net.onnx")

    def run() -> list[ArrayLike]:
        for name, values in inputs.items():
            net.setInput(values, name)
        return list(net.forward(outputs))

    return run


def convert_for_ncnn() -> None:
    program = importlib.metadata.distribution("pnnx").locate_file("pnnx/pnnx")
    if subprocess.call([str(program), "net.onnx", "fp16=0"]) != 0:
        sys.exit("its converter, pnnx, failed")


def ncnn(inputs: Arrays, outputs: list[str], threads: int, mode: str) -> Run:
    import ncnn

    net = ncnn.Net()
    net.opt.num_threads = threads
    if mode != "default":
        for option in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_packed", "bf16_storage"):
            setattr(net.opt, f"use_{option}", option.startswith(mode))
    if net.load_param("net.ncnn.param") != 0 or net.load_model("net.ncnn.bin") != 0:
        raise RuntimeError("it cannot load what its converter wrote")
    if any(values.shape[:1] != (1,) for values in inputs.values()):
        raise RuntimeError("it takes one item at a time")
    items = [ncnn.Mat(values[0]).clone() for values in inputs.values()]

    def run() -> list[ArrayLike]:
        extractor = net.create_extractor()
        for index, item in enumerate(items):
            extractor.input(f"in{index}", item)
        return [extractor.extract(f"out{index}")[1] for index in range(len(outputs))]

    return run


def convert_for_mnn() -> None:
    import _tools  # The mnnconvert command wraps this in code that installs a package and sends usage data.

    _tools.mnnconvert(["mnnconvert", "-f", "ONNX", "--modelFile", "net.onnx", "--MNNModel", "net.mnn"])


def mnn(inputs: Arrays, outputs: list[str], threads: int, mode: str) -> Run:
    import MNN

    def on_host(values: NDArray[np.float32]) -> object:
        return MNN.Tensor(values.shape, MNN.Halide_Type_Float, values, MNN.Tensor_DimensionType_Caffe)

    interpreter = MNN.Interpreter("int8.mnn" if mode == "int8" else "net.mnn")
    precision = {"fp32": "high", "bf16": "Low_BF16"}.get(mode, "low")
    session = interpreter.createSession({"numThread": threads, "precision": precision})
    feeds = [(interpreter.getSessionInput(session, name), on_host(values)) for name, values in inputs.items()]
    tensors = [interpreter.getSessionOutput(session, name) for name in outputs]
    copies = [(tensor, on_host(np.zeros(tensor.getShape(), np.float32))) for tensor in tensors]
    results = [copy.getNumpyData() for _, copy in copies]  # type: ignore[attr-defined]

    def run() -> list[ArrayLike]:
        for tensor, values in feeds:
            tensor.copyFrom(values)
        interpreter.runSession(session)
        for tensor, copy in copies:
            tensor.copyToHostTensor(copy)
        return results

    return run


@dataclass
class Peer:
    title: str
    package: str
    load: Callable[[Arrays, list[str], int, str], Run]
    modes: tuple[str, ...]  # Besides "fp32" and "int8", they name the settings that may give 16 bits.
    convert: Callable[[], None] | None = None


PEERS = {
    "onnxruntime": Peer("ONNX Runtime", "onnxruntime", onnxruntime, ("fp32", "int8")),
    "openvino": Peer("OpenVINO", "openvino", openvino, ("fp32", "default", "int8")),
    "opencv": Peer("OpenCV", "opencv-python-headless", opencv, ("fp32",)),
    "ncnn": Peer("ncnn", "ncnn", ncnn, ("fp32", "default", "bf16"), convert_for_ncnn),
    "mnn": Peer("MNN", "MNN", mnn, ("fp32", "low", "bf16", "int8"), convert_for_mnn),
}


def read_ports() -> tuple[Arrays, list[str]]:
    """The inputs, and the outputs' names."""
    ports = json.loads(Path("ports.json").read_bytes())
    return {name: np.load(file) for name, file in ports["inputs"].items()}, ports["outputs"]


def run_counts(one_run_seconds: float, seconds: float) -> tuple[int, int]:
    """The untimed and the timed runs that any engine gets."""
    timed = max(3, round(seconds / max(one_run_seconds, 1e-6)))
    return timed // 4 + 1, timed


def seconds_of(run: Run) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("--convert", action="store_true")
    parser.add_argument("--mode")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seconds", type=float)
    arguments = parser.parse_args()
    peer = PEERS[arguments.peer]
    if arguments.convert:
        return peer.convert() if peer.convert else None
    run = peer.load(*read_ports(), arguments.threads, arguments.mode)
    run()
    untimed, timed = run_counts(seconds_of(run), arguments.seconds)
    times = [seconds_of(run) for _ in range(untimed + timed)][untimed:]
    np.savez("result.npz", *map(np.array, run()), ms=1000 * statistics.median(times))


if __name__ == "__main__":
    main()
