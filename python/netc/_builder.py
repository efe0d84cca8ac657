"""Making a net in code."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Shape, as_floats
from ._errors import UsageError
from ._model import Model, Precision, as_names

Sizes: TypeAlias = int | Sequence[int]
Init: TypeAlias = Literal["xavier", "msra"] | float | ArrayLike
Choice = TypeVar("Choice")


class NetBuilder:
    """Each call adds a layer, and gives the name of its blob. docs/builder.md describes them.

    Sizes are one for all spatial axes, or one for each. Weights are "xavier", "msra", one number for all, or an array.
    """

    def __init__(self, name: str = "", *, order: Literal["NCHW", "NHWC"] = "NCHW", seed: int = 0) -> None:
        self._net = _core.NetBuilder(name, _choose(_core.ChannelOrder.__members__, order), seed)

    def input(self, name: str, shape: Sequence[int]) -> str:
        return self._net.input(name, _sizes(shape))

    def shape(self, x: str) -> Shape:
        return tuple(self._net.shape(x))

    def convolution(
        self,
        x: str,
        outputs: int,
        kernel: Sizes,
        *,
        stride: Sizes = 1,
        pad: Sizes = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        transposed: bool = False,
        weights: Init = "xavier",
        bias: Init = 0,
        name: str = "",
    ) -> str:
        window = _sizes(kernel), _sizes(stride), _sizes(pad), _sizes(dilation)
        layer = _core.Convolution(outputs, *window, groups, transposed, _init(weights), _init(bias))
        return self._net.convolution(x, layer, name)

    def fully_connected(self, x: str, outputs: int, *, weights: Init = "xavier", bias: Init = 0, name: str = "") -> str:
        return self._net.fully_connected(x, _core.FullyConnected(outputs, _init(weights), _init(bias)), name)

    def max_pool(
        self, x: str, kernel: Sizes = (), *, stride: Sizes = 1, pad: Sizes = 0, round_up: bool = True, name: str = ""
    ) -> str:
        """Without a kernel, the pools take the whole image."""
        return self._net.max_pool(x, _pooling(kernel, stride, pad, round_up), name)

    def max_pool_with_indices(
        self, x: str, kernel: Sizes = (), *, stride: Sizes = 1, pad: Sizes = 0, round_up: bool = True, name: str = ""
    ) -> tuple[str, str]:
        return self._net.max_pool_with_indices(x, _pooling(kernel, stride, pad, round_up), name)

    def average_pool(
        self, x: str, kernel: Sizes = (), *, stride: Sizes = 1, pad: Sizes = 0, round_up: bool = True, name: str = ""
    ) -> str:
        return self._net.average_pool(x, _pooling(kernel, stride, pad, round_up), name)

    def lrn(
        self, x: str, size: int = 5, *, alpha: float = 1e-4, beta: float = 0.75, k: float = 1, name: str = ""
    ) -> str:
        return self._net.lrn(x, _core.Lrn(size, alpha, beta, k), name)

    def batch_norm(
        self,
        x: str,
        *,
        statistics: tuple[Init, Init] | None = (0, 1),
        epsilon: float = 1e-5,
        scale: Init = 1,
        shift: Init = 0,
        name: str = "",
    ) -> str:
        """`statistics` are the stored mean and variance. With None, it uses those of each run's batch."""
        stored = None if statistics is None else _core.StoredStatistics(*map(_init, statistics))
        return self._net.batch_norm(x, stored, _normalization(epsilon, scale, shift), name)

    def group_norm(
        self, x: str, groups: int, *, epsilon: float = 1e-5, scale: Init = 1, shift: Init = 0, name: str = ""
    ) -> str:
        return self._net.group_norm(x, groups, _normalization(epsilon, scale, shift), name)

    def instance_norm(self, x: str, *, epsilon: float = 1e-5, scale: Init = 1, shift: Init = 0, name: str = "") -> str:
        return self._net.instance_norm(x, _normalization(epsilon, scale, shift), name)

    def relu(self, x: str, negative_slope: float = 0, *, name: str = "") -> str:
        return self._net.relu(x, negative_slope, name)

    def prelu(self, x: str, slopes: Init = 0.25, *, name: str = "") -> str:
        return self._net.prelu(x, _init(slopes), name)

    def dropout(self, x: str, ratio: float = 0.5, *, name: str = "") -> str:
        return self._net.dropout(x, ratio, name)

    def softmax(self, x: str, axis: int | None = None, *, name: str = "") -> str:
        return self._net.softmax(x, axis, name)

    def concat(self, parts: Sequence[str], axis: int | None = None, *, name: str = "") -> str:
        return self._net.concat(as_names(parts), axis, name)

    def sum(self, terms: Sequence[str], *, name: str = "") -> str:
        return self._net.sum(as_names(terms), name)

    def transpose(self, x: str, order: Sequence[int], *, name: str = "") -> str:
        return self._net.transpose(x, _sizes(order), name)

    def pad(
        self,
        x: str,
        before: Sizes,
        after: Sizes,
        *,
        mode: Literal["constant", "reflect", "edge"] = "constant",
        value: float = 0,
        name: str = "",
    ) -> str:
        layer = _core.Padding(_sizes(before), _sizes(after), _choose(_core.PadMode.__members__, mode), value)
        return self._net.pad(x, layer, name)

    def accuracy(self, scores: str, labels: str, top_k: int = 1, *, name: str = "") -> str:
        return self._net.accuracy(scores, labels, top_k, name)

    def build(
        self,
        outputs: str | Sequence[str] = (),
        *,
        fuse: bool = True,
        device: str = "cpu",
        threads: int | None = None,
        precision: Precision = "fp32",
        tune: bool = False,
    ) -> Model:
        """Without `outputs`, they are the blobs that no layer reads."""
        return Model(self._net.build({"outputs": as_names(outputs), "fuse": fuse}), device, threads, precision, tune)


def _choose(choices: Mapping[str, Choice], word: str) -> Choice:
    for name, choice in choices.items():
        if name.lower() == word.lower():
            return choice
    raise UsageError(f"{word!r} is not one of {list(choices)}")


def _sizes(sizes: Sizes) -> list[int]:
    array = np.atleast_1d(sizes)
    if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(f"sizes are one whole number or a list of them, not {sizes!r}")
    return list(array.tolist())


def _init(init: Init) -> "_core.Init":
    if isinstance(init, str):
        return _choose(_core.Random.__members__, init)
    values = as_floats(init, "weights")
    return values if values.ndim else float(values)


def _pooling(kernel: Sizes, stride: Sizes, pad: Sizes, round_up: bool) -> _core.Pooling:
    return _core.Pooling(_sizes(kernel), _sizes(stride), _sizes(pad), round_up)


def _normalization(epsilon: float, scale: Init, shift: Init) -> _core.Normalization:
    return _core.Normalization(epsilon, _init(scale), _init(shift))
