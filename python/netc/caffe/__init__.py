"""pycaffe's names, for inference and gradients."""

import time
from typing import NoReturn

from .._errors import UsageError
from . import io, proto
from ._blobs import Blob
from ._layers import Layer
from ._mode import set_device, set_mode_cpu, set_mode_gpu
from ._net import Net
from .classifier import Classifier
from .net_spec import NetSpec, layers, params, to_proto

__version__ = "1.0.0"  # Of the Caffe that it follows.

TRAIN = 0
TEST = 1


class Solver:
    def __init__(self, *arguments: object) -> None:
        get_solver()


def get_solver(*arguments: object) -> NoReturn:
    raise UsageError("netc does not train, so it has no solvers; a Net runs forward and backward")


SGDSolver = NesterovSolver = AdaGradSolver = RMSPropSolver = AdaDeltaSolver = AdamSolver = Solver


def set_random_seed(seed: int) -> None:
    """Changes nothing: fillers give the same values each time, and no layer is random."""


def init_log(*arguments: object) -> None:
    """Changes nothing: netc keeps no log."""


class Timer:
    ms = 0.0

    def start(self) -> None:
        self._start = time.perf_counter()

    def stop(self) -> None:
        self.ms = 1000 * (time.perf_counter() - self._start)


__all__ = [
    "TEST",
    "TRAIN",
    "AdaDeltaSolver",
    "AdaGradSolver",
    "AdamSolver",
    "Blob",
    "Classifier",
    "Layer",
    "NesterovSolver",
    "Net",
    "NetSpec",
    "RMSPropSolver",
    "SGDSolver",
    "Timer",
    "get_solver",
    "init_log",
    "io",
    "layers",
    "params",
    "proto",
    "set_device",
    "set_mode_cpu",
    "set_mode_gpu",
    "set_random_seed",
    "to_proto",
]
