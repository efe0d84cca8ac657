"""The resident memory of a process whose threads have called one fully convolutional net at changing sizes."""

import argparse
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

SMALLEST, LARGEST = (200, 300), (480, 640)


def load(path: Path) -> Callable[[np.ndarray], object]:
    """Imports only the engine that it measures."""
    if path.suffix == ".onnx":
        import onnxruntime

        session = onnxruntime.InferenceSession(path)
        return lambda image: session.run(None, {session.get_inputs()[0].name: image})
    import netc

    return netc.load(path).run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="for netc; or, from `netc toonnx --dynamic`, for ONNX Runtime")
    parser.add_argument("--threads", type=int, default=16, help="that call it; default: 16")
    parser.add_argument("--calls", type=int, default=1500, help="default: 1500")
    arguments = parser.parse_args()
    run = load(arguments.model)
    pixels = np.random.default_rng(0).random(3 * LARGEST[0] * LARGEST[1], np.float32)

    def call(seed: int) -> None:
        height, width = np.random.default_rng(seed).integers(SMALLEST, LARGEST)
        run(pixels[: 3 * height * width].reshape(1, 3, height, width))

    with ThreadPoolExecutor(arguments.threads) as pool:
        list(pool.map(call, range(arguments.calls)))
        status = Path("/proc/self/status").read_text().splitlines()
    print(next(int(line.split()[1]) for line in status if line.startswith("VmRSS")) >> 10, "MB resident while idle")


if __name__ == "__main__":
    main()
