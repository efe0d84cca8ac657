"""netc/dnn.h against cv::dnn, through tests/dnn/program.cpp."""

import re
import subprocess
from pathlib import Path

import pytest
import seeded_nets as nets
from seeded_darknets import yolov4

import netc

ROOT = Path(__file__).parents[2]
PROGRAM = Path(netc.__file__).parents[2] / "tests/netc_dnn_program"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nets")
    nets.detector().write(folder, "detector")
    nets.colorizer().write(folder, "colorizer")
    nets.classifier().write(folder, "classifier")
    nets.edge_net().write(folder, "edges")
    odd = nets.Net((1, 2))
    odd.blobs["odd"] = [nets.noise(2)]
    fields = "convolution_param { kernel_size: [1, 3] bias_term: false } pooling_param { pool: AVE }"
    odd.layer("odd", "Odd", ["data"], fields + " power_param { scale: 0.5 }")
    odd.write(folder, "odd")
    pose = netc.load(*nets.pose_net().write(folder, "pose"), input_shapes={"image": (1, 3, 67, 67)}, outputs="conv1")
    pose.export_onnx(folder / "pose.onnx")
    yolo = yolov4()
    yolo.cfg = yolo.cfg.replace("new_coords=1", "")  # Debian's OpenCV has another rule for it.
    yolo.write(folder)
    nets.picture(90, 120).tofile(folder / "photo.bgr")
    return folder


@pytest.mark.parametrize(
    "step", ["faces", "layers", "sizes", "colors", "pyramid", "edges", "yolo", "formats", "mistakes"]
)
def test_a_program_gives_opencvs_results(step, folder):
    done = subprocess.run([PROGRAM, step], cwd=folder, capture_output=True, text=True)
    assert re.fullmatch(r"[1-9]\d* results agree\n", done.stdout), done.stderr


@pytest.mark.parametrize("header", ["netc.h", "error.h", "session.h", "version.h"])
def test_the_other_headers_name_their_standard_in_one_error(header):
    command = ["c++", "-std=c++11", "-fsyntax-only", "-I", ROOT / "include", "-xc++", "-"]
    done = subprocess.run(command, input=f"#include <netc/{header}>", capture_output=True, text=True)
    (error,) = re.findall(r"error: .*", done.stderr)
    assert "-std=c++20" in error
