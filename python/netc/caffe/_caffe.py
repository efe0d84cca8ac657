"""The names of pycaffe's extension module, which programs also reach as `caffe._caffe`."""

import sys
import time
from typing import NoReturn

from .._core import caffe_layer_types as layer_type_list
from .._errors import UsageError
from ._blobs import Blob, BlobVec
from ._layers import Layer
from ._mode import set_device, set_mode_cpu, set_mode_gpu
from .pycaffe import Net


def get_solver(*arguments: object, **keywords: object) -> NoReturn:
    raise UsageError("netc does not train, so it has no solvers; a Net runs forward and backward")


class Solver:
    __init__ = get_solver


SGDSolver = NesterovSolver = AdaGradSolver = RMSPropSolver = AdaDeltaSolver = AdamSolver = Solver


def set_random_seed(seed: int) -> None:
    """Changes nothing: fillers give the same values each time, and no layer is random."""


def init_log(*arguments: object) -> None:
    """Changes nothing: netc keeps no log."""


set_logging_disabled = init_log  # FlowNet's.


def log(message: str) -> None:
    print(message, file=sys.stderr)


class Timer:
    ms = 0.0

    def start(self) -> None:
        self._start = time.perf_counter()

    def stop(self) -> None:
        self.ms = 1000 * (time.perf_counter() - self._start)


__all__ = [
    "AdaDeltaSolver",
    "AdaGradSolver",
    "AdamSolver",
    "Blob",
    "BlobVec",
    "Layer",
    "NesterovSolver",
    "Net",
    "RMSPropSolver",
    "SGDSolver",
    "Timer",
    "get_solver",
    "init_log",
    "layer_type_list",
    "log",
    "set_device",
    "set_logging_disabled",
    "set_mode_cpu",
    "set_mode_gpu",
    "set_random_seed",
]
