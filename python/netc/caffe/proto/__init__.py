"""Holds `caffe_pb2`, which is imported when it is first used, since only it needs the protobuf package."""

import importlib
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if name != "caffe_pb2":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(".caffe_pb2", __name__)
