"""Runs what `netc toonnx --test-data FOLDER` wrote in another engine, and compares the results with netc's."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

Blobs = dict[str, np.ndarray]
# Takes the inputs and the names of the outputs, and gives those in order.
Engine = Callable[[Blobs, list[str]], list[np.ndarray]]


def open_onnxruntime(model: Path) -> Engine:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda inputs, outputs: session.run(outputs, inputs)


def open_openvino(model: Path) -> Engine:
    import openvino

    # It would otherwise compute in bf16 where the processor can.
    compiled = openvino.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return lambda inputs, _: list(compiled(inputs).to_tuple())


def open_opencv(model: Path) -> Engine:
    import cv2

    net = cv2.dnn.readNetFromONNX(str(model))

    def run(inputs: Blobs, outputs: list[str]) -> list[np.ndarray]:
        for name, values in inputs.items():
            net.setInput(values, name)
        return list(net.forward(outputs))

    return run


ENGINES = {"onnxruntime": open_onnxruntime, "openvino": open_openvino, "opencv": open_opencv}


def read_tensors(folder: Path, kind: str) -> Blobs:
    tensors = [onnx.load_tensor(file) for file in sorted(folder.glob(f"{kind}_*.pb"), key=lambda f: (len(f.name), f))]
    return {tensor.name: numpy_helper.to_array(tensor).copy() for tensor in tensors}


def compare(name: str, got: np.ndarray, expected: np.ndarray, tolerance: float) -> None:
    if got.shape != expected.shape:
        raise ValueError(f"{name}: the shape is {got.shape}, not {expected.shape}")
    # Caffe marks a pooling window without values by the lowest float.
    scale = np.abs(expected[np.abs(expected) < np.finfo(np.float32).max]).max(initial=0)
    close = np.isclose(got, expected, rtol=0, atol=tolerance * scale + 1e-6, equal_nan=True)
    if not close.all():
        at = tuple(int(i) for i in np.argwhere(~close)[0])
        raise ValueError(f"{name}: {(~close).sum()} values differ, first {got[at]} at {at} against {expected[at]}")


def check(folder: Path, engine: str, tolerance: float) -> None:
    model = folder / "model.onnx"
    onnx.checker.check_model(model, full_check=True)
    run = ENGINES[engine](model)
    sets = sorted(folder.glob("test_data_set_*"))
    if not sets:
        raise ValueError("it holds no test data")
    for data in sets:
        expected = read_tensors(data, "output")
        if not expected:
            raise ValueError(f"{data.name} holds no outputs")
        for name, got in zip(expected, run(read_tensors(data, "input"), list(expected)), strict=True):
            compare(f"{data.name}: {name}", np.asarray(got), expected[name], tolerance)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--engine", choices=ENGINES, default="onnxruntime")
    parser.add_argument("--tolerance", type=float, default=1e-4, help="a share of the largest expected magnitude")
    options = parser.parse_args()
    if not 0 <= options.tolerance < 1:
        parser.error("--tolerance takes a share from 0 to below 1")
    failed = 0
    for folder in options.folders:
        try:
            check(folder, options.engine, options.tolerance)
        except Exception as error:  # Each engine has exceptions of its own.
            failed += 1
            print(f"{folder}: {error}", flush=True)
    print(f"{len(options.folders) - failed} agree, {failed} do not")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
