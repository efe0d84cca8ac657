"""Programs that were written for pycaffe run unchanged. OpenCV 4 says what their nets give."""

import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import seeded_nets as nets
from seeded_nets import assert_close

import netc
from netc import caffe

PHOTO = nets.picture(80, 80)
MEAN = np.array([104, 117, 123]).reshape(1, 3, 1, 1)
IMAGES = nets.noise(5, 3, 67, 67)


def face_net(side):
    net = nets.Net((1, 3, side, side))
    x = "data"
    for name in ("conv1", "conv2"):
        net.blobs[f"{name}_prelu"] = [net.random.uniform(0, 0.5, 10)]
        x = net.pool(f"{name}_pool", net.layer(f"{name}_prelu", "PReLU", [net.conv(name, x, 10)], tops=[name]))
    scores = net.conv("conv4-1", x, 2, 1, gain=0.3) if side == 12 else net.fc("conv5-1", x, 10 * 6 * 6, 2)
    net.layer("prob1", "Softmax", [scores])
    net.conv("conv4-2", x, 4, 1)
    return net


def inception():
    net = nets.Net((10, 3, 32, 32))
    x = net.pool("pool1", net.relu(net.conv("conv1", "data", 8, gain=0.02)))
    x = net.concat("mixed", [net.relu(net.conv(f"branch{size}", x, 4, size)) for size in (1, 3, 5)])
    net.layer("prob", "Softmax", [net.fc("fc", x, 12 * 16 * 16, 5)])  # It takes no other size.
    return net


@pytest.fixture
def run(tmp_path, monkeypatch):
    environment = os.environ | {"PYTHONPATH": str(Path(netc.__file__).parents[1])}
    monkeypatch.chdir(tmp_path)
    made = {"pnet": face_net(12), "rnet": face_net(24), "classifier": nets.classifier(), "inception": inception()}
    for stem, net in made.items():
        net.write(tmp_path, stem)
    cv2.imwrite("photo.png", PHOTO)
    np.save("images.npy", IMAGES)
    Path("mean.binaryproto").write_bytes(caffe.io.array_to_blobproto(np.tile(MEAN, (9, 9))).SerializeToString())

    def run_program(name):
        program = Path(__file__).with_name("pycaffe_programs") / f"{name}.py"
        done = subprocess.run([sys.executable, "-m", "netc", program], env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")

    return run_program


def opencv(stem, batch, layer=""):
    net = cv2.dnn.readNetFromCaffe(f"{stem}.prototxt", f"{stem}.caffemodel")
    net.enableFusion(False)
    net.setInput(np.ascontiguousarray(batch, np.float32))
    return net.forward(layer)


def test_an_mtcnn_pyramid(run):
    run("mtcnn")
    got = np.load("mtcnn.npz")
    for side in (60, 42, 29, 20, 14):
        assert_close(got[f"faces{side}"], opencv("pnet", got[f"level{side}"][None], "prob1"))
        assert_close(got[f"boxes{side}"], opencv("pnet", got[f"level{side}"][None], "conv4-2"))
    assert_close(got["scores"], opencv("rnet", got["crops"], "prob1"))


def test_a_classifier_with_a_transformer(run):
    run("classify")
    got = np.load("classify.npz")
    whole = PHOTO.transpose(2, 0, 1)[None] - MEAN
    crops = np.concatenate(
        [whole[..., y : y + 67, x : x + 67] for y, x in [(0, 0), (0, 13), (13, 0), (13, 13), (6, 6)]]
    )
    assert_close(got["corner"], opencv("classifier", crops[:1]))
    assert_close(got["centre"], opencv("classifier", np.concatenate([whole, whole[:, :, ::-1]])[..., 6:73, 6:73]))
    assert_close(got["crops"], opencv("classifier", np.concatenate([crops, crops[..., ::-1]])).mean(0, keepdims=True))
    assert_close(got["restored"], PHOTO[:67, :67, ::-1].astype(np.float32) / 255)


def test_feature_extraction(run):
    run("features")
    got = np.load("features.npz")
    for name in ("one_by_one", "fc6"):
        assert_close(got[name], opencv("classifier", IMAGES, "fc6_relu"))
    assert_close(got["prob"], opencv("classifier", IMAGES))
    assert_close(got["pooled"], opencv("classifier", IMAGES[-1:], "pool1"))
    assert_close(got["unrectified"], opencv("classifier", IMAGES[-1:], "fc6"))
    assert got["shapes"].tolist() == [[2, channels] for channels in (3, 12, 12, 12, 16, 16, 32, 8, 8)]


def test_net_surgery(run):
    run("surgery")
    expected = opencv("classifier", IMAGES)[..., None, None]
    assert_close(opencv("sliding", IMAGES), expected)
    assert_close(netc.load("sliding.caffemodel").run(IMAGES)["prob"], expected)


def test_deepdream(run):
    run("dream")
    got = np.load("dream.npz")
    Path("inception.prototxt").write_text("".join(inception().prototxt.splitlines(True)[:-2]))
    for stride in (4, 2):
        image, gradient, energies = (got[f"{name}{stride}"] for name in ("image", "gradient", "energies"))
        assert (np.diff(energies) > 0).all()
        # The slope along the gradient is its length, and along any direction their product.
        for direction in (gradient, gradient * (nets.noise(*image.shape) > 0)):
            step = 0.05 * direction / np.abs(direction).max()
            above, below = (
                np.square(opencv("inception", image + side), dtype=float).sum() / 2 for side in (step, -step)
            )
            assert (above - below) / 2 == pytest.approx((gradient * step).sum(), rel=5e-3)
