"""Writes a net's int8 file for one peer, with that peer's own tool. contest.py starts this in the net's folder."""

import argparse
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from peers import Arrays, import_openvino, read_ports

SAMPLES = 4


def calibration_samples(inputs: Arrays) -> list[Arrays]:
    """The inputs mirrored, and then shifted. They have the ranges of the timed ones, without being those."""
    return [
        {name: np.roll(x[..., ::-1], step * x.shape[-1] // SAMPLES, -1) for name, x in inputs.items()}
        for step in range(SAMPLES)
    ]


def onnxruntime(samples: list[Arrays]) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnx
    from onnxruntime.quantization import QuantType, quantize_static

    rest = iter(samples)
    reader = SimpleNamespace(get_next=lambda: next(rest, None))
    # Eight bits would round most probabilities to 0, and save no time.
    softmaxes = [node.name for node in onnx.load("net.onnx").graph.node if node.op_type == "Softmax"]
    # Unsigned values and signed weights are what x86 multiplies fastest.
    quantize_static(
        "net.onnx", "int8.onnx", reader, per_channel=True, activation_type=QuantType.QUInt8, nodes_to_exclude=softmaxes
    )


def openvino(samples: list[Arrays]) -> None:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # With it, NNCF would send usage data.
    ov = import_openvino()
    import nncf

    model = nncf.quantize(ov.Core().read_model("net.onnx"), nncf.Dataset(samples), subset_size=len(samples))
    ov.save_model(model, "int8.xml", compress_to_fp16=False)


def mnn(samples: list[Arrays]) -> None:
    import _tools

    inputs = [{"name": name, "shape": values.shape} for name, values in samples[0].items()]
    for index, sample in enumerate(samples):
        folder = Path("calibration", f"input_{index}")
        folder.mkdir(parents=True)
        (folder / "input.json").write_text(json.dumps({"inputs": inputs}))
        for name, values in sample.items():
            if "/" in name:
                raise SystemExit(f"its calibration would take the input '{name}' for a path")
            values.tofile(folder / f"{name}.txt", "\n")
    settings = {"path": "calibration/", "input_type": "sequence", "inputs": inputs, "used_sample_num": len(samples)}
    Path("calibration.json").write_text(json.dumps(settings))
    _tools.mnnquant(["mnnquant", "net.mnn", "int8.mnn", "calibration.json"])


QUANTIZERS = {quantize.__name__: quantize for quantize in (onnxruntime, openvino, mnn)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=QUANTIZERS)
    QUANTIZERS[parser.parse_args().peer](calibration_samples(read_ports()[0]))
