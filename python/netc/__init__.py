"""Runs and converts Caffe, Darknet and ONNX models. `netc.dnn` has OpenCV's names, and `netc.caffe` pycaffe's."""

from . import dnn
from ._builder import NetBuilder
from ._core import version as __version__
from ._custom import CustomLayer, LayerDefinition
from ._descriptions import Input, Layer, LayerTime, Output
from ._errors import DeviceError, Error, FileError, InputError, ModelError, UsageError
from ._install import install
from ._model import Model, load
from ._results import Detection, Gradients, ModelCost, OptimizedModel, OutputDeviation, WeightChange

__all__ = [
    "CustomLayer",
    "Detection",
    "DeviceError",
    "Error",
    "FileError",
    "Gradients",
    "Input",
    "InputError",
    "Layer",
    "LayerDefinition",
    "LayerTime",
    "Model",
    "ModelCost",
    "ModelError",
    "NetBuilder",
    "OptimizedModel",
    "Output",
    "OutputDeviation",
    "UsageError",
    "WeightChange",
    "__version__",
    "dnn",
    "install",
    "load",
]
