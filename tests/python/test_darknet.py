"""Darknet's nets against OpenCV 4, and from a photo to boxes."""

import pickle

import cv2
import numpy as np
import onnxruntime
import pytest
from seeded_darknets import classifier, yolov2, yolov4
from seeded_nets import assert_close, letterboxed, noise, picture

import netc
import netc.cv2
from netc import dnn


@pytest.mark.parametrize("make", [yolov4, yolov2, classifier])
def test_the_drop_in_has_opencvs_layers_and_values(make, tmp_path):
    files = make().write(tmp_path)
    ours, theirs = dnn.readNetFromDarknet(*files), cv2.dnn.readNetFromDarknet(*files)
    for method in ("getLayerNames", "getUnconnectedOutLayersNames", "getLayerTypes"):
        assert getattr(ours, method)() == getattr(theirs, method)()
    np.testing.assert_array_equal(ours.getUnconnectedOutLayers(), theirs.getUnconnectedOutLayers())
    for name in ("conv_0", "bn_0"):
        for got, expected in zip(ours.getLayer(name).blobs, theirs.getLayer(name).blobs, strict=True):
            np.testing.assert_array_equal(got, expected, strict=True)
    permutes = [name for name in ours.getLayerNames() if name.startswith("permute")]
    for blob in (
        noise(1, 3, 32, 64) / 100,
        noise(1 if make is classifier else 2, 3, 48, 40) / 100,
    ):  # OpenCV fails on its batches.
        for names in (ours.getUnconnectedOutLayersNames(), ["conv_0"], permutes or ["conv_0"]):
            theirs = cv2.dnn.readNetFromDarknet(*files)  # It keeps what it fused for another list.
            for net in (ours, theirs):
                net.setInput(blob)
            for got, expected in zip(ours.forward(names), theirs.forward(names), strict=True):
                is_tie = np.abs(got + expected - 0.2) < 1e-5  # Rounding decides whether such a score becomes 0.
                assert_close(np.where(is_tie & (got * expected == 0), expected, got), expected)


def test_every_way_of_reading_gives_the_same_net(tmp_path):
    cfg, weights = yolov4().write(tmp_path)
    contents = [np.fromfile(path, np.uint8) for path in (cfg, weights)]
    first = netc.cv2.dnn.readNetFromDarknet(cfg, weights)
    bare = dnn.readNetFromDarknet(cfg)
    bare.setInput(blob := noise(1, 3, 32, 64) / 100)
    with pytest.raises(netc.ModelError, match="give readNetFromDarknet its"):
        bare.forward()
    for name in first.getLayerNames():
        if blobs := first.getLayer(name).blobs:
            bare.getLayer(name).blobs = blobs
    others = [netc.cv2.dnn.readNet(weights, cfg), dnn.readNet(cfg, weights), dnn.readNet("darknet", *contents[::-1])]
    first.setInput(blob)
    for net in (*others, bare, dnn.readNetFromDarknet(*contents), pickle.loads(pickle.dumps(first))):
        net.setInput(blob)
        np.testing.assert_array_equal(net.forward(), first.forward())
    with pytest.raises(netc.FileError, match="too short"):
        dnn.readNetFromDarknet(contents[0], contents[1][:-4])


@pytest.mark.parametrize(("make", "least"), [(yolov4, 0.5), (yolov2, 0.32)])
@pytest.mark.parametrize(("overlap", "across"), [(0, False), (0.4, False), (0.4, True)])
def test_a_detection_model_gives_opencvs_boxes(make, least, overlap, across, tmp_path):
    files = make().write(tmp_path)
    found = []
    for module in (netc.cv2, cv2):
        model = module.dnn_DetectionModel(module.dnn.readNet(*files)) if across else module.dnn.DetectionModel(*files)
        model.setInputParams(size=(64, 32), scale=1 / 255, swapRB=True)
        model.setNmsAcrossClasses(across)
        found.append(model.detect(picture(90, 120), least, overlap))
        assert tuple(map(len, model.detect(picture(90, 120), 1.5))) == (0, 0, 0)
    assert len(found[1][0]) > 1
    for got, expected, most in zip(*found, (0, 1e-4, 1), strict=True):
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(got, expected, rtol=0, atol=most)


def test_a_classification_model_is_ours_only_for_our_formats(tmp_path):
    files = classifier().write(tmp_path)
    netc.load(*files).export_onnx(onnx := tmp_path / "net.onnx")
    models = [netc.cv2.dnn.ClassificationModel(*files), netc.cv2.dnn_ClassificationModel(str(onnx))]
    assert [type(model) for model in models] == [dnn.ClassificationModel, cv2.dnn.ClassificationModel]
    for model in models:
        model.setInputSize(64, 32).setInputScale((0.01, 0.02, 0.03))
    answers = [model.classify(picture(90, 120)) for model in models]
    assert answers[0] == pytest.approx(answers[1], abs=1e-4)


@pytest.mark.parametrize("make", [yolov4, yolov2])
def test_onnx_runtime_runs_an_exported_detector_at_any_size(make, tmp_path):
    model = netc.load(*make().write(tmp_path))
    model.export_onnx(tmp_path / "net.onnx", dynamic=True)
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    for blob in (noise(1, 3, 32, 64) / 100, noise(2, 3, 16, 24) / 100):
        ours, theirs = model.run(blob)["detections"][0, 0], session.run(None, {"data": blob})[0][0, 0]
        assert ours.shape == theirs.shape
        assert np.abs(ours[:, None] - theirs).max(axis=2).min(axis=1).max() < 1e-3  # Near ties may swap places.


@pytest.mark.parametrize("size", [(90, 120), (31, 200), (10, 7)])
def test_letterboxed_boxes_are_in_the_photos_pixels_also_after_converting(size, tmp_path):
    netc.load(*yolov4("letter_box=1").write(tmp_path)).save(tmp_path / "net.netc")
    model = netc.load(tmp_path / "net.netc")
    cv2.imwrite(str(tmp_path / "photo.png"), (photo := picture(*size))[..., ::-1])
    blob, corner, zoom = letterboxed(photo, 64, 32, 127.5)
    np.testing.assert_allclose(model.preprocess(photo), blob, atol=1e-6)
    rows = model.run(model.preprocess(photo))["detections"][0, 0]
    rows = rows[rows[:, 2] >= 0.3]
    boxes = ((rows[:, 3:].reshape(-1, 2, 2) * (64, 32) - corner) * zoom).clip(0, size[::-1]).reshape(-1, 4)
    found = model.detect(tmp_path / "photo.png", 0.3)
    assert found == model.detect(photo[..., ::-1], 0.3, bgr=True)
    assert [each.label for each in found] == list(rows[:, 1])
    assert len(found) > 1
    np.testing.assert_allclose([each.box for each in found], boxes, atol=0.06)


def test_only_a_detector_detects(tmp_path):
    with pytest.raises(netc.ModelError, match="are not detections"):
        netc.load(*classifier().write(tmp_path)).detect(picture(9, 9))
