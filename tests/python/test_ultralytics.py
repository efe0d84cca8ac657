"""From a photo to boxes, with ONNX files that are laid out as Ultralytics exports them."""

import cv2
import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from seeded_nets import letterboxed, picture

import netc

NAMES = ("cat", "it's: a 'dog'", 'a "b"')
V5 = {"stride": 32, "names": dict(enumerate(NAMES))}
V8 = V5 | {"task": "detect", "imgsz": [32, 64]}


def export(path, layout, metadata, others=0, sides=(32, 64)):
    """A box for each 8 x 8 pixels, of up to 64 x 32."""
    fields = 4 + (layout == "yolov5") + len(NAMES) + others
    constants = {
        "weights": np.random.default_rng(0).normal(0, 0.1, (fields, 3, 8, 8)).astype(np.float32),
        "units": np.float32([64, 32, 64, 32] + [1] * (fields - 4))[:, None],
        "shape": np.array([0, fields, -1]),
    }
    nodes = [
        helper.make_node("Conv", ["images", "weights"], ["logits"], strides=[8, 8]),
        helper.make_node("Sigmoid", ["logits"], ["shares"]),
        helper.make_node("Reshape", ["shares", "shape"], ["planes"]),
        helper.make_node("Mul", ["planes", "units"], ["pixels"]),
        helper.make_node("Transpose", ["pixels"], ["output0"], perm=[0, 2, 1] if layout == "yolov5" else [0, 1, 2]),
    ]
    ports = [("images", ["batch", 3, *sides]), ("output0", [None] * 3)]
    inputs, outputs = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name, shape in ports)
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "yolo", inputs, outputs, tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    path.write_bytes(model.SerializeToString())
    return path


def decoded_by_hand(path, layout, photo, least, overlap):
    blob, corner, zoom = letterboxed(photo, 64, 32, 114)
    rows = onnxruntime.InferenceSession(path).run(None, {"images": blob})[0][0]
    rows = rows if layout == "yolov5" else rows.T
    scores = rows[:, 5:8] * rows[:, 4:5] if layout == "yolov5" else rows[:, 4:7]
    boxes = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]])
    kept = cv2.dnn.NMSBoxesBatched(boxes, scores.max(axis=1), scores.argmax(axis=1), least, overlap)
    corners = np.stack([boxes[kept, :2], boxes[kept, :2] + boxes[kept, 2:]], axis=1)
    pixels = ((corners - corner) * zoom).clip(0, photo.shape[1::-1]).reshape(-1, 4)
    return scores[kept].argmax(axis=1), scores[kept].max(axis=1), pixels


def assert_found(found, expected):
    labels, scores, boxes = expected
    assert 1 < len(found) < 32
    assert [each.label for each in found] == list(labels)
    np.testing.assert_allclose([each.score for each in found], scores, atol=1e-5)
    np.testing.assert_allclose([each.box for each in found], boxes, atol=0.06)


PHOTO = picture(60, 130)


@pytest.mark.parametrize(
    ("layout", "metadata", "others", "sides"),
    [
        ("yolov5", V5, 0, (32, 64)),
        ("yolov5", V5 | {"names": list(NAMES)}, 0, (32, 64)),
        ("yolov8", V8, 0, ("height", "width")),
        ("yolov8", V8 | {"task": "pose", "kpt_shape": [2, 3]}, 6, (32, 64)),
    ],
)
def test_the_metadata_leads_to_the_boxes_that_one_decodes_by_hand(layout, metadata, others, sides, tmp_path):
    path = export(tmp_path / "net.onnx", layout, metadata, others, sides)
    netc.load(path).save(tmp_path / "net.netc")
    for model in (netc.load(path), netc.load(tmp_path / "net.netc"), netc.load(path, device="reference")):
        assert [output.name for output in model.outputs] == ["output0", "detections"]
        assert model.labels == NAMES
        found = model.detect(PHOTO, 0.1)
        assert_found(found, decoded_by_hand(path, layout, PHOTO, 0.1, 0.45 if layout == "yolov5" else 0.7))
        assert found[0].name == NAMES[found[0].label]
    for outputs in (["detections"], ["shares", "detections"], ["output0"]):
        assert [output.name for output in netc.load(path, outputs=outputs).outputs] == outputs


@pytest.mark.parametrize(("layout", "other"), [("yolov5", "yolov8"), ("yolov8", "yolov5")])
def test_without_metadata_an_option_says_what_the_output_means(layout, other, tmp_path):
    path = export(tmp_path / "net.onnx", layout, {})
    with pytest.raises(netc.ModelError, match="say so with boxes"):
        netc.load(path).detect(PHOTO)
    with pytest.raises(netc.ModelError, match=r"and not N x .*; check boxes"):
        netc.load(path, boxes=other)
    with pytest.raises(netc.ModelError, match="overlap is for"):
        netc.load(path, overlap=0.3)
    netc.load(path).save(tmp_path / "net.netc")
    for source in (path, tmp_path / "net.netc"):
        model = netc.load(source, boxes=layout, overlap=0.5, resize="letterbox", color="rgb", scale=1 / 255)
        assert_found(model.detect(PHOTO, 0.1), decoded_by_hand(path, layout, PHOTO, 0.1, 0.5))


@pytest.mark.parametrize(
    "change", [{"task": "obb"}, {"end2end": True}, {"args": {"nms": True}}, {"names": {0: "one"}}, {"names": "{1: '"}]
)
def test_an_output_that_may_mean_something_else_is_not_decoded(change, tmp_path):
    model = netc.load(export(tmp_path / "net.onnx", "yolov8", V8 | change))
    assert [output.name for output in model.outputs] == ["output0"]
