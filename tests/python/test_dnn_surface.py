"""OpenCV 4's dnn module, name by name and argument by argument."""

import pickle
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
import seeded_nets as nets
from seeded_darknets import yolov4
from seeded_nets import assert_close, noise, picture

import netc.cv2
from netc import dnn

SHAPE = (1, 3, 67, 67)
CLASSES = ["Net", "Layer", "Model", "ClassificationModel", "DetectionModel", "KeypointsModel", "SegmentationModel"]


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


@pytest.fixture
def files(tmp_path):
    return nets.classifier().write(tmp_path)


def both(files, blob=None):
    pair = [module.readNet(*files) for module in (dnn, cv2.dnn)]
    for net in pair if blob is not None else ():
        net.setInput(blob)
    return pair


def test_the_modules_lack_none_of_opencvs_names():
    assert public(netc.cv2.dnn) == public(cv2.dnn) <= public(dnn)
    assert public(netc.cv2) == public(cv2)
    assert netc.cv2.__file__ == cv2.__file__
    for module in ("netc.dnn", "netc.cv2.dnn"):
        exec(f"from {module} import *", names := {})
        assert public(cv2.dnn) <= names.keys()
        assert (names["Net"], names["softNMSBoxes"]) == (dnn.Net, cv2.dnn.softNMSBoxes)


def test_our_classes_lack_just_what_the_page_says(files):
    page = (Path(__file__).parents[2] / "docs/opencv.md").read_text()
    rows = dict(re.findall(r"^\| Absent from `(\w+)` \|(.*)", page, re.MULTILINE))
    net = dnn.readNet(*files)
    instances = {"Net": net, "Layer": net.getLayer(1)}
    for name in CLASSES:
        absent = public(getattr(cv2.dnn, name)) - public(instances.get(name) or getattr(dnn, name))
        assert absent == set(re.findall(r"`(\w+)`", rows.get(name, ""))), name


def test_the_constants_are_opencvs_and_need_none():
    names = [name for name in dir(cv2.dnn) if name.startswith(("DNN_BACKEND", "DNN_TARGET", "DNN_LAYOUT"))]
    assert [vars(dnn)[name] for name in names] == [getattr(cv2.dnn, name) for name in names] != []


def test_a_class_stands_for_opencvs_too(files):
    for net in both(files):
        assert isinstance(net, netc.cv2.dnn.Net)
        assert isinstance(net.getLayer(1), netc.cv2.dnn_Layer)
        assert isinstance(netc.cv2.dnn.DetectionModel(net), netc.cv2.dnn_Model)
        assert not isinstance(net, dnn.Model)
    assert type(dnn.Net()) is cv2.dnn.Net
    assert dnn.Net.readFromModelOptimizer is cv2.dnn.Net.readFromModelOptimizer


def test_a_subclass_of_a_wrapper_takes_either_net(files):
    class Mine(dnn.ClassificationModel):
        def __init__(self, net):
            super().__init__(net)
            self.setInputSize(width=67, height=67)

    ours, theirs = (Mine(net) for net in both(files))
    assert type(theirs) is Mine
    assert not isinstance(cv2.dnn.ClassificationModel(*files), Mine)
    assert ours.classify(picture(9, 9)) == pytest.approx(theirs.classify(picture(9, 9)), abs=1e-5)


@pytest.mark.parametrize(
    "call",
    [
        lambda net: net.forward(None),
        lambda net: net.forward(outputName="fc7"),
        lambda net: net.forward(None, "fc7"),
        lambda net: net.forward(outputBlobs=None, outputName="fc7"),
        lambda net: net.forward([np.zeros((1, 8), np.float32)], "fc7"),
        lambda net: net.forward(outputBlobs=[]),
        lambda net: net.forward(["pool1", "prob"], None),
        lambda net: net.forward(outBlobNames=["pool1", "prob"], outputBlobs=None),
        lambda net: net.getParam(layerName="fc7", numParam=1),
        lambda net: net.getParam(layer=np.int32(1)),
        lambda net: net.getLayer(layerName="fc7").blobs,
        lambda net: net.setInput(blob=cv2.UMat(-noise(*SHAPE)), name="data") or net.forward(),
        lambda net: net.setParam(layerName="conv1", numParam=1, blob=noise(12, 1)) or net.forward(),
    ],
)
def test_each_overload_and_keyword_gives_opencvs_answer(call, files):
    got, expected = map(call, both(files, noise(*SHAPE)))
    assert type(got) is type(expected)
    for ours, theirs in zip(got, expected, strict=True):
        assert_close(ours, theirs)


def test_inputs_take_new_names_and_a_default_shape(files):
    net = dnn.readNet(*files)
    net.setInputsNames(["image"])
    net.setInputShape("image", (1, 3, 66, 65))
    assert net.getLayer(0).outputNameToIndex("image") == 0
    with pytest.raises(dnn.error, match=r"no input 'data'; it has \['image'\]"):
        net.setInput(noise(*SHAPE), "data")
    net.setInput(dnn.blobFromImage(picture(90, 90), size=(65, 66)), "image")
    assert_close(net.forward(), dnn.Model(pickle.loads(pickle.dumps(net))).predict(picture(90, 90))[0])


@pytest.mark.parametrize("make", [nets.classifier, nets.detector, nets.pose_net, nets.edge_net, yolov4])
def test_shapes_and_costs_are_opencvs(make, tmp_path):
    ours, theirs = both(make().write(tmp_path))
    shape = SHAPE if make is nets.classifier else (2, 3, 32, 64)
    ids, *sides = ours.getLayersShapes(shape)
    expected_ids, *expected_sides = theirs.getLayersShapes(netInputShapes=[shape])
    np.testing.assert_array_equal(ids, expected_ids, strict=True)
    for layer_id in ids.tolist():
        layer = ours.getLayer(layer_id)
        if layer.type == "Region":  # OpenCV's also reads the image.
            continue
        for side, expected in zip(sides, expected_sides, strict=True):
            assert [each.tolist() for each in side[layer_id]] == [each.tolist() for each in expected[layer_id]]
        if layer.type in ("Convolution", "Deconvolution", "InnerProduct", "ReLU"):
            assert ours.getFLOPS(layer_id, shape) == theirs.getFLOPS(layer_id, shape)
        assert ours.getMemoryConsumption(layer_id, shape) == theirs.getMemoryConsumption(layer_id, shape)
    assert ours.getFLOPS(netInputShape=shape) == sum(ours.getFLOPS(layerId=i, netInputShapes=[shape]) for i in ids)


def test_the_dump_is_a_drawing_of_the_layers(files, tmp_path):
    net = both(files, noise(2, 3, 67, 67))[0]
    net.dumpToFile(tmp_path / "net.dot")
    assert re.match(r"digraph.*conv1.*2x12x17x17.*prob", (tmp_path / "net.dot").read_text(), re.DOTALL)


def test_without_winograd_a_convolution_of_whole_numbers_is_exact():
    net = nets.Net((1, 64, 32, 32))
    net.conv("conv", "data", 64)
    net.blobs["conv"] = [np.round(100 * blob) for blob in net.blobs["conv"]]
    ours = dnn.readNetFromCaffe(net.prototxt.encode(), net.caffemodel)
    ours.setInput(noise(1, 64, 32, 32).round())
    assert (ours.forward() % 1).any()
    ours.enableWinograd(False)
    assert not (ours.forward() % 1).any()


def test_a_wrapper_starts_at_the_declared_size_and_answers_a_umat_with_one(files):
    got, expected = (module.Model(*files).predict(cv2.UMat(picture(90, 120)), None) for module in (dnn, cv2.dnn))
    assert_close(got[0].get(), expected[0].get())
    got, expected = (module.Model(*files).setOutputNames(["fc7"]).predict(picture(9, 9)) for module in (dnn, cv2.dnn))
    assert_close(got[0], expected[0])


def test_a_wrapper_gives_a_region_proposal_net_the_images_size(tmp_path):
    net = nets.Net((1, 3, 20, 30))
    net.prototxt += 'input: "im_info" input_shape { dim: [1, 3] }\n'
    net.channels["im_info"] = 3
    net.layer("both", "Concat", [net.layer("flat", "Flatten", [net.conv("conv", "data", 1, gain=0.01)]), "im_info"])
    got, expected = (module.Model(*net.write(tmp_path)).predict(picture(9, 9)) for module in (dnn, cv2.dnn))
    assert_close(got[0], expected[0])


def test_an_onnx_net_is_ours_when_that_is_asked_for(tmp_path):
    model = netc.load(*nets.pose_net().write(tmp_path), input_shapes={"image": SHAPE}, outputs=["pool2", "limbs1"])
    model.export_onnx(onnx := tmp_path / "net.onnx")
    model.save(tmp_path / "net.netc")
    theirs = dnn.readNetFromONNX(onnxFile=str(onnx))
    assert type(theirs) is cv2.dnn.Net
    buffer = np.fromfile(onnx, np.uint8)
    for ours in (dnn.readNet(onnx, framework="netc"), dnn.readNet("netc", buffer), dnn.readNet(tmp_path / "net.netc")):
        assert type(ours) is dnn.Net
        names = ours.getUnconnectedOutLayersNames()
        assert names == theirs.getUnconnectedOutLayersNames()
        for blob in (noise(*SHAPE), noise(2, 3, 24, 40)):
            for net in (ours, theirs):
                net.setInput(blob)
            for got, expected in zip(ours.forward(names), theirs.forward(names), strict=True):
                assert_close(got, expected)
            assert_close(ours.forward(), theirs.forward())
