"""Runs of neighbouring layers, each of which the library loads as a net of its own."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from math import prod
from typing import Any, TypeVar

from .. import _core
from .._arrays import Shape
from .._errors import ModelError
from ._memory import Memory, Slot
from ._mode import mode, open_session
from ._remedies import reword
from ._sketch import NO_SIZE, Sketch, sketch
from ._topology import Node
from ._weights import Edition, Weights

_Compiled = TypeVar("_Compiled")


class Part:
    def __init__(self, span: range, nodes: Sequence[Node], slots: dict[str, Slot]) -> None:
        """It stands for the nodes at the positions of `span`, of which it computes `nodes`."""
        self.span = span
        self.layer_ids = tuple(node.layer_id for node in nodes if node.layer_id is not None)
        self.inputs: list[Slot] = []
        self.tops: dict[Memory, list[Slot]] = {}
        self.writers: dict[Memory, Slot] = {}
        """The last top to change each memory. One that is only viewed has none."""
        known: set[Slot] = set()
        for node in nodes:
            if node.layer_id is None:
                continue
            bottoms = [slots[name] for name in node.bottoms]
            self.inputs += [slot for slot in dict.fromkeys(bottoms) if slot not in known]
            known.update(bottoms)
            for slot in (slots[name] for name in node.tops):
                known.add(slot)
                if slot not in self.tops.setdefault(slot.memory, []):
                    self.tops[slot.memory].append(slot)
                if not (node.is_view and bottoms and slot.memory is bottoms[0].memory):
                    self.writers[slot.memory] = slot

    def names_in(self, memories: Iterable[Memory]) -> tuple[str, ...]:
        return tuple(sorted(slot.name for memory in memories for slot in self.tops[memory]))


class Program:
    """A part, loaded for some outputs."""

    def __init__(self, model: _core.Model, device: str, state: _core.RecurrentState) -> None:
        self.session = session = open_session(device, partial(_core.Session, model))
        session.share_state(state)
        self.output_counts: Callable[[tuple[Shape, ...]], list[int]]
        self.output_counts = lru_cache(64)(lambda shapes: [prod(shape) for shape in session.prepare(shapes)])


class Compiler:
    def __init__(self, options: dict[str, Any], layer_names: list[str], weights: Weights) -> None:
        self.weights = weights
        self._options = options
        self.layer_names = layer_names
        self._state = _core.RecurrentState()
        self._programs: dict[int, _core.ProgramCache] = {}  # By the size of their weights, so that small ones may stay.
        self._edition: Edition | None = None

    def sketch(self, part: Part, shapes: Sequence[Shape]) -> Sketch:
        options = self._options | {"input_shapes": input_shapes(part, shapes), "outputs": part.names_in(part.tops)}
        return sketch(self.weights.files, options, part.layer_ids)

    def forward(self, part: Part, shapes: Sequence[Shape], edition: Edition, outputs: tuple[str, ...]) -> Program:
        device = mode.device
        key = (outputs, *map(len, shapes))
        return self._get(
            part, edition, key, lambda: Program(self.load(part, shapes, edition, outputs), device, self._state)
        )

    def backward(
        self, part: Part, shapes: Sequence[Shape], edition: Edition, seeded: tuple[str, ...]
    ) -> _core.BackwardSession:
        def make() -> _core.BackwardSession:
            model = self.load(part, shapes, edition, seeded)
            return open_session(
                mode.device, partial(_core.BackwardSession, model, _core.BackwardOptions(seeded, shapes))
            )

        return self._get(part, edition, ("backward", seeded, *shapes), make)

    def load(self, part: Part, shapes: Sequence[Shape], edition: Edition, outputs: tuple[str, ...]) -> _core.Model:
        blobs = {self.layer_names[i]: edition.blobs[i] for i in part.layer_ids if i in edition.blobs}
        options = self._options | {"input_shapes": input_shapes(part, shapes), "outputs": outputs, "blobs": blobs}
        try:
            model, notes = _core.load(_core.caffe_part(edition.files, part.layer_ids), options)
        except ModelError as error:
            if error.option == "crop" and not self._options["crop"]:
                remedy = 'it takes the corner, as in BVLC Caffe; for HED and early FCN, give Net crop="aligned"'
                warnings.warn(f"{error._without_remedy}; {remedy}", stacklevel=1)
                self._options = self._options | {"crop": "corner"}
                return self.load(part, shapes, edition, outputs)
            reword(error, options)
            raise
        for note in notes:
            warnings.warn(note, stacklevel=1)
        return model

    def _get(self, part: Part, edition: Edition, key: object, make: Callable[[], _Compiled]) -> _Compiled:
        if edition is not self._edition:
            self._edition = edition
            for programs in self._programs.values():
                programs.clear()
        size = sum(4 * prod(param.shape) for i in part.layer_ids for param in self.weights.params[i])
        programs = self._programs.setdefault(size.bit_length() // 2, _core.ProgramCache(size))
        program: _Compiled = programs.get(repr((part.layer_ids, mode.device, key)), make)
        return program


def input_shapes(part: Part, shapes: Sequence[Shape]) -> dict[str, Shape]:
    """An empty batch can be run, but not declared."""
    return {
        slot.name: shape if shape == NO_SIZE else tuple(max(size, 1) for size in shape)
        for slot, shape in zip(part.inputs, shapes, strict=True)
    }
