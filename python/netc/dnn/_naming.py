"""The layers that OpenCV makes of a prototxt's, with the names that it gives them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._descriptions import Layer

# Any other layer without a bottom only declares inputs, and is not counted.
_CONSTANT_TYPES = ("DummyData", "Parameter")
_RENAMED_TYPES = {"Axpy": "Eltwise", "ConvolutionDepthwise": "Convolution"}


class Listed(NamedTuple):
    name: str
    type: str
    source: Layer
    bottoms: tuple[str, ...]
    """These two are the library's names for the blobs as they are at that point: "conv1@0" and so on."""
    tops: tuple[str, ...]
    has_weights: bool = False
    """Whether those under the source's name are its own."""
    has_rows: bool = False
    """Whether a blob of one axis is a row, and not a column."""


def list_inputs(inputs: tuple[str, ...]) -> Listed:
    return Listed("_input", "", Layer("_input", "", (), inputs, {}), (), ())


def list_layers(sources: Sequence[Layer], inputs: tuple[str, ...]) -> Iterator[Listed]:
    blobs = {*inputs, *(blob for source in sources for blob in source.outputs)}
    writes = Counter(inputs)

    def values(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(_value_name(blob, max(writes[blob] - 1, 0), blobs) for blob in names)

    yield list_inputs(inputs)
    names: Counter[str] = Counter()
    for source in sources:
        repeats = names[source.name]
        names[source.name] += 1
        if source.inputs or source.type in _CONSTANT_TYPES:
            bottoms = values(source.inputs)
            writes.update(source.outputs)
            name = f"{source.name}_{repeats}" if repeats else source.name
            kind = _RENAMED_TYPES.get(source.type, source.type)
            yield from _parts(Listed(name, kind, source, bottoms, values(source.outputs), not repeats))


def _parts(layer: Listed) -> Iterator[Listed]:
    source = layer.source
    if source.type == "Convolution" and source.outputs:  # One for each top, and named after that.
        for name, bottom, top in zip(source.outputs, layer.bottoms, layer.tops, strict=False):
            yield layer._replace(name=name, bottoms=(bottom,), tops=(top,))
        return
    # These are first steps that the library has no value for. They only keep the later layers' numbers.
    if source.type == "Axpy":
        yield Listed(f"{layer.name}/scale", "Scale", source, (), ())
    if source.type == "BatchNorm" and not source.parameters.get("batch_norm_param", {}).get("use_global_stats", True):
        yield Listed(f"{layer.name}/mvn", "MVN", source, (), ())
    yield layer


def _value_name(blob: str, rewrites: int, blobs: set[str]) -> str:
    digits = str(rewrites)
    while f"{blob}@{digits}" in blobs:  # The library would take that blob.
        digits = f"0{digits}"
    return f"{blob}@{digits}"
