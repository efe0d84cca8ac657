"""Programs that were written for OpenCV 4 give its results when one import is changed."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import seeded_nets as nets

import netc.cv2
import netc.dnn


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    made = {"detector": nets.detector(), "age": nets.classifier(8), "gender": nets.classifier(2)}
    for stem, net in (
        made | {"colorizer": nets.colorizer(), "pose": nets.pose_net(), "edges": nets.edge_net()}
    ).items():
        net.write(folder, stem)
    np.save(folder / "centres.npy", np.random.default_rng(0).integers(-100, 100, (313, 2)))
    cv2.imwrite(str(folder / "photo.png"), nets.picture(240, 320))
    return folder


@pytest.mark.parametrize("program", sorted(Path(__file__).parent.glob("programs/*.py")), ids=lambda path: path.stem)
def test_a_program_gives_opencvs_results(program, folder, monkeypatch):
    monkeypatch.chdir(folder)
    theirs, ours = {}, {}
    exec(program.read_text(), theirs)
    exec(program.read_text().replace("import cv2", "from netc import cv2"), ours)
    assert isinstance(theirs["net"], cv2.dnn.Net)
    assert isinstance(ours["net"], netc.dnn.Net)
    assert len(ours["results"]) == len(theirs["results"]) > 1
    for got, expected in zip(ours["results"], theirs["results"], strict=True):
        nets.assert_close(got, expected)


def test_other_formats_stay_opencvs(tmp_path):
    model = netc.load(*nets.classifier().write(tmp_path))
    model.export_onnx(tmp_path / "net.onnx")
    for read in (netc.cv2.dnn.readNet, netc.cv2.dnn.readNetFromONNX):
        net = read(str(tmp_path / "net.onnx"))
        assert isinstance(net, cv2.dnn.Net)
        net.setInput(blob := nets.noise(1, 3, 67, 67))
        nets.assert_close(net.forward(), model.run(blob)["prob"])


def test_one_clause_catches_the_errors_of_both():
    assert netc.cv2.error is cv2.error
    with pytest.raises((netc.cv2.error, KeyError), match="absent") as caught:
        netc.cv2.dnn.readNetFromCaffe("absent.prototxt")
    assert isinstance(caught.value, netc.FileError)
    assert "absent" in caught.value.msg
    with pytest.raises(netc.cv2.error):
        netc.cv2.resize(None, (1, 1))
