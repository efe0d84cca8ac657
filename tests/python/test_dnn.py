"""netc.dnn's Net against OpenCV 4's."""

import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
import seeded_nets as nets
from seeded_nets import assert_close, noise

from netc import dnn

BLOB = noise(2, 3, 67, 67)


def read(module, net, blob=None):
    result = module.readNetFromCaffe(
        *(np.frombuffer(part, np.uint8) for part in (net.prototxt.encode(), net.caffemodel))
    )
    if blob is not None:
        result.setInput(blob)
    return result


def both(net, blob=None):
    return read(dnn, net, blob), read(cv2.dnn, net, blob)


def branching():
    net = nets.Net((1, 3, 8, 8))
    net.layer("halves", "Slice", [net.conv("conv", "data", 4)], "slice_param { slice_point: 1 }", ["first", "rest"])
    net.layer("twin", "TanH", ["first"], tops=["a"])
    net.layer("twin", "AbsVal", ["rest"], tops=["b"])
    return net


def respelt():
    """OpenCV renames or splits each of its layers."""
    net = nets.Net((1, 3, 8, 8))
    net.weigh("shared", (3, 3, 1, 1), 3, 1)
    settings = "convolution_param { num_output: 3 kernel_size: 1 }"
    net.layer("shared", "Convolution", ["data", net.layer("tanh", "TanH", ["data"])], settings, ["left", "right"])
    means = net.layer("means", "Pooling", ["left"], "pooling_param { pool: AVE global_pooling: true }")
    net.layer("axpy", "Axpy", [means, "left", net.relu("right")])
    return net


@pytest.mark.parametrize("make", [nets.classifier, nets.detector, nets.colorizer, nets.pose_net, branching, respelt])
def test_layers_have_opencvs_names_numbers_and_blobs(make):
    ours, theirs = both(make())
    for method in ("getLayerNames", "getUnconnectedOutLayersNames", "getLayerTypes", "empty"):
        assert getattr(ours, method)() == getattr(theirs, method)()
    np.testing.assert_array_equal(ours.getUnconnectedOutLayers(), theirs.getUnconnectedOutLayers(), strict=True)
    assert ours.getLayersCount("Convolution") == theirs.getLayersCount("Convolution")
    for name in ("data", "image", "absent", "_input"):
        assert ours.getLayerId(name) == theirs.getLayerId(name)
        assert ours.getLayer(0).outputNameToIndex(name) == theirs.getLayer(0).outputNameToIndex(name)
    for name in theirs.getLayerNames():
        assert ours.getLayerId(name) == theirs.getLayerId(name)
        got, expected = ours.getLayer(ours.getLayerId(name)), theirs.getLayer(name)
        assert (got.name, got.type) == (expected.name, expected.type)
        for blob, expected_blob in zip(got.blobs, expected.blobs, strict=True):
            np.testing.assert_array_equal(blob, expected_blob, strict=True)


def test_a_layer_gives_its_top_before_later_work_in_place():
    ours, theirs = both(nets.classifier(), BLOB)
    theirs.enableFusion(False)  # With it, OpenCV gives wrong values for some of these.
    for name in theirs.getLayerNames():
        assert_close(ours.forward(name), theirs.forward(name))
    assert ours.forward("conv1").min() < 0 == ours.forward("conv1_relu").min()


@pytest.mark.parametrize("names", [["prob", "conv1", "prob"], ("fc6",), [], np.array(["pool1", "fc7"])])
def test_a_list_of_names_gives_a_tuple(names):
    ours, theirs = both(nets.classifier(), BLOB)
    got = ours.forward(names)
    assert isinstance(got, tuple)
    for array, expected in zip(got, theirs.forward(names), strict=True):
        assert_close(array, expected)


def test_all_tops_of_a_layer_and_blobs_by_name():
    ours, theirs = both(branching(), noise(1, 3, 8, 8))
    b = theirs.forward("twin_1").copy()  # OpenCV computes it over the Slice's second top.
    ((first, rest),) = theirs.forwardAndRetrieve(["halves"])
    got = ours.forwardAndRetrieve(["halves", "twin_1"])
    assert list(map(len, got)) == [2, 1]
    arrays = [*got[0], *got[1], ours.forward("halves"), ours.forward("rest"), ours.forward("b")]
    for array, expected in zip(arrays, [first, rest, b, first, rest, b], strict=True):
        assert_close(array, expected)


def test_a_convolution_goes_by_its_top_or_its_own_name():
    ours, theirs = both(respelt(), noise(1, 3, 8, 8))
    assert_close(ours.forward("right"), theirs.forward("right"))
    before = ours.forward("left")
    ours.getLayer("shared").blobs = [-blob for blob in ours.getLayer("left").blobs]
    assert_close(ours.forward("left"), -before)


def test_a_blob_that_is_named_like_an_earlier_value_is_not_mistaken_for_it():
    net = nets.Net((1, 2))
    net.layer("x@0", "AbsVal", [net.layer("x", "Power", ["data"])])
    assert read(dnn, net, [[-1, 2]]).forward("x").tolist() == [[-1, 2]]


@pytest.mark.parametrize(("threshold", "batch"), [(0.01, 1), (0.01, 2), (2, 1), (2, 2)])
def test_detections_are_filled_up_with_zeros(threshold, batch):
    ours, theirs = both(nets.detector(threshold), noise(batch, 3, 100, 120))
    assert_close(ours.forward(), theirs.forward())


def test_priors_follow_a_change_of_size():
    ours = read(dnn, nets.detector(), noise(1, 3, 300, 300))
    ours.forward()
    ours.setInput(blob := noise(1, 3, 100, 140))
    assert_close(ours.forward(), read(cv2.dnn, nets.detector(), blob).forward())


def test_inputs_are_copied_and_results_are_kept():
    net = read(dnn, nets.classifier(), blob := BLOB.copy())
    expected = net.forward()
    kept = expected.copy()
    blob[:] = 0
    np.testing.assert_array_equal(net.forward(), kept)
    net.setInput(blob)
    assert not np.array_equal(net.forward(), kept)
    np.testing.assert_array_equal(expected, kept)


def test_an_input_takes_a_scale_and_a_mean():
    ours, theirs = both(nets.classifier())
    for net in (ours, theirs):
        net.setInput(np.abs(BLOB).astype(np.uint8), "data", 0.5, (10, 20, 30))
    assert_close(ours.forward("conv1"), theirs.forward("conv1"))


def test_a_thread_gets_its_own_input_or_else_the_latest():
    net = dnn.readNetFromCaffe(b'input: "x" layer { name: "y" type: "Power" bottom: "x" top: "y" }')
    with ThreadPoolExecutor(1) as setter, ThreadPoolExecutor(1) as reader:
        net.setInput([[1]])
        assert reader.submit(net.forward).result() == 1
        setter.submit(net.setInput, [[2]]).result()
        assert net.forward() == 1
        assert setter.submit(net.forward).result() == 2
        assert reader.submit(net.forward).result() == 2


def test_inputs_are_set_by_name():
    net = nets.Net((1, 3, 4, 4))
    net.conv("conv", "data", 2)
    conv = read(cv2.dnn, net, noise(1, 3, 5, 5)).forward()
    net.prototxt += 'layer { name: "in" type: "Input" top: "other" input_param { shape { dim: [1, 3, 4, 4] } } }\n'
    net.concat("both", ["conv", "data"])
    net.layer("all", "Concat", ["both", "other"])
    ours, theirs = both(net, noise(1, 3, 5, 5))
    assert_close(ours.forward("conv"), conv)
    with pytest.raises(dnn.error):
        ours.forward()
    for each in (ours, theirs):
        each.setInput(noise(1, 2, 5, 5), "other")
    assert_close(ours.forward(), theirs.forward())


def test_weights_can_be_assigned_even_after_a_run():
    ours = read(dnn, net := nets.classifier(), BLOB)
    assert_close(ours.forward(), read(cv2.dnn, net, BLOB).forward())
    weights, bias = ours.getLayer("fc7").blobs
    ours.getLayer("fc7").blobs = [-weights, bias]
    ours.setParam("conv1", 1, 3 * ours.getParam("conv1", 1))
    net.blobs["fc7"][0] *= -1
    net.blobs["conv1"][1] *= 3
    assert_close(ours.forward(), read(cv2.dnn, net, BLOB).forward())


def test_every_way_of_reading_gives_the_same_net(tmp_path):
    net = nets.classifier()
    prototxt, caffemodel = net.write(tmp_path)
    text, weights = net.prototxt.encode(), net.caffemodel
    expected = read(cv2.dnn, net, BLOB).forward()
    for ours in (
        dnn.readNetFromCaffe(prototxt=Path(prototxt), caffeModel=Path(caffemodel)),
        dnn.readNetFromCaffe(bufferProto=text, bufferModel=bytearray(weights)),
        dnn.readNet(caffemodel, prototxt),
        dnn.readNet(prototxt, caffemodel, "Caffe"),
        dnn.readNet("caffe", weights, text),
        dnn.readNet(framework="caffe", bufferModel=weights, bufferConfig=text),
        dnn.readNet("caffe", bufferModel=weights, bufferConfig=text),
        pickle.loads(pickle.dumps(dnn.readNet(caffemodel, prototxt))),
    ):
        ours.setInput(BLOB)
        assert_close(ours.forward(), expected)


def test_the_files_may_be_rewritten_once_they_are_read(tmp_path):
    ours = dnn.readNetFromCaffe(*nets.classifier().write(tmp_path))
    nets.pose_net().write(tmp_path)
    ours.setInput(BLOB)
    assert_close(ours.forward(), read(cv2.dnn, nets.classifier(), BLOB).forward())


def test_the_profile_has_a_time_for_each_layer():
    ours, theirs = both(nets.classifier(), BLOB)
    ours.forward("pool1")
    theirs.forward("pool1")
    total, times = ours.getPerfProfile()
    assert times.size == theirs.getPerfProfile()[1].size
    assert total == pytest.approx(times.sum())
    assert times[:3].sum() > 0 == times[3:].sum()


@pytest.mark.filterwarnings("ignore:the net runs on the CPU")
@pytest.mark.parametrize("target", [dnn.DNN_TARGET_OPENCL, dnn.DNN_TARGET_CUDA, dnn.DNN_TARGET_MYRIAD])
def test_any_target_runs(target):
    ours, theirs = both(nets.classifier(), BLOB)
    ours.setPreferableTarget(target)
    assert_close(ours.forward(), theirs.forward())


def test_mistakes_are_named(tmp_path):
    prototxt, caffemodel = nets.classifier().write(tmp_path)
    (tmp_path / "cut.caffemodel").write_bytes(Path(caffemodel).read_bytes()[:-9])
    (tmp_path / "bad.prototxt").write_text("layer {\n name: }")
    net, bare = dnn.readNetFromCaffe(prototxt, caffemodel), dnn.readNetFromCaffe(prototxt)
    for words, mistake in {
        "absent.caffemodel": lambda: dnn.readNetFromCaffe(prototxt, tmp_path / "absent.caffemodel"),
        "cut.caffemodel": lambda: dnn.readNetFromCaffe(prototxt, tmp_path / "cut.caffemodel"),
        "bad.prototxt:2": lambda: dnn.readNetFromCaffe(tmp_path / "bad.prototxt"),
        "swapped": lambda: dnn.readNetFromCaffe(caffemodel, prototxt),
        "setInput": net.forward,
        "no input 'image'": lambda: net.setInput(BLOB, "image"),
        "no layer 'absent'": lambda: net.forward("absent"),
        "no layer -1": lambda: net.getLayer(net.getLayerId("absent")),
        "conv1": lambda: (net.setInput(BLOB[:, :2]), net.forward()),
        r"\(67, 67, 3\).*blobFromImage": lambda: (net.setInput(nets.picture(67, 67)), net.forward()),
        "needs weights": lambda: (bare.setInput(BLOB), bare.forward()),
    }.items():
        with pytest.raises(dnn.error, match=words):
            mistake()
    net.setInput(BLOB)
    assert net.forward().shape == (2, 8)


def test_only_the_outputs_that_are_asked_for_again_stay_compiled(request):
    programs = []

    class Witness:
        """Each program has one of its own."""

        def __init__(self, params, blobs):
            programs.append(weakref.ref(self))

        def getMemoryShapes(self, inputs):  # noqa: N802
            return inputs

        def forward(self, inputs):
            return inputs

    dnn.registerLayer("Witness", Witness)
    request.addfinalizer(lambda: dnn.unregisterLayer("Witness"))
    chain = nets.Net((1, 3, 4, 4))
    blob = chain.layer("witness", "Witness", ["data"])
    for number in range(6):
        blob = chain.conv(f"conv{number}", blob, 3)
    net = read(dnn, chain, BLOB)
    names = net.getLayerNames()
    first = {name: net.forward(name) for name in names}
    assert sum(program() is not None for program in programs) == 1

    for name in 2 * names[:3]:
        net.forward(name)
    compiled = len(programs)
    for name in 3 * names[:3]:
        np.testing.assert_array_equal(net.forward(name), first[name])
    assert len(programs) == compiled


def test_remedies_are_in_opencvs_terms():
    net = dnn.readNetFromCaffe(b'input: "x" layer { name: "odd" type: "Odd" bottom: "x" top: "y" }')
    net.setInput(BLOB)
    with pytest.raises(dnn.error, match="layer 'odd': its type 'Odd' is not supported; give dnn_registerLayer"):
        net.forward()
