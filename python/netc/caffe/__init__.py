"""pycaffe's names, for inference and gradients."""

from . import io as io, proto as proto
from ._caffe import *  # noqa: F403
from .classifier import Classifier as Classifier
from .net_spec import NetSpec as NetSpec, layers as layers, params as params, to_proto as to_proto

__version__ = "1.0.0"  # Of the Caffe that it follows.

TRAIN = 0
TEST = 1
