"""pycaffe's way to write a prototxt in Python."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from . import proto

_Message: TypeAlias = Any


class Function:
    """A layer. Its settings are its own fields, or those of its type's block."""

    def __init__(self, type_name: str, inputs: tuple["Top", ...], settings: dict[str, Any]) -> None:
        if strangers := [type(top).__name__ for top in inputs if not isinstance(top, Top)]:
            raise TypeError(f"a {type_name} layer's inputs are other layers' tops, not {strangers[0]}")
        self.type_name = type_name
        self.inputs = inputs
        self.in_place = settings.pop("in_place", False)
        self.tops = tuple(Top(self, index) for index in range(settings.pop("ntop", 1)))
        self.params = settings


class Top:
    def __init__(self, fn: Function, n: int) -> None:
        self.fn = fn
        self.n = n

    def to_proto(self) -> _Message:
        return to_proto(self)


class NetSpec:
    """Its attributes name the tops that are assigned to them."""

    tops: dict[str, Top | Function]

    def __init__(self) -> None:
        vars(self)["tops"] = {}

    def __setitem__(self, name: str, top: Top | Function) -> None:
        self.tops[name] = top

    def __getitem__(self, name: str) -> Top | Function:
        return self.tops[name]

    __setattr__ = __setitem__

    def __getattr__(self, name: str) -> Top | Function:
        if name not in vars(self).get("tops", ()):
            raise AttributeError(f"the net has no top {name!r}")
        return self.tops[name]

    def keys(self) -> list[str]:
        return list(self.tops)

    def to_proto(self) -> _Message:
        return _write(list(self.tops.values()), {top: name for name, top in self.tops.items()})


def to_proto(*tops: Top) -> _Message:
    """A NetParameter with the layers that these need."""
    return _write(list(tops), {})


def _write(wanted: list[Top | Function], names: dict[Top | Function, str]) -> _Message:
    net = proto.caffe_pb2.NetParameter()
    blocks = {field.message_type.name: field.name for field in net.layer.add().DESCRIPTOR.fields if field.message_type}
    del net.layer[:]
    written: dict[Function, _Message] = {}
    counts: Counter[str] = Counter()

    def name_of(item: Top | Function, kind: str) -> str:
        if item not in names:
            counts[kind] += 1
            names[item] = f"{kind}{counts[kind]}"
        return names[item]

    pending = [item.fn if isinstance(item, Top) else item for item in reversed(wanted)]
    while pending:
        fn = pending.pop()
        if earlier := [top.fn for top in fn.inputs if top.fn not in written]:
            pending += [fn, earlier[0]]
        elif fn not in written:
            kind = fn.type_name
            bottoms = [written[top.fn].top[top.n] for top in fn.inputs]
            tops = bottoms if fn.in_place else [name_of(top, kind) for top in fn.tops]
            name = name_of(fn.tops[0] if fn.tops else fn, kind)
            layer = written[fn] = net.layer.add(name=name, type=kind, bottom=bottoms, top=tops)
            block = getattr(layer, blocks.get(f"{kind}Parameter", ""), None)
            for key, value in fn.params.items():
                _assign(block if hasattr(block, key) and not key.endswith("param") else layer, key, value)
    return net


def _assign(message: _Message, name: str, value: object) -> None:
    field = getattr(message, name)
    is_repeated = hasattr(field, "extend")
    for item in value if is_repeated and isinstance(value, list | tuple) else [value]:
        if isinstance(item, dict):
            inner = field.add() if is_repeated else field
            for key, setting in item.items():
                _assign(inner, key, setting)
        elif is_repeated:
            field.append(item)
        else:
            setattr(message, name, item)


def _add_layer(type_name: str, *inputs: Top, **settings: object) -> Function | Top | tuple[Top, ...]:
    fn = Function(type_name, inputs, settings)
    return fn.tops[0] if len(fn.tops) == 1 else fn.tops or fn


class _Namespace:
    def __init__(self, find: Callable[[str], object]) -> None:
        self._find = find

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        if name.startswith("_"):
            raise AttributeError(name)
        return self._find(name)


layers = _Namespace(lambda name: partial(_add_layer, name))
"""`layers.Convolution(bottom, kernel_size=3)` adds a layer, and gives its top."""
params = _Namespace(lambda name: getattr(proto.caffe_pb2, f"{name}Parameter"))
"""`params.Pooling.MAX` is that value."""
