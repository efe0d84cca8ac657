"""A net's layers and blobs as Caffe lists them: with a layer for the inputs, and a Split wherever a value forks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from .._errors import ModelError
from ._sketch import Sketch

_Top: TypeAlias = tuple[int, int]  # A node's position, and the top's among its own.


@dataclass(eq=False)
class Node:
    name: str
    type: str
    bottoms: list[str]
    tops: list[str]
    layer_id: int | None = None
    """None if the prototxt does not have it."""
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def is_view(self) -> bool:
        """Whether its tops share its bottom's memory."""
        moves_nothing = self.type in ("Concat", "Slice") and len(self.bottoms) == len(self.tops) == 1
        return moves_nothing or self.type in ("Split", "Flatten", "Reshape")

    @property
    def stated_loss_weights(self) -> list[float]:
        return list(self.parameters.get("loss_weight", []))


class Topology:
    def __init__(self, sketch: Sketch) -> None:
        self.origins: dict[str, str] = {}
        """For each blob in order, its name in the prototxt. That differs for the tops of the added Splits."""
        self.loss_weights: dict[str, float] = {}
        self.nodes = list(self._with_splits(_listed_nodes(sketch)))
        self.inputs = [top for node in self.nodes if node.type == "Input" for top in node.tops]
        self.outputs = sorted(exits_of(self.nodes))

    def memory_owners(self) -> dict[str, str]:
        """For each blob of the prototxt, the one whose memory it has."""
        last_writers = {top: node for node in self.nodes for top in node.tops}
        written: set[str] = set()
        owners: dict[str, str] = {}
        for node in self.nodes:
            source = self.origins[node.bottoms[0]] if node.bottoms else ""
            # Caffe refuses a blob that is overwritten after a view was made. Here that view keeps the earlier value.
            shares = node.is_view and source in written
            for top in node.tops if node.layer_id is not None or not node.bottoms else ():
                owners.setdefault(top, owners[source] if shares else top)
                if last_writers[top] is node:
                    written.add(top)
        return owners

    def _with_splits(self, nodes: list[Node]) -> Iterator[Node]:
        latest: dict[str, _Top] = {}
        sources: list[list[_Top]] = []
        for position, node in enumerate(nodes):
            if unknown := [bottom for bottom in node.bottoms if bottom not in latest]:
                raise ModelError(
                    f"layer '{node.name}' reads the blob '{unknown[0]}', which no earlier layer of this phase makes; "
                    "correct the name, or declare it as an input"
                )
            sources.append([latest[bottom] for bottom in node.bottoms])
            latest |= {top: (position, index) for index, top in enumerate(node.tops)}
        readers = Counter(top for tops in sources for top in tops)

        unread: dict[_Top, Iterator[str]] = {}
        for position, node in enumerate(nodes):
            bottoms = zip(node.bottoms, sources[position], strict=True)
            yield replace(node, bottoms=[next(unread[top]) if top in unread else name for name, top in bottoms])
            self.origins |= {top: top for top in node.tops}
            weights = node.stated_loss_weights or [1.0] * node.type.endswith("Loss")
            for index, top in enumerate(node.tops):
                weight = weights[index] if index < len(weights) else 0
                is_read_as_loss = bool(weight and node.stated_loss_weights)
                count = readers[position, index] + is_read_as_loss
                name = f"{top}_{node.name}_{index}_split"
                branches = [f"{name}_{branch}" for branch in range(count)] if count > 1 else []
                if weight:
                    self.loss_weights[branches[0] if branches and is_read_as_loss else top] = weight
                if branches:
                    self.origins |= dict.fromkeys(branches, top)
                    unread[position, index] = iter(branches[is_read_as_loss:])
                    yield Node(name, "Split", [top], branches)


def entries_of(nodes: Sequence[Node]) -> list[str]:
    """The blobs that these nodes read before any of them writes them."""
    made: set[str] = set()
    entries: list[str] = []
    for node in nodes:
        entries += [bottom for bottom in node.bottoms if bottom not in made]
        made.update(node.bottoms, node.tops)
    return entries


def exits_of(nodes: Sequence[Node]) -> list[str]:
    """The blobs whose last values these nodes make, and do not read."""
    unread: dict[str, None] = {}
    for node in nodes:
        for bottom in node.bottoms:
            unread.pop(bottom, None)
        unread |= dict.fromkeys(node.tops)
    return list(unread)


def _listed_nodes(sketch: Sketch) -> list[Node]:
    nodes = [
        Node(name, source.type, list(source.inputs), list(source.outputs), layer_id, source.parameters)
        for layer_id, (source, name, *_) in enumerate(sketch.layers)
    ]
    declared = {top for node in nodes if not node.bottoms for top in node.tops}
    inputs = [name for name in sketch.inputs if name not in declared]
    return [Node("input", "Input", [], inputs), *nodes] if inputs else nodes
