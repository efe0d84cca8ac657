"""The steps of a forward pass: parts that the library runs, and layers that run in Python."""

from collections.abc import Iterable

from ._blobs import Blob
from ._history import History, Resizing, Run
from ._layers import Layer
from ._memory import Memory, Slot
from ._mode import mode
from ._parts import Part, Program


class PartStep:
    def __init__(self, history: History, part: Part, wanted: Iterable[Memory]) -> None:
        self.part = part
        self._history = history
        # Work in place on an input cannot wait, since the program will write there next.
        overwritten = [slot.memory for slot in part.inputs if slot.memory in part.writers]
        self._certain = frozenset(memory for memory in (*wanted, *overwritten) if memory in part.tops)
        self.release()

    def release(self) -> None:
        """Leaves its program to the compiler's cache."""
        self._key: object = None
        self._program: Program | None = None
        self._outputs: tuple[str, ...] = ()
        self._places: list[tuple[Slot, Memory]] = []

    def reshape(self) -> None:
        for slot in self.part.inputs:
            self._history.use(slot)
        self._history.record(Resizing(self.part, [slot.shape for slot in self.part.inputs]))

    def forward(self) -> None:
        history, part = self._history, self.part
        inputs = [history.use(slot).frozen(slot.shape) for slot in part.inputs]
        shapes = tuple([slot.shape for slot in part.inputs])
        edition = history.compiler.weights.edition()
        memories = history.expected(part, self._certain)
        key = (memories, edition, mode.device, *map(len, shapes))
        if key != self._key:
            self.release()
            self._outputs = part.names_in(memories)
            self._program = history.compiler.forward(part, shapes, edition, self._outputs) if memories else None
            slots = sorted((slot for memory in memories for slot in part.tops[memory]), key=lambda slot: slot.name)
            # A view is computed only for its shape.
            self._places = [
                (slot, slot.memory if part.writers.get(slot.memory) is slot else Memory()) for slot in slots
            ]
            self._key = key
        results: list[list[int]] = []
        if self._program:
            counts = self._program.output_counts(shapes)
            buffers = [memory.writable(count) for (_, memory), count in zip(self._places, counts, strict=True)]
            results = self._program.session.run_into(inputs, buffers)
        history.record(Run(part, inputs, edition, self._outputs))
        for (slot, _), shape in zip(self._places, results, strict=True):
            slot.shape = tuple(shape)
            slot.memory.stamp = history.clock
            slot.memory.is_computed = True


class LayerStep:
    def __init__(self, layer: Layer, bottoms: list[Blob], tops: list[Blob]) -> None:
        self.layer = layer
        self.bottoms = bottoms
        self.tops = tops

    def release(self) -> None:
        pass

    def reshape(self) -> None:
        self.layer.reshape(self.bottoms, self.tops)

    def forward(self) -> None:
        self.reshape()
        self.layer.forward(self.bottoms, self.tops)
