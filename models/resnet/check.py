#!/usr/bin/env python3
"""Compares netrun, on the files of write.py, with timm's own networks. Needs timm, and so PyTorch."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image
from write import BLOCKS, Array, timm_name

HERE = Path(__file__).resolve().parent
TOLERANCE = 1e-4  # Of the largest score.


def run_timm(model: torch.nn.Module, x: torch.Tensor) -> tuple[Array, float]:
    """Returns the scores, and the share of the convolutions' multiply-adds whose input is zero."""
    work, zeros = [], []

    def count(module: torch.nn.Conv2d, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        work.append(output.numel() * module.weight[0].numel())
        zeros.append(float((inputs[0] == 0).float().mean()))

    hooks = [module.register_forward_hook(count) for module in model.modules() if isinstance(module, torch.nn.Conv2d)]
    with torch.no_grad():
        scores = model(x).numpy()
    for hook in hooks:
        hook.remove()
    return scores, float(np.average(zeros, weights=work))


def run_netrun(netrun: Path, prototxt: Path, x: Array) -> Array:
    with tempfile.TemporaryDirectory() as scratch:
        np.save(Path(scratch, "input.npy"), x)
        files = [prototxt, prototxt.with_suffix(".caffemodel"), Path(scratch, "input.npy")]
        subprocess.check_output([netrun, *files, "--output-blob=fc", f"--output-dir={scratch}"])
        return np.asarray(np.load(Path(scratch, "fc.npy")))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, nargs="+")
    parser.add_argument("--models", type=Path, default=HERE, help="the folder that write.py wrote to")
    parser.add_argument("--netrun", type=Path, default=HERE.parents[1] / "build/bin/netrun")
    arguments = parser.parse_args()
    labels = (arguments.models / "labels.txt").read_text().splitlines()
    errors = []
    for name in BLOCKS:
        model = timm.create_model(timm_name(name), pretrained=True).eval()
        config = timm.data.resolve_model_data_config(model)
        for picture in arguments.pictures:
            x = timm.data.create_transform(**config)(Image.open(picture).convert("RGB"))[None]
            expected, zeros = run_timm(model, x)
            centred_bgr = (x.numpy() * 255 * np.reshape(config["std"], (3, 1, 1)))[:, ::-1].astype(np.float32)
            scores = run_netrun(arguments.netrun, arguments.models / f"{name}.prototxt", centred_bgr)
            errors.append(np.abs(scores - expected).max() / np.abs(expected).max())
            print(f"{name}  {picture.name}: {labels[scores.argmax()]}, error {errors[-1]:.1e}, zeros {zeros:.0%}")
    return 0 if all(error <= TOLERANCE for error in errors) else 1


if __name__ == "__main__":
    raise SystemExit(main())
