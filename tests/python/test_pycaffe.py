"""Caffe's rules for a net's blobs, weights and passes."""

import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import seeded_nets as nets
from seeded_nets import assert_close, noise

import netc
from netc import _core, caffe

X = noise(2, 4)


def residual():
    """Its first layer's top is changed in place, and then forks."""
    net = nets.Net(X.shape)
    hidden = net.relu(net.fc("a", "data", 4, 3))
    net.fc("out", net.layer("sum", "Eltwise", [hidden, net.fc("b", hidden, 3, 3)]), 3, 2)
    return net


class Eager:
    """The same net as Caffe runs it: each layer in turn overwrites its top."""

    LAYERS = ("a", "a_relu", "b", "sum", "out")

    def __init__(self):
        self.params = {name: [blob.astype(np.float32) for blob in blobs] for name, blobs in residual().blobs.items()}
        sizes = {"data": 4, "a": 3, "b": 3, "sum": 3, "out": 2}
        self.blobs = {name: np.zeros((2, size), np.float32) for name, size in sizes.items()}

    def forward(self, start="a", end="out"):
        blobs = self.blobs
        for layer in self.LAYERS[self.LAYERS.index(start) : self.LAYERS.index(end) + 1]:
            if layer == "a_relu":
                blobs["a"] = blobs["a"].clip(0)
            elif layer == "sum":
                blobs["sum"] = blobs["a"] + blobs["b"]
            else:
                weights, bias = self.params[layer]
                blobs[layer] = blobs[{"a": "data", "b": "a", "out": "sum"}[layer]] @ weights.T + bias
        return blobs["out"]


def eager(x=X):
    net = Eager()
    net.blobs["data"][...] = x
    net.forward()
    return net


@pytest.fixture
def files(tmp_path):
    return residual().write(tmp_path)


@pytest.fixture
def net(files):
    return caffe.Net(*files, caffe.TEST)


@pytest.fixture
def net_of(tmp_path):
    def read(text, *arguments, **keywords):
        (tmp_path / "text.prototxt").write_text(text)
        return caffe.Net(tmp_path / "text.prototxt", *arguments, **keywords)

    return read


@pytest.fixture
def loads(monkeypatch):
    """The outputs of each model that is loaded."""
    seen, load = [], _core.load
    monkeypatch.setattr(_core, "load", lambda files, options: seen.append(options["outputs"]) or load(files, options))
    return seen


def test_each_spelling_of_net(files):
    prototxt, caffemodel = files
    later = caffe.Net(prototxt, caffe.TEST)
    later.copy_from(caffemodel)
    for net in (
        later,
        caffe.Net(prototxt, caffemodel),
        caffe.Net(prototxt, caffemodel, phase=caffe.TEST),
        caffe.Net(prototxt, 1, 0, None, caffemodel),
        caffe.Net(network_file=prototxt, weights=caffemodel.encode(), phase=caffe.TRAIN),
    ):
        assert_close(net.forward(data=X)["out"], eager().blobs["out"])


def test_the_phase_level_and_stages_choose_layers(net_of):
    text = nets.Net((1, 1))
    for name, rule in {"train": "phase: TRAIN", "high": "min_level: 2", "staged": 'stage: "s"'}.items():
        text.layer(name, "ReLU", ["data"], f"include {{ {rule} }}")
    assert net_of(text.prototxt, caffe.TRAIN).outputs == ["train"]
    assert net_of(text.prototxt, caffe.TEST, level=2, stages=["s"]).outputs == ["high", "staged"]


def test_the_lists_have_caffes_input_and_split_layers(net):
    split = "a_a_relu_0_split"
    assert list(net.layer_dict) == ["input", "a", "a_relu", split, "b", "sum", "out"]
    assert [layer.type for layer in net.layers[:4]] == ["Input", "InnerProduct", "ReLU", "Split"]
    assert list(net.blobs) == ["data", "a", f"{split}_0", f"{split}_1", "b", "sum", "out"]
    assert (net.inputs, net.outputs, net.bottom_names["sum"]) == (["data"], ["out"], [f"{split}_1", "b"])
    assert [[blob.shape for blob in blobs] for blobs in net.params.values()][::2] == [[(3, 4), (3,)], [(2, 3), (2,)]]
    blob = net.blobs["b"]
    assert (blob.num, blob.channels, blob.height, blob.width, blob.count) == (2, 3, 1, 1, 6)


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_calls_gives_what_running_each_layer_would(seed, net):
    random, expected, views = np.random.default_rng(seed), Eager(), {}
    for _ in range(40):
        blob, layer = str(random.choice(list(expected.blobs))), str(random.choice(list(expected.params)))
        match random.integers(8):
            case 0 | 1:
                net.forward()
                expected.forward()
            case 2:
                start, end = (Eager.LAYERS[i] for i in sorted(random.integers(5, size=2)))
                net.forward(start=start, end=end)
                expected.forward(start, end)
            case 3:
                net.blobs[blob].data[0] = expected.blobs[blob][0] = random.normal()
            case 4:
                expected.blobs["data"][...] = random.normal(size=X.shape)
                net.forward(data=expected.blobs["data"])
                expected.forward()
            case 5:
                net.params[layer][0].data[0] = expected.params[layer][0][0] = random.normal()
            case 6:
                views = {blob: net.blobs[blob].data[1]}
            case 7:
                np.testing.assert_allclose(net.blobs[blob].data, expected.blobs[blob], atol=1e-5)
        for name, view in views.items():
            np.testing.assert_allclose(view, expected.blobs[name][1], atol=1e-5)


def test_views_are_read_and_overwritten_by_each_forward(net):
    data, weights, out = net.blobs["data"].data, net.params["out"][1].data, net.forward()["out"]
    data[...] = X
    weights += 1
    net.forward()
    assert_close(out, eager().blobs["out"] + 1)


def test_an_inner_blob_is_computed_only_while_it_is_read(net, loads):
    for _ in range(3):
        net.forward(data=X)
    assert loads == [("out",)]
    for scale in (1, 2, 3):
        net.forward(data=scale * X)
        assert_close(net.blobs["b"].data, eager(scale * X).blobs["b"])
    assert loads[1:] == [("b", "out")]
    for _ in range(3):
        net.forward()
    assert loads[2:] == [("out",)]


def test_another_size_or_a_look_at_the_weights_loads_nothing(net, loads):
    for batch in (2, 5, 1):
        net.blobs["data"].reshape(batch, 4)
        assert net.params["a"][0].data.any()
        assert net.forward()["out"].shape == (batch, 2)
    assert len(loads) == 1


def test_reshape_keeps_values_that_fit_and_reaches_the_others_when_asked(net):
    net.blobs["data"].data[...] = X
    net.blobs["data"].reshape(1, 4)
    assert_close(net.blobs["data"].data, X[:1])
    assert net.blobs["out"].shape == (2, 2)
    net.reshape()
    assert net.blobs["out"].data.shape == net.blobs["b"].diff[:, :2].shape == (1, 2)


def test_backward_gives_every_diff_and_adds_up_those_of_weights(net):
    expected, top = eager(), noise(2, 2)
    total = top @ expected.params["out"][0]
    hidden = (total + total @ expected.params["b"][0]) * (expected.blobs["a"] > 0)
    net.forward(data=X)
    for passes in (1, 2):
        assert_close(net.backward(out=top)["data"], hidden @ expected.params["a"][0])
        assert_close(net.blobs["b"].diff, total)
        assert_close(net.blobs["a"].diff, hidden)
        assert_close(net.params["a"][0].diff, passes * hidden.T @ X)
    net.clear_param_diffs()
    assert not net.params["a"][0].diff.any()

    # A layer at a time, as in style transfer.
    net.blobs["data"].diff[...] = 0
    for layer in reversed(net.layer_dict):
        net.backward(start=layer, end=layer)
    assert_close(net.blobs["data"].diff, hidden @ expected.params["a"][0])

    outputs, diffs = net.forward_backward_all(data=X[[0, 1, 0]], out=top[[0, 1, 0]])
    assert_close(outputs["out"], expected.blobs["out"][[0, 1, 0]])
    assert_close(diffs["data"], (hidden @ expected.params["a"][0])[[0, 1, 0]])


def test_a_loss_starts_from_its_weight(net_of):
    text = nets.Net(X.shape)
    text.layer("zeros", "Power", ["data"], "power_param { scale: 0 }")
    text.layer("loss", "EuclideanLoss", ["data", "zeros"], "loss_weight: 3")
    net = net_of(text.prototxt)
    assert net.forward(data=X)["loss"] == pytest.approx(np.square(X).sum() / 4)
    assert_close(net.backward()["data"], 3 * X / 2)


def test_recurrent_state_carries_on_and_reading_does_not_advance_it(net_of):
    text = """input: "x" input_shape { dim: [4, 2, 3] } input: "cont" input_shape { dim: [4, 2] }
        layer { name: "twice" type: "Power" bottom: "x" top: "twice" power_param { scale: 2 } }
        layer { name: "h" type: "LSTM" bottom: "twice" bottom: "cont" top: "h"
                recurrent_param { num_output: 5 weight_filler { type: "gaussian" } } }
        layer { name: "y" type: "Power" bottom: "h" top: "y" }"""
    steps = noise(4, 2, 3) / 100
    whole = net_of(text).forward(x=steps, cont=np.ones((4, 2)))["y"]
    net = net_of(text)
    net.blobs["x"].reshape(1, 2, 3)
    net.blobs["cont"].reshape(1, 2)
    for step, expected in zip(steps, whole, strict=True):
        assert_close(net.forward(x=step[None], cont=np.ones((1, 2)))["y"][0], expected)
        assert_close(net.blobs["twice"].data[0], 2 * step)
        assert_close(net.blobs["h"].data[0], expected)


class Rows(caffe.Layer):
    """Keeps the rows that start above its parameter, times its weight."""

    def setup(self, bottom, top):
        self.blobs.add_blob(1)
        self.blobs[0].data[0] = 2
        top[0].reshape(1, bottom[0].channels)

    def forward(self, bottom, top):
        self.kept = bottom[0].data[:, 0] > float(self.param_str)
        top[0].reshape(self.kept.sum(), bottom[0].channels)
        top[0].data[...] = self.blobs[0].data * bottom[0].data[self.kept]

    def backward(self, top, propagate_down, bottom):
        assert (propagate_down, self.phase, str(self.phase)) == ([True], caffe.TEST, "TEST")
        bottom[0].diff[...] = 0
        bottom[0].diff[self.kept] = self.blobs[0].data * top[0].diff


def test_a_python_layer_runs_both_ways_and_its_weights_are_saved(net_of, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "own_layers", SimpleNamespace(Rows=Rows))
    text = nets.Net((3, 2))
    text.layer("less", "Power", ["data"], "power_param { shift: -1 }")
    text.layer("rows", "Python", ["less"], 'python_param { module: "own_layers" layer: "Rows" param_str: "0.5" }')
    text.layer("y", "InnerProduct", ["rows"], "inner_product_param { num_output: 1 weight_filler { value: 1 } }")
    net = net_of("force_backward: true " + text.prototxt)
    x = np.array([[2, 3], [1, 9], [4, 1]])
    assert net.forward(data=x)["y"].tolist() == [[6], [6]]
    assert net.backward(y=np.array([[1], [5]]))["data"].tolist() == [[2, 2], [0, 0], [10, 10]]
    net.params["rows"][0].data[0] = 3
    net.save(tmp_path / "saved.caffemodel")
    assert net_of(text.prototxt, tmp_path / "saved.caffemodel").forward(data=x + 1)["y"].tolist() == [[15], [30], [15]]


def test_memory_data_goes_through_its_arrays(net_of):
    net = net_of("""layer { name: "in" type: "MemoryData" top: "data" top: "label"
                            memory_data_param { batch_size: 1 channels: 4 height: 1 width: 1 } }
                    layer { name: "y" type: "ReLU" bottom: "data" top: "y" }""")
    net.set_input_arrays(X.reshape(2, 4, 1, 1), np.float32([7, 8]))
    for item in (0, 1, 0):
        out = net.forward()
        assert (out["label"], out["y"].ravel().tolist()) == (7 + item, X[item].clip(0).tolist())


def test_a_net_for_training_shows_its_weights_and_runs_after_its_data_layer(net_of, files):
    layers = residual().prototxt.partition("\n")[2]
    net = net_of('layer { name: "in" type: "Data" top: "data" data_param { source: "db" } }' + layers, files[1])
    assert_close(net.params["b"][0].data, Eager().params["b"][0])
    with pytest.raises(netc.ModelError, match="'in' reads a data set"):
        net.forward()
    net.blobs["data"].reshape(*X.shape)
    net.blobs["data"].data[...] = X
    assert_close(net.forward(start="a")["out"], eager().blobs["out"])


def test_weights_that_the_caffemodel_lacks_warn_unless_the_program_gives_them(net_of, files):
    renamed = residual().prototxt.replace('name: "out"', 'name: "new"')
    with pytest.warns(UserWarning, match="no weights for new"):
        assert not net_of(renamed, files[1]).forward(data=X)["out"].any()
    net = net_of(renamed, files[1])
    net.params["new"][0].data[...] = Eager().params["out"][0]
    assert_close(net.forward(data=X)["out"] + Eager().params["out"][1], eager().blobs["out"])


def test_layers_and_nets_share_weights(net_of, net, files):
    other = caffe.Net(files[0], caffe.TEST)
    other.share_with(net)
    assert_close(other.forward(data=X)["out"], eager().blobs["out"])
    net.params["out"][1].data[...] += 1
    assert_close(other.forward()["out"], eager().blobs["out"] + 1)

    text = nets.Net(X.shape)
    text.layer("q", "Scale", [text.layer("p", "Scale", ["data"], 'param { name: "w" }')], 'param { name: "w" }')
    twins = net_of(text.prototxt)
    twins.params["q"][0].data[...] = 3
    assert_close(twins.forward(data=X)["q"], 9 * X)


def test_save_may_replace_the_file_that_was_read(net, files):
    net.params["out"][1].data[...] += 1
    net.save(files[1])
    for each in (net, caffe.Net(*files)):
        assert_close(each.forward(data=X)["out"], eager().blobs["out"] + 1)


def test_a_detector_gives_just_its_rows(tmp_path):
    files = nets.detector(0.6).write(tmp_path)
    net, model = caffe.Net(*files), netc.load(*files)
    for x in (noise(1, 3, 300, 300), np.zeros((1, 3, 300, 300)), noise(1, 3, 90, 70)):
        net.blobs["data"].reshape(*x.shape)
        assert_close(net.forward(data=x)["detection_out"], model.run(x)["detection_out"])
        assert net.blobs["priors"].data.shape[2] == net.blobs["loc"].count


def test_a_crop_without_parameters_takes_the_corner_unless_it_is_aligned(net_of):
    text = nets.Net((1, 1, 2, 2))
    text.layer(
        "wide",
        "Convolution",
        ["data"],
        "convolution_param { num_output: 1 kernel_size: 1 pad: 3 weight_filler { value: 1 } }",
    )
    text.layer("crop", "Crop", ["wide", "data"])
    x = noise(1, 1, 2, 2)
    with pytest.warns(UserWarning, match='crop="aligned"'):
        assert not net_of(text.prototxt).forward(data=x)["crop"].any()
    assert_close(net_of(text.prototxt, crop="aligned").forward(data=x)["crop"], x)


def test_without_that_gpu_a_net_warns_and_runs_on_the_cpu(net):
    caffe.set_mode_gpu()
    caffe.set_device(99)
    try:
        with pytest.warns(UserWarning, match="runs on the CPU"):
            assert_close(net.forward(data=X)["out"], eager().blobs["out"])
    finally:
        caffe.set_mode_cpu()
        caffe.set_device(0)


def test_threads_may_call_forward_all_on_one_net(net):
    with ThreadPoolExecutor(4) as pool:
        for scale, results in enumerate(pool.map(lambda scale: net.forward_all(data=scale * X), range(200))):
            assert_close(results["out"], eager(scale * X).blobs["out"])


def test_a_net_is_freed_at_once_and_its_arrays_stay(files):
    net = caffe.Net(*files)
    out, weights = net.forward(data=X)["out"], weakref.ref(net._machine.weights)
    net.backward(out=out)
    del net
    assert weights() is None
    assert_close(out, eager().blobs["out"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: net.forward(image=X), "do not match net inputs"),
        (lambda net: net.forward(data=X[:1]), r"is \(2, 4\), but got \(1, 4\)"),
        (lambda net: net.forward(end="c"), "no layer 'c'"),
        (lambda net: net.forward(blobs=["c"]), "no blob 'c'"),
        (lambda net: net.backward(data=X), "do not match net outputs"),
        (lambda net: net.blobs["data"].reshape(-1, 4), "no negative size"),
        (lambda net: (net.blobs["data"].reshape(2, 5), net.forward()), r"'a'.*net.blobs\[name\].reshape"),
        (lambda net: net.copy_from("absent.caffemodel"), "absent.caffemodel"),
        (lambda net: net.save("absent/net.caffemodel"), "absent/net.caffemodel"),
        (lambda net: caffe.SGDSolver("solver.prototxt"), "does not train"),
        (lambda net: caffe.get_solver("solver.prototxt"), "does not train"),
    ],
)
def test_a_wrong_call_says_so_and_leaves_the_net_usable(call, message, net):
    with pytest.raises(netc.Error, match=message):
        call(net)
    net.blobs["data"].reshape(*X.shape)
    assert_close(net.forward(data=X)["out"], eager().blobs["out"])


def test_an_unsupported_layer_stops_only_the_passes_that_need_it(net_of, files):
    net = net_of(residual().prototxt + 'layer { name: "odd" type: "Odd" bottom: "out" top: "odd" }', files[1])
    assert_close(net.forward(data=X, end="out")["out"], eager().blobs["out"])
    with pytest.raises(netc.ModelError, match=r"'Odd' is not supported.*give forward an end"):
        net.forward()
    assert "Odd" not in caffe.layer_type_list()
    assert "Convolution" in caffe.layer_type_list()


def test_weights_of_other_shapes_are_refused_when_they_are_read(net_of, files):
    with pytest.raises(netc.ModelError, match=r"'out'.*the caffemodel has 2x3(?!.*input_shapes)"):
        net_of(residual().prototxt.replace("num_output: 2", "num_output: 7"), files[1])
