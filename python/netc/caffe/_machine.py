"""Runs any range of a net's layers on its blobs, as Caffe's C++ class does."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from typing import Any, TypeAlias

from .. import _core
from .._arrays import Floats, Shape
from .._errors import UsageError
from ._blobs import Blob, BlobVec, NetBlob
from ._gradients import Gradients
from ._history import History, Run
from ._layers import Layer, Phase, is_input, python_layer
from ._memory import Memory, Slot
from ._parts import Compiler, Part, input_shapes
from ._sketch import NO_SIZE, LayerSketch, sketch
from ._steps import LayerStep, PartStep
from ._topology import Node, Topology
from ._weights import Weights

_Step: TypeAlias = PartStep | LayerStep
_Route: TypeAlias = tuple[range, tuple[str, ...]]  # Some layers, and the blobs that are certain to be read.

_MOST_ROUTES = 64
# Repeating one of these would advance its state, so each is a part of its own whose tops are always computed.
_RECURRENT_TYPES = ("LSTM", "RNN")


class Machine:
    def __init__(self, files: _core.Files, has_caffemodel: bool, options: dict[str, Any]) -> None:
        whole = sketch(files, options)
        self._options = options
        self._forces_backward = whole.forces_backward
        self.topology = topology = Topology(whole)
        self.weights = Weights(files, has_caffemodel)
        self.history = History(Compiler(options, [layer.source.name for layer in whole.layers], self.weights))

        owners = topology.memory_owners()
        memories = {owner: Memory() for owner in owners.values()}
        slots = {name: Slot(name, whole.inputs.get(name, NO_SIZE), memories[owner]) for name, owner in owners.items()}
        self.slots = {blob: slots[origin] for blob, origin in topology.origins.items()}
        self._part_at = lru_cache(_MOST_ROUTES)(partial(_part_at, topology.nodes, self.slots))
        self._gradients = Gradients(self.history, topology, self.slots, self._part_at)
        self.blobs: dict[str, Blob] = {
            blob: NetBlob(blob, slot, self.history, self._gradients) for blob, slot in self.slots.items()
        }

        self._layer_steps: dict[int, LayerStep] = {}
        self.layers = [self._make_layer(position, node) for position, node in enumerate(topology.nodes)]
        self._routes: dict[_Route, list[_Step]] = {}
        self._latest_steps: list[_Step] = []
        self._set_up()

    def reshape(self) -> None:
        with self.history.lock:
            for step in self._steps((range(len(self.layers)), ())):
                step.reshape()

    def forward(self, span: range, wanted: tuple[str, ...] = ()) -> dict[str, Floats]:
        """Gives views of the `wanted` blobs."""
        with self.history.lock:
            steps = self._steps((span, wanted))
            if steps is not self._latest_steps:
                for step in self._latest_steps:
                    step.release()
                self._latest_steps = steps
            for step in steps:
                step.forward()
            views = {}
            for name in wanted:
                slot = self.slots[name]
                views[name] = self.history.use(slot).lend(slot.shape)
            return views

    def backward(self, span: range) -> None:
        with self.history.lock:
            for stretch in reversed(list(self._stretches(span))):
                if stretch.start in self._layer_steps:
                    self._backward_in_python(stretch.start)
                    continue
                for run, part_span in reversed(list(self._runs_through(stretch))):
                    self._gradients.backward(run, part_span)

    def save(self, path: str) -> None:
        with self.history.lock:
            _core.save_caffemodel(self.weights.files, self._options, self.weights.of_every_layer(), path)

    def _make_layer(self, position: int, node: Node) -> Layer:
        layer = python_layer(node)
        if layer is None:
            layer = Layer()
        else:
            bottoms, tops = ([self.blobs[name] for name in names] for names in (node.bottoms, node.tops))
            self._layer_steps[position] = LayerStep(layer, bottoms, tops)
        layer.type = node.type
        layer.phase = Phase[node.parameters.get("phase", self._options["phase"]).upper()]
        layer.blobs = BlobVec(self.weights, -1 if node.layer_id is None else node.layer_id)
        return layer

    def _set_up(self) -> None:
        nodes = self.topology.nodes
        constants = [position for position, node in enumerate(nodes) if node.type == "DummyData" and is_input(node)]
        for position in constants:
            self._fill_once(Part(range(position, position + 1), [nodes[position]], self.slots))
        sized: list[tuple[Part, list[Shape]]] = []
        for step in self._steps((range(len(nodes)), ())):
            if isinstance(step, LayerStep):
                step.layer.setup(step.bottoms, step.tops)
            step.reshape()
            if isinstance(step, PartStep):
                sized.append((step.part, [slot.shape for slot in step.part.inputs]))
        own_layers = [layer_id for at in self._layer_steps if (layer_id := nodes[at].layer_id) is not None]
        self.weights.declare(partial(_sketch_layers, self._options, sized), own_layers)
        for layer in self.layers:
            layer.blobs.refresh()
        for blob, weight in self.topology.loss_weights.items():
            # Most losses are one number, also where the net has no size yet.
            is_number = any(node.type.endswith("Loss") and node.tops[:1] == [blob] for node in nodes)
            self._gradients.use(blob).assign(() if is_number else self.blobs[blob].shape, weight)

    def _fill_once(self, part: Part) -> None:
        names = part.names_in(part.tops)
        model, _ = _core.load(_core.caffe_part(self.weights.files, part.layer_ids), self._options | {"outputs": names})
        session = _core.Session(model, _core.SessionOptions("cpu", 1, "fp32", False))
        for name, values in zip(names, session.run([]), strict=True):
            self.blobs[name].reshape(*values.shape)
            self.blobs[name].data[...] = values

    def _stretches(self, span: range) -> Iterator[range]:
        def stands_alone(position: int) -> int | None:
            is_recurrent = self.topology.nodes[position].type in _RECURRENT_TYPES
            return position if is_recurrent or position in self._layer_steps else None

        return (_as_range(positions) for _, positions in groupby(span, stands_alone))

    def _steps(self, route: _Route) -> list[_Step]:
        steps = self._routes.get(route)
        if steps is None:
            if len(self._routes) == _MOST_ROUTES:
                del self._routes[next(iter(self._routes))]
            steps = self._routes[route] = self._plan(*route)
        return steps

    def _plan(self, span: range, wanted: tuple[str, ...]) -> list[_Step]:
        if unknown := [blob for blob in wanted if blob not in self.slots]:
            raise UsageError(f"the net has no blob {unknown[0]!r}; net.blobs has their names")
        read_later = {self.slots[blob].memory for blob in wanted}
        steps: list[_Step] = []
        for stretch in reversed(list(self._stretches(span))):
            nodes = self.topology.nodes[stretch.start : stretch.stop]
            if stretch.start in self._layer_steps:
                steps.append(self._layer_steps[stretch.start])
            elif (part := self._part_at(stretch)).tops:
                steps.append(
                    PartStep(self.history, part, part.tops if nodes[0].type in _RECURRENT_TYPES else read_later)
                )
            read_later.update(self.slots[bottom].memory for node in nodes for bottom in node.bottoms)
        return steps[::-1]

    def _runs_through(self, stretch: range) -> Iterator[tuple[Run, range]]:
        """The layers by the latest run that went through them. Any that never ran start from the present blobs."""
        runs = [event for event in reversed(self.history.events) if isinstance(event, Run)]
        for run, positions in groupby(stretch, lambda at: next((run for run in runs if at in run.part.span), None)):
            span = _as_range(positions)
            if run is None:
                part = self._part_at(span)
                inputs = [self.history.use(slot).frozen(slot.shape) for slot in part.inputs]
                yield Run(part, inputs, self.weights.edition()), span
            else:
                yield run, span

    def _backward_in_python(self, position: int) -> None:
        node, step = self.topology.nodes[position], self._layer_steps[position]
        learnt: set[str] = set()
        for earlier, layer in zip(self.topology.nodes[:position], self.layers, strict=False):
            if layer.blobs or not learnt.isdisjoint(earlier.bottoms):
                learnt.update(earlier.tops)
        stated = node.parameters.get("propagate_down") or [True] * len(node.bottoms)
        flags = [self._forces_backward or (name in learnt and flag) for name, flag in zip(node.bottoms, stated)]  # noqa: B905
        if any(self._gradients.seed(top) is not None for top in node.tops) and (any(flags) or step.layer.blobs):
            step.layer.backward(step.tops, flags, step.bottoms)
        else:
            for bottom in node.bottoms:
                self._gradients.use(bottom).values.fill(0)


def _as_range(positions: Iterable[int]) -> range:
    listed = list(positions)
    return range(listed[0], listed[-1] + 1)


def _part_at(nodes: list[Node], slots: dict[str, Slot], span: range) -> Part:
    return Part(span, [node for node in nodes[span.start : span.stop] if not is_input(node)], slots)


def _sketch_layers(
    options: dict[str, Any], sized: list[tuple[Part, list[Shape]]], files: _core.Files, valued: Sequence[int]
) -> list[LayerSketch]:
    """Each at the sizes with which the net was set up."""
    in_parts = {layer_id for part, _ in sized for layer_id in part.layer_ids}
    layers = sketch(files, options, None, [layer_id for layer_id in valued if layer_id not in in_parts]).layers
    for part, shapes in sized:
        own = options | {"input_shapes": input_shapes(part, shapes), "outputs": part.names_in(part.tops)}
        found = sketch(files, own, part.layer_ids, sorted({*valued} & {*part.layer_ids})).layers
        for layer_id in part.layer_ids:
            layers[layer_id] = found[layer_id]
    return layers
