"""One net, made ready for every engine in a folder of its own, and timed on each."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnx
import peers
from numpy.typing import NDArray

Array = NDArray[np.float32]

PROGRAMS = Path(__file__).resolve().parents[1] / "build/bin"
# Each is a share of an output's largest value.
TOLERANCE = 1e-3
FAST_TOLERANCE = 2e-2  # As in netrun --verify.
ROUNDING_PEER_TOLERANCE = 1  # Only refuses what is worse than zeros.


class Entrant(NamedTuple):
    engine: str
    mode: str  # One of a peer's, or netrun's precision.

    def tolerance(self) -> float:
        if self.mode == "fp32":
            return TOLERANCE
        return FAST_TOLERANCE if self.engine == "netrun" else ROUNDING_PEER_TOLERANCE


class Result(NamedTuple):
    ms: float  # The median.
    error: float  # The norm of the difference as a share of the reference's, in the worst output.


class NoResultError(Exception):
    """A program failed, or its result is wrong."""


def call(*command: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode < 0:
        raise NoResultError(f"it was ended by signal {-done.returncode}")
    if done.returncode != 0:
        lines = [line for line in done.stderr.splitlines() if any(map(str.isalpha, line))]
        raise NoResultError(lines[-1].strip() if lines else f"it exited with {done.returncode}")
    return done.stdout


def netc(*arguments: str | Path) -> str:
    return call(PROGRAMS / "netc", *arguments)


def outputs_before_selection(model: list[str | Path]) -> list[str]:
    """The options that end an SSD at its offsets and scores, since several peers cannot select boxes."""
    net = json.loads(netc("tojson", *model))
    selected = {
        layer["outputs"][0]: layer["inputs"][:2] for layer in net["layers"] if layer["type"] == "DetectionOutput"
    }
    names = [output["name"] for output in net["outputs"]]
    if selected.keys().isdisjoint(names):
        return []
    return [f"--output-blob={blob}" for name in names for blob in selected.get(name, [name])]


def stand_in(shape: list[int], picture: Path | None) -> Array:
    """Values about 0 with a deviation of 1: the picture or, for images, seeded noise with detail at every scale."""
    random = np.random.default_rng(0)
    if len(shape) != 4 or shape[1] > 3:
        return random.standard_normal(shape, np.float32)
    if picture:
        layers = [cv2.imdecode(np.fromfile(picture, np.uint8), cv2.IMREAD_COLOR)]
        if layers[0] is None:
            raise NoResultError(f"{picture} is not a picture")
    else:
        layers = [random.standard_normal((2**level, 2**level, 3)) for level in range(1, 8)]
    pixels = np.sum([cv2.resize(layer, (shape[3], shape[2])) for layer in layers], 0, np.float32)
    pixels = (pixels - pixels.mean()) / max(pixels.std(), 1e-6)
    return np.ascontiguousarray(np.broadcast_to(pixels.transpose(2, 0, 1)[: shape[1]], shape), np.float32)


class Contest:
    def __init__(self, folder: Path, model: list[str | Path]) -> None:
        """`model` is the files and options that netc reads it by."""
        self.folder = folder
        self.faults: dict[tuple[str, ...], NoResultError | None] = {}  # Of the conversions that have run.
        self.net = folder / "net.netc"
        netc("convert", *model, *outputs_before_selection(model), "-o", self.net)
        netc("toonnx", self.net, "-o", folder / "net.onnx")
        self.graph = onnx.load(folder / "net.onnx")
        declared = {port["name"]: port["shape"] for port in json.loads(netc("tojson", self.net, "--fused"))["inputs"]}
        self.input_shapes = {port.name: declared[port.name] for port in self.graph.graph.input}
        self.inputs = {name: folder / f"input{index}.npy" for index, name in enumerate(self.input_shapes)}

    def set_inputs(self, inputs: list[Array]) -> None:
        """Also fixes the ONNX file's sizes, which lets the peers optimise the most."""
        if [list(values.shape) for values in inputs] != list(self.input_shapes.values()):
            raise NoResultError(f"its inputs are {self.input_shapes}; give --input for each, or use --input-shape")
        for path, values in zip(self.inputs.values(), inputs, strict=True):
            np.save(path, values.astype(np.float32, order="C"))
        self.expected = self.run_netrun("--device=reference")[1]
        shapes = self.input_shapes | {name: values.shape for name, values in self.expected.items()}
        for port in (*self.graph.graph.input, *self.graph.graph.output):
            for axis, size in zip(port.type.tensor_type.shape.dim, shapes[port.name], strict=True):
                axis.dim_value = size
        onnx.save(self.graph, self.folder / "net.onnx")
        ports = {"inputs": self.inputs, "outputs": list(self.expected)}
        (self.folder / "ports.json").write_text(json.dumps(ports, default=str))

    def run_netrun(self, *options: str) -> tuple[float, dict[str, Array]]:
        inputs = [f"--input={name}={path}" for name, path in self.inputs.items()]
        command: list[str | Path] = [PROGRAMS / "netrun", self.net, *inputs, f"--output-dir={self.folder / 'out'}"]
        report: dict[str, Any] = json.loads(call(*command, "--json", *options))
        return report["latency_ms"]["median"], {output["name"]: np.load(output["file"]) for output in report["outputs"]}

    def time_netrun(self, precision: str, threads: int, seconds: float) -> tuple[float, list[Array]]:
        options = (f"--precision={precision}", f"--threads={threads}")
        untimed, timed = peers.run_counts(self.run_netrun(*options, "--warmup=1")[0] / 1000, seconds)
        ms, outputs = self.run_netrun(*options, f"--warmup={untimed}", f"--repeat={timed}")
        return ms, list(outputs.values())

    def run_once(self, script: str, *arguments: str) -> None:
        """If it failed, it fails again without running."""
        key = (script, *arguments)
        if key not in self.faults:
            try:
                call(sys.executable, Path(__file__).with_name(script), *arguments, folder=self.folder)
                self.faults[key] = None
            except NoResultError as fault:
                self.faults[key] = fault
        if known := self.faults[key]:
            raise known

    def time_peer(self, peer: str, mode: str, threads: int, seconds: float) -> tuple[float, list[Array]]:
        if peers.PEERS[peer].convert:
            self.run_once("peers.py", peer, "--convert")
        if mode == "int8":
            self.run_once("quantize.py", peer)
        options = (f"--mode={mode}", f"--threads={threads}", f"--seconds={seconds}")
        call(sys.executable, peers.__file__, peer, *options, folder=self.folder)
        with np.load(self.folder / "result.npz") as result:
            return float(result["ms"]), [result[f"arr_{index}"] for index in range(len(self.expected))]

    def time(self, entrant: Entrant, threads: int, seconds: float) -> Result:
        """One round, if the results are right."""
        engine, mode = entrant
        ms, outputs = (
            self.time_netrun(mode, threads, seconds)
            if engine == "netrun"
            else self.time_peer(engine, mode, threads, seconds)
        )
        errors = []
        for got, (name, expected) in zip(outputs, self.expected.items(), strict=True):
            if got.size != expected.size:
                raise NoResultError(f"its '{name}' has {got.size} values, not {expected.size}")
            difference = got.ravel().astype(np.float64) - expected.ravel()
            error, largest = (np.abs(values).max(initial=0) for values in (difference, expected))
            if not error <= entrant.tolerance() * largest:
                raise NoResultError(f"its '{name}' is off by {error:.2g}, and the largest value is {largest:.2g}")
            errors.append(float(np.linalg.norm(difference) / np.linalg.norm(expected)) if error else 0)
        return Result(ms, max(errors))
