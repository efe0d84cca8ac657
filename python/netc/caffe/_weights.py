"""A net's weights, and the program's changes to them."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import TypeAlias

import numpy as np

from .. import _core
from .._arrays import Floats, Shape
from .._errors import ModelError
from ._memory import Memory
from ._sketch import LayerSketch

# Sketches each layer as these files have it, with the values of some.
Sketcher: TypeAlias = Callable[[_core.Files, Sequence[int]], list[LayerSketch]]


@dataclass(eq=False)
class Edition:
    """The weights at one time. It never changes."""

    files: _core.Files
    blobs: dict[int, list[Floats]]
    """By layer, those that replace the files'."""


@dataclass(eq=False)
class _Cell:
    """One array of weights, which layers and nets may share."""

    values: Floats | None = None
    """Flat, and replaced whole. None until the files are read."""
    copy: Memory | None = None
    """What the program reads and writes."""
    diff: Memory = field(default_factory=Memory)
    is_shared_by_nets: bool = False

    def take_in_writes(self) -> None:
        if self.copy is None or self.values is None:
            return
        if not np.array_equal(self.copy.values.view(np.uint32), self.values.view(np.uint32)):
            self.values = self.copy.values.copy()
        if not self.copy.is_lent():
            self.copy = None


@dataclass(eq=False)
class Param:
    shape: Shape
    cell: _Cell


class Weights:
    """A write through an array cannot be seen as it happens, so each run compares the arrays that were handed out."""

    def __init__(self, files: _core.Files, has_caffemodel: bool) -> None:
        self.files = files
        self.params: dict[int, list[Param]] = {}
        self._has_caffemodel = has_caffemodel
        self._names: list[str] = []
        self._unfilled: set[int] = set()  # The layers that have only their fillers' values.
        self._replaced: set[int] = set()
        self._watched: dict[_Cell, Floats | None] = {}  # With the values that the edition has.
        self._edition: Edition | None = None
        self._is_read = False

    def declare(self, sketcher: Sketcher, own_layers: Iterable[int]) -> None:
        """The `own_layers` have made their params themselves."""
        self._sketcher = sketcher
        self._own_layers = sorted(own_layers)
        self._adopt(self.files)

    def add(self, layer_id: int, shape: Shape) -> Param:
        param = Param(shape, _Cell(np.zeros(prod(shape), np.float32)))
        self.params.setdefault(layer_id, []).append(param)
        return param

    def lend(self, param: Param) -> Floats:
        return self._copy_of(param).lend(param.shape)

    def reshape(self, param: Param, shape: Shape) -> None:
        if shape != param.shape:
            self._copy_of(param).make_room(shape)
            param.shape = shape
            self._mark_replaced({param.cell})

    def share(self, param: Param, owner: "Weights", theirs: Param) -> None:
        if prod(param.shape) != prod(theirs.shape):
            raise ModelError(f"a blob of {param.shape} cannot share one of {theirs.shape}; give its layer another name")
        owner._watched.setdefault(theirs.cell, owner._values_of(theirs))
        theirs.cell.is_shared_by_nets = True
        param.cell = theirs.cell
        self._watched[param.cell] = None

    def copy_from(self, path: str) -> None:
        files = _core.with_caffemodel(self.files, path)
        if self._has_caffemodel or self._is_read or any(cell.is_shared_by_nets for cell in self._watched):
            every_layer = range(len(self._names))
            self._write(self._sketcher(files, every_layer), every_layer)
        else:
            self._adopt(files)
        self._has_caffemodel = True

    def edition(self) -> Edition:
        if self._watched:
            self._take_in_writes()
        if self._edition is None:
            self._warn_of_unfilled()
            self._read(self._unfilled)
            blobs = {layer_id: self._arrays_of(layer_id) for layer_id in self._replaced | self._unfilled}
            self._edition = Edition(self.files, blobs)
        return self._edition

    def of_every_layer(self) -> list[list[Floats]]:
        self._take_in_writes()
        return [self._arrays_of(layer_id) for layer_id in range(len(self._names))]

    def _adopt(self, files: _core.Files) -> None:
        layers = self._sketcher(files, self._own_layers)
        self.files, self._edition = files, None
        self._names = [layer.own_name for layer in layers]
        self._unfilled = {layer_id for layer_id, layer in enumerate(layers) if not layer.has_weights}
        shared: dict[str, _Cell] = {}
        for layer_id, layer in enumerate(layers):
            params = self.params.setdefault(layer_id, [])
            if layer_id in self._own_layers or [param.shape for param in params] == layer.shapes:
                continue
            names = dict(enumerate(spec.get("name") for spec in layer.source.parameters.get("param", [])))
            params[:] = [
                Param(shape, shared.setdefault(name, _Cell()) if (name := names.get(index)) else _Cell())
                for index, shape in enumerate(layer.shapes)
            ]
        self._write(layers, self._own_layers)

    def _write(self, layers: list[LayerSketch], layer_ids: Iterable[int]) -> None:
        stored = {i: layers[i].values for i in layer_ids if layers[i].has_weights and layers[i].values}
        for layer_id, blobs in stored.items():
            shapes = [param.shape for param in self.params[layer_id]]
            if [blob.size for blob in blobs] != list(map(prod, shapes)):
                raise ModelError(
                    f"layer '{self._names[layer_id]}' has blobs of {shapes}, but the caffemodel has "
                    f"{[blob.shape for blob in blobs]}; use the prototxt that these weights were trained with"
                )
        for layer_id, blobs in stored.items():
            self._unfilled.discard(layer_id)
            self._replaced.add(layer_id)
            self._edition = None
            for param, blob in zip(self.params[layer_id], blobs, strict=True):
                self.lend(param)[...] = blob.reshape(param.shape)

    def _read(self, layer_ids: Iterable[int]) -> None:
        unread = sorted(i for i in layer_ids if any(param.cell.values is None for param in self.params[i]))
        if not unread:
            return
        self._is_read = True
        layers = self._sketcher(self.files, unread)
        for layer_id in unread:
            for param, blob in zip(self.params[layer_id], layers[layer_id].values, strict=True):
                if param.cell.values is None:
                    param.cell.values = blob.reshape(-1)

    def _values_of(self, param: Param) -> Floats:
        if param.cell.values is None:
            self._read(self.params)
        assert param.cell.values is not None
        return param.cell.values

    def _arrays_of(self, layer_id: int) -> list[Floats]:
        return [self._values_of(param)[: prod(param.shape)].reshape(param.shape) for param in self.params[layer_id]]

    def _copy_of(self, param: Param) -> Memory:
        values = self._values_of(param)
        self._watched.setdefault(param.cell, values)
        param.cell.copy = param.cell.copy or Memory(values.copy())
        return param.cell.copy

    def _take_in_writes(self) -> None:
        for cell in self._watched:
            cell.take_in_writes()
        if changed := {cell for cell, seen in self._watched.items() if cell.values is not seen}:
            self._mark_replaced(changed)
        self._watched = {cell: cell.values for cell in self._watched if cell.copy or cell.is_shared_by_nets}

    def _mark_replaced(self, cells: set[_Cell]) -> None:
        self._replaced.update(i for i, params in self.params.items() if any(param.cell in cells for param in params))
        self._edition = None

    def _warn_of_unfilled(self) -> None:
        if self._has_caffemodel and (layer_ids := sorted(self._unfilled - self._replaced)):
            names = ", ".join(self._names[layer_id] for layer_id in layer_ids)
            message = f"the caffemodel has no weights for {names}; as in Caffe, they have their fillers' values"
            warnings.warn(message, stacklevel=1)
