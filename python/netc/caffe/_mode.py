"""Where nets run. As in Caffe, a change applies to those that exist already."""

import operator
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from .. import _core
from .._errors import DeviceError

_Session = TypeVar("_Session")


@dataclass
class _Mode:
    device: str = "cpu"
    gpu: int = 0


mode = _Mode()


def set_mode_cpu() -> None:
    mode.device = "cpu"


def set_mode_gpu() -> None:
    """Takes a GPU through OpenCL. Without one, nets run on the CPU and warn of that."""
    mode.device = f"gpu:{mode.gpu}"


def set_device(device_id: int) -> None:
    mode.gpu = max(operator.index(device_id), 0)
    if mode.device != "cpu":
        set_mode_gpu()


def open_session(device: str, make: Callable[[_core.SessionOptions], _Session]) -> _Session:
    if device != "cpu":
        try:
            return make(_core.SessionOptions(device, 0, "fp32", False))
        except DeviceError as error:
            warnings.warn(f"the net runs on the CPU: {error}", stacklevel=1)
    return make(_core.SessionOptions("cpu", 0, "fp32", False))
