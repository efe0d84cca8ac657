"""What was asked of a net, kept so that a blob which was not computed then can be computed when it is read."""

import threading
from collections.abc import Callable, Collection, Iterable

from .._arrays import Floats, Shape
from ._memory import Memory, Slot
from ._parts import Compiler, Part
from ._weights import Edition


class Run:
    """One forward pass of a part, with all that it takes to repeat it."""

    __slots__ = ("_values", "edition", "inputs", "outputs", "part", "stamp")

    def __init__(self, part: Part, inputs: list[Floats], edition: Edition, outputs: tuple[str, ...] = ()) -> None:
        self.part = part
        self.inputs = inputs
        self.edition = edition
        self.outputs = outputs
        self.stamp = 0
        self._values: dict[str, Floats] | None = None

    def values(
        self, compiler: Compiler, names: Collection[str], few: Iterable[str], all_: Callable[[], Iterable[str]]
    ) -> list[Floats]:
        """Each repeat loads the part anew. So the first takes a `few` outputs, and any later one `all_` of them."""
        if any(name not in (self._values or ()) for name in names):
            outputs = tuple(sorted({*names, *(few if self._values is None else all_())}))
            program = compiler.forward(self.part, [array.shape for array in self.inputs], self.edition, outputs)
            self._values = (self._values or {}) | dict(zip(outputs, program.session.run(self.inputs), strict=True))
        return [(self._values or {})[name] for name in names]


class Resizing:
    """One call of `reshape` on a part."""

    def __init__(self, part: Part, shapes: list[Shape]) -> None:
        self.part = part
        self.shapes = shapes
        self.stamp = 0
        self._results: dict[str, Shape] | None = None

    def shape_of(self, compiler: Compiler, name: str) -> Shape:
        if self._results is None:
            self._results = compiler.sketch(self.part, self.shapes).outputs
        if name not in self._results:  # Loading says why.
            model = compiler.load(self.part, self.shapes, compiler.weights.edition(), (name,))
            self._results[name] = tuple(model.outputs[0][1])
        return self._results[name]


class History:
    def __init__(self, compiler: Compiler) -> None:
        self.compiler = compiler
        self.lock = threading.RLock()  # In Caffe, the interpreter's makes each call atomic.
        self.events: list[Run | Resizing] = []
        self.clock = 0
        self._in_use: set[Memory] = set()

    def record(self, event: Run | Resizing) -> None:
        span, is_run = event.part.span, isinstance(event, Run)
        self.events = [
            old
            for old in self.events
            if old.part.span.start < span.start
            or old.part.span.stop > span.stop
            or (not is_run and isinstance(old, Run))
        ]
        self.events.append(event)
        self.clock = event.stamp = self.clock + 1

    def use(self, slot: Slot) -> Memory:
        """Brings the blob up to date, and has the next run do so at once."""
        memory = slot.memory
        if memory.stamp != self.clock:
            self._catch_up(memory)
        self._in_use.add(memory)
        return memory

    def expected(self, part: Part, certain: frozenset[Memory]) -> frozenset[Memory]:
        """The tops that a run should compute at once: also those of which there are views, or that were read lately."""
        if others := [memory for memory in self._in_use if memory in part.tops and memory not in certain]:
            self._in_use.difference_update(memory for memory in others if not memory.is_lent())
            return certain.union(memory for memory in others if memory.is_computed or memory.is_lent())
        return certain

    def _catch_up(self, memory: Memory) -> None:
        resizing = None
        for event in reversed(self.events):
            if event.stamp <= memory.stamp:
                break
            if memory not in event.part.tops:
                continue
            if isinstance(event, Run):
                self._deliver(event, memory)
                break
            resizing = resizing or event
        if resizing:
            for slot in resizing.part.tops[memory]:
                slot.shape = resizing.shape_of(self.compiler, slot.name)
                memory.make_room(slot.shape)
        memory.stamp = self.clock

    def _deliver(self, run: Run, memory: Memory) -> None:
        part = run.part
        slots = part.tops[memory]
        # With the run's own outputs, these are the ones that the next run will have.
        arrays = run.values(self.compiler, [slot.name for slot in slots], run.outputs, lambda: part.names_in(part.tops))
        for slot, array in zip(slots, arrays, strict=True):
            slot.shape = array.shape
            if part.writers.get(memory) is slot:
                memory.assign(array.shape, array)
        memory.is_computed = True
