"""Programs that were written for OpenCV 4 give its results, on OpenCV 4 and 5."""

import os
import pickle
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
import seeded_nets as nets
from seeded_darknets import yolov4_tiny

import netc.cv2
import netc.dnn

PROGRAMS = sorted(path.stem for path in Path(__file__).parent.glob("programs/*.py"))
RUN_ALL = f"""
import pickle, runpy, sys
import cv2
ran = {{name: runpy.run_module(name) for name in {PROGRAMS}}}
answers = {{name: (type(each["net"]).__module__, each["results"]) for name, each in ran.items()}}
pickle.dump((cv2.__version__, answers), sys.stdout.buffer)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    shutil.copytree(Path(__file__).with_name("programs"), folder, dirs_exist_ok=True)
    (folder / "run_all.py").write_text(RUN_ALL)
    made = {"detector": nets.detector(), "age": nets.classifier(8), "gender": nets.classifier(2)}
    for stem, net in (
        made | {"colorizer": nets.colorizer(), "pose": nets.pose_net(), "edges": nets.edge_net()}
    ).items():
        net.write(folder, stem)
    yolov4_tiny().write(folder)
    np.save(folder / "centres.npy", np.random.default_rng(0).integers(-100, 100, (313, 2)))
    cv2.imwrite(str(folder / "photo.png"), nets.picture(240, 320))
    return folder


@cache
def answers(folder, opencv, *options):
    paths = [Path(netc.__file__).parents[1], *([Path(sys.prefix, "opencv5")] if opencv == "5" else [])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    done = subprocess.run([sys.executable, *options, "run_all.py"], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    version, by_program = pickle.loads(done.stdout)
    assert version.startswith(opencv), "scripts/install-python-packages test installs both"
    return by_program


def assert_opencvs(results, program, folder):
    module, expected_results = answers(folder, "4")[program]
    assert module == "cv2.dnn"
    assert len(results) == len(expected_results) > 1
    for got, expected in zip(results, expected_results, strict=True):
        if (expected.dtype, expected.shape[1:]) == (np.int32, (4,)):  # Boxes are cut to whole pixels.
            np.testing.assert_allclose(got, expected, rtol=0, atol=1, strict=True)
        else:
            nets.assert_close(got, expected)


@pytest.mark.parametrize("opencv", ["4", "5"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_runs_unchanged(program, opencv, folder):
    module, results = answers(folder, opencv, "-m", "netc")[program]
    assert module.startswith("netc")
    assert_opencvs(results, program, folder)


@pytest.mark.parametrize("program", [name for name in PROGRAMS if name != "library"])
def test_a_program_runs_with_one_import_changed(program, folder, monkeypatch):
    monkeypatch.chdir(folder)
    exec(Path(f"{program}.py").read_text().replace("import cv2", "from netc import cv2"), ours := {})
    assert type(ours["net"]) is netc.dnn.Net
    assert_opencvs(ours["results"], program, folder)


def test_other_formats_stay_opencvs(tmp_path):
    model = netc.load(*nets.classifier().write(tmp_path))
    model.export_onnx(tmp_path / "net.onnx")
    for read in (netc.cv2.dnn.readNet, netc.cv2.dnn.readNetFromONNX):
        net = read(str(tmp_path / "net.onnx"))
        assert type(net) is cv2.dnn.Net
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


def test_our_errors_have_opencvs_fields_and_none_of_its_last_errors():
    with pytest.raises(cv2.error):
        cv2.resize(None, (1, 1))
    with pytest.raises(cv2.error) as caught:
        netc.cv2.dnn.readNetFromCaffe("absent.prototxt")
    error = caught.value
    assert (error.file, error.line, error.func, error.code) == ("absent.prototxt", None, "", cv2.Error.StsError)
    assert error.err == error.msg == str(error)
