"""The backward pass through the layers that the library runs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._arrays import Floats
from ._history import History, Run
from ._memory import Memory, Slot
from ._parts import Part
from ._topology import Node, Topology, entries_of, exits_of


@dataclass(eq=False)
class _Pass:
    """One backward pass through some layers of a run, with all that it takes to repeat it."""

    run: Run
    span: range
    seeds: dict[str, Floats]
    written: set[str]
    stamp: int
    repeats: dict[str, Floats] | None = None


class Gradients:
    """The library gives the gradients of a part's inputs. So a pass is cut wherever a blob's diff is wanted."""

    def __init__(
        self, history: History, topology: Topology, slots: dict[str, Slot], part_at: Callable[[range], Part]
    ) -> None:
        self._history = history
        self._topology = topology
        self._slots = slots
        self._part_at = part_at
        self._diffs = {blob: Memory() for blob in slots}
        self._passes: list[_Pass] = []
        self._clock = 0
        self._in_use: set[str] = set()

    def use(self, blob: str) -> Memory:
        """Brings the diff up to date, and has the next pass do so at once."""
        memory = self._diffs[blob]
        latest = next((each for each in reversed(self._passes) if blob in each.written), None)
        if latest and latest.stamp > memory.stamp:
            if blob not in (latest.repeats or ()):
                wanted = [blob] if latest.repeats is None else latest.written
                latest.repeats = self._propagate(latest, wanted, False)
            self._store(blob, (latest.repeats or {})[blob])
        self._in_use.add(blob)
        return memory

    def seed(self, blob: str) -> Floats | None:
        """A copy of the diff, unless it is all zeros."""
        memory, slot = self.use(blob), self._slots[blob]
        if not memory.values.any():
            return None
        self._history.use(slot)
        diff = memory.lend(slot.shape)
        return diff.copy() if diff.any() else None

    def backward(self, run: Run, span: range) -> None:
        nodes = self._nodes(span)
        seeds = {blob: seed for blob in exits_of(nodes) if (seed := self.seed(blob)) is not None}
        written = {bottom for node in nodes for bottom in node.bottoms}
        lent = {blob for blob in self._in_use & written if self._diffs[blob].is_lent()}
        expected = {blob for blob in self._in_use & written if self._diffs[blob].is_computed}
        latest = _Pass(run, span, seeds, written, self._clock + 1)
        results = self._propagate(latest, {*entries_of(nodes), *lent, *expected}, True)
        self._in_use -= written - lent
        self._clock += 1
        self._passes = [*(old for old in self._passes if not old.written <= written), latest]
        for blob, diff in results.items():
            self._store(blob, diff)

    def _store(self, blob: str, diff: Floats) -> None:
        memory = self._diffs[blob]
        memory.assign(diff.shape, diff)
        memory.stamp, memory.is_computed = self._clock, True

    def _nodes(self, span: range) -> list[Node]:
        """Without those whose tops are inputs."""
        nodes = self._topology.nodes[span.start : span.stop]
        return [node for node in nodes if node.bottoms or node.type == "Parameter"]

    def _cuts(self, span: range, wanted: Collection[str]) -> list[int]:
        """Before the first reader of each wanted blob, and for a branch, of the other branches too."""
        origins = self._topology.origins
        forks = {origins[blob] for blob in wanted if origins[blob] != blob}
        readers = {blob: position for position in reversed(span) for blob in self._topology.nodes[position].bottoms}
        entries = set(entries_of(self._nodes(span)))
        cuts = {
            position
            for blob, position in readers.items()
            if (origins[blob] in forks if origins[blob] != blob else blob in wanted and blob not in entries)
        }
        return sorted({span.start, *cuts, span.stop})

    def _propagate(self, pass_: _Pass, wanted: Collection[str], adds_weight_diffs: bool) -> dict[str, Floats]:
        origins = self._topology.origins
        spans = [range(*ends) for ends in pairwise(self._cuts(pass_.span, wanted))]
        flowing = dict(pass_.seeds)
        results: dict[str, Floats] = {}
        for span in reversed(spans):
            nodes = self._nodes(span)
            part = self._part_at(span)
            made = {slot.name for slots in part.tops.values() for slot in slots}
            seeds = [(origins[blob], flowing.pop(blob)) for blob in exits_of(nodes) if blob in flowing]
            diffs = self._through(pass_.run, part, _sums(seed for seed in seeds if seed[0] in made), adds_weight_diffs)
            diffs = _sums([*diffs.items(), *(seed for seed in seeds if seed[0] not in made)])
            for blob in entries_of(nodes):
                if origins[blob] in diffs:  # The first of its branches takes their sum.
                    flowing[blob] = diffs.pop(origins[blob])
                if blob in wanted:
                    results[blob] = flowing[blob] if blob in flowing else np.zeros_like(self._diffs[blob].values)
        return results

    def _through(self, run: Run, part: Part, seeds: dict[str, Floats], adds_weight_diffs: bool) -> dict[str, Floats]:
        """The gradients of the part's inputs."""
        if not seeds:
            return {}
        compiler = self._history.compiler
        inputs = self._inputs_of(part, run)
        seeded = tuple(sorted(seeds))
        session = compiler.backward(part, [array.shape for array in inputs], run.edition, seeded)
        _, diffs = session.run(inputs, [seeds[name] for name in seeded])
        if adds_weight_diffs:
            named = {
                param.cell: diffs[name]
                for layer_id in part.layer_ids
                for index, param in enumerate(compiler.weights.params[layer_id])
                if (name := f"{compiler.layer_names[layer_id]}.{index}") in diffs
            }
            for cell, diff in named.items():
                cell.diff.writable(diff.size)[: diff.size] += diff.reshape(-1)
        return {slot.name: diffs[slot.name] for slot in part.inputs if slot.name in diffs}

    def _inputs_of(self, part: Part, run: Run) -> list[Floats]:
        """As they were in the run, where later layers may have worked on them in place."""

        def count_values(stop: int) -> Counter[str]:
            nodes = self._topology.nodes[run.part.span.start : stop]
            tops = [top for node in nodes if node.layer_id in computed for top in node.tops]
            return Counter([*(slot.name for slot in run.part.inputs), *tops])

        def every_value() -> list[str]:
            return [f"{blob}@{n}" for blob, count in count_values(run.part.span.stop).items() for n in range(count)]

        computed = set(run.part.layer_ids)
        counts = count_values(part.span.start)
        values = {f"{slot.name}@0": array for slot, array in zip(run.part.inputs, run.inputs, strict=True)}
        names = [f"{slot.name}@{counts[slot.name] - 1}" for slot in part.inputs]
        inner = [name for name in names if name not in values]
        values.update(zip(inner, run.values(self._history.compiler, inner, (), every_value), strict=True))
        return [values[name] for name in names]


def _sums(terms: Iterable[tuple[str, Floats]]) -> dict[str, Floats]:
    sums: dict[str, Floats] = {}
    for name, term in terms:
        sums[name] = np.asarray(sums[name] + term) if name in sums else term
    return sums
