"""Gives a whole process netc behind `import cv2` and `import caffe`. Neither is imported until the program does so."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from . import _replacements
from .dnn._reading import take_onnx


def install(*, onnx: bool = False) -> None:
    """Call it before the other imports. With `onnx`, cv2.dnn also runs ONNX nets in netc.

    The workers of `multiprocessing` get the same.
    """
    if onnx:
        take_onnx()
        _CHILDREN.onnx = True
    if any(isinstance(finder, _CaffeFinder) for finder in sys.meta_path):
        return
    sys.meta_path.insert(0, _CaffeFinder())
    if cv2 := sys.modules.get("cv2"):
        _extend(cv2)
    else:
        sys.meta_path.insert(0, _OpenCvFinder())
    _CHILDREN.inherit()


def _extend(cv2: ModuleType) -> None:
    """In place, so that it stays the module that it was in all else."""
    vars(cv2.dnn).update(_replacements.names_of_dnn())
    vars(cv2).update(_replacements.names_of_cv2(cv2, "cv2"))


class _OpenCvFinder:
    """Lets the other finders find OpenCV, and extends it once it is loaded."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name != "cv2":
            return None
        specs = (finder.find_spec(name, path) for finder in sys.meta_path[sys.meta_path.index(self) + 1 :])
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            spec.loader = _ExtendingLoader(spec.loader, self)  # type: ignore[assignment]
        return spec


class _ExtendingLoader:
    def __init__(self, loader: Any, finder: _OpenCvFinder) -> None:  # noqa: ANN401
        self._loader = loader
        self._finder = finder

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        return getattr(self._loader, name)

    def exec_module(self, cv2: ModuleType) -> None:
        sys.meta_path.remove(self._finder)  # The package imports its binary under the same name.
        self._loader.exec_module(cv2)
        _extend(sys.modules["cv2"])


class _CaffeFinder:
    """Makes `caffe` and its submodules other names for those of `netc.caffe`."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        ours = find_spec(f"netc.{name}") if name.partition(".")[0] == "caffe" else None
        return ours and ModuleSpec(name, self, origin=ours.origin)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"netc.{module.__name__}")


class _Children:
    """A worker that is not forked starts from a pickle, and then imports the program. This one installs netc first."""

    onnx = False

    def inherit(self) -> None:
        from multiprocessing import set_forkserver_preload, spawn

        prepare = spawn.get_preparation_data
        spawn.get_preparation_data = lambda name: prepare(name) | {"netc": self}
        set_forkserver_preload([])  # The server would import the program without that.

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(install, onnx=self.onnx), ()


_CHILDREN = _Children()
