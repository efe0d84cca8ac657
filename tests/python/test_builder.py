import pickle

import numpy as np
import pytest

import netc

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2, 5, 6, 4)).astype(np.float32)
VECTORS = RANDOM.uniform(0.5, 2, (4, 4)).astype(np.float32)
FILTERS = RANDOM.normal(size=(3, 2, 3, 4)).astype(np.float32)
MATRIX = RANDOM.normal(size=(7, 120)).astype(np.float32)


def standard(x, axes, epsilon=1e-5):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


def windows(x, size, stride):
    return np.lib.stride_tricks.sliding_window_view(x, size, (1, 2))[:, ::stride, ::stride]


def padded(before, after, **how):
    return np.pad(X, [(0, 0), *zip(before, after, strict=True), (0, 0)], **how)


SQUARES = np.pad(X**2, [(0, 0)] * 3 + [(1, 1)])
LAYERS = {
    "convolution": (
        lambda net, x: net.convolution(x, 3, (2, 3), stride=2, pad=(1, 0), weights=FILTERS, bias=0.5),
        np.einsum("nhwcyx,oyxc->nhwo", windows(padded((1, 0), (1, 0)), (2, 3), 2), FILTERS) + 0.5,
    ),
    "transposed": (
        lambda net, x: net.convolution(x, 4, 2, stride=2, groups=4, transposed=True, weights=1),
        X.repeat(2, 1).repeat(2, 2),
    ),
    "fully_connected": (lambda net, x: net.fully_connected(x, 7, weights=MATRIX), X.reshape(2, -1) @ MATRIX.T),
    "max_pool": (lambda net, x: net.max_pool(x, 2, stride=2, round_up=False), windows(X, (2, 2), 2).max((4, 5))),
    "indices": (lambda net, x: net.max_pool_with_indices(x)[1], X.reshape(2, 1, 1, 30, 4).argmax(3)),
    "average_pool": (lambda net, x: net.average_pool(x), X.mean((1, 2), keepdims=True)),
    "lrn": (
        lambda net, x: net.lrn(x, 3, alpha=3, beta=0.5, k=2),
        X / np.sqrt(2 + SQUARES[..., :-2] + SQUARES[..., 1:-1] + SQUARES[..., 2:]),
    ),
    "stored": (
        lambda net, x: net.batch_norm(x, statistics=VECTORS[:2], epsilon=0.1, scale=VECTORS[2], shift=VECTORS[3]),
        (X - VECTORS[0]) / np.sqrt(VECTORS[1] + 0.1) * VECTORS[2] + VECTORS[3],
    ),
    "batch": (lambda net, x: net.batch_norm(x, statistics=None), standard(X, (0, 1, 2))),
    "group": (lambda net, x: net.group_norm(x, 2), standard(X.reshape(2, 30, 2, 2), (1, 3)).reshape(X.shape)),
    "instance": (lambda net, x: net.instance_norm(x, epsilon=0.5), standard(X, (1, 2), 0.5)),
    "relu": (lambda net, x: net.relu(x, 0.1), np.where(X > 0, X, X * 0.1)),
    "prelu": (lambda net, x: net.prelu(x, VECTORS[0]), np.where(X > 0, X, X * VECTORS[0])),
    "softmax": (lambda net, x: net.softmax(x), np.exp(X) / np.exp(X).sum(3, keepdims=True)),
    "concat": (lambda net, x: net.concat([x, net.dropout(x)], -2), np.concatenate([X, X], -2)),
    "sum": (lambda net, x: net.sum([x, x, x]), 3 * X),
    "transpose": (lambda net, x: net.transpose(x, (3, 0, 2, 1)), X.transpose(3, 0, 2, 1)),
    "constant": (lambda net, x: net.pad(x, 1, (0, 2), value=3), padded((1, 1), (0, 2), constant_values=3)),
    "reflect": (lambda net, x: net.pad(x, 4, 1, mode="reflect"), padded((4, 4), (1, 1), mode="reflect")),
    "edge": (lambda net, x: net.pad(x, 7, 0, mode="edge"), padded((7, 7), (0, 0), mode="edge")),
}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_agrees_with_numpy(layer):
    add, expected = LAYERS[layer]
    net = netc.NetBuilder(order="NHWC")
    top = add(net, net.input("x", X.shape))
    assert net.shape(top) == expected.shape
    model = pickle.loads(pickle.dumps(net.build(top)))
    np.testing.assert_allclose(model.run(X)[top], expected, rtol=1e-4, atol=1e-4)


def test_accuracy_counts_the_best_classes():
    net = netc.NetBuilder()
    net.accuracy(net.input("scores", (2, 3)), net.input("labels", (2,)), 2, name="share")
    assert net.build().run({"scores": [[1, 2, 3], [1, 2, 3]], "labels": [1, 0]})["share"] == 0.5


def test_mistakes_are_named():
    net = netc.NetBuilder()
    x = net.input("x", (1, 4, 5, 5))
    with pytest.raises(netc.UsageError, match="msra"):
        net.convolution(x, 4, 1, weights="he")
    with pytest.raises(TypeError, match="not 'same'"):
        net.convolution(x, 4, 3, pad="same")
    with pytest.raises(netc.ModelError, match="slopes must be 4, and what is given is 1"):
        net.prelu(x, [0.5])
