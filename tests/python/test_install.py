"""`python -m netc` and `netc.install()`, each in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import seeded_nets as nets

import netc


@pytest.fixture
def python(tmp_path):
    netc.load(*nets.classifier().write(tmp_path)).export_onnx(tmp_path / "net.onnx")
    (tmp_path / "src").mkdir()

    def run(program, *options, arguments=(), status=0):
        (tmp_path / "src/app.py").write_text(program)
        environment = os.environ | {"PYTHONPATH": str(Path(netc.__file__).parents[1])}
        command = [sys.executable, *options, *([] if "src.app" in options else ["src/app.py"]), *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout.strip()

    return run


@pytest.mark.parametrize("options", [(), ("-m", "src.app")])
def test_a_program_starts_as_python_starts_it(python, options):
    program = "import sys; print(__name__, __file__, sys.path[0], sys.argv[1:], sys.modules['__main__'].__file__)"
    arguments = ("--onnx", "-m", "-h", "--", "a b")
    assert python(program, "-m", "netc", *options, arguments=arguments) == python(
        program, *options, arguments=arguments
    )


def test_a_programs_end_is_passed_on(python):
    python("raise SystemExit(7)", "-m", "netc", status=7)
    assert 'app.py", line 1' in python("1 / 0", "-m", "netc", status=1)
    assert "there is no file 'absent.py'" in python("", "-m", "netc", "absent.py", status=2)


def test_nothing_is_imported_or_replaced_unasked(python):
    program = """
import importlib.util, sys
import netc
assert importlib.util.find_spec("caffe") is None
netc.install()
assert importlib.util.find_spec("cv2").origin.endswith("cv2/__init__.py")
netc.dnn.readNet("net.prototxt", "net.caffemodel")
print([name for name in ("cv2", "caffe", "netc.caffe") if name in sys.modules])
"""
    assert python(program) == "[]"
    assert python("from netc import cv2 as ours\nimport cv2\nprint(cv2.dnn.Net is ours.dnn.Net)") == "False"


@pytest.mark.parametrize("start", ["netc.install(); import cv2", "import cv2; netc.install()", "import netc.cv2"])
def test_opencv_is_extended_in_any_order(python, start):
    program = f"""
import netc, pickle
{start}
netc.install(); netc.install()
import cv2.data
from cv2.dnn import *
assert type(readNet("net.prototxt", "net.caffemodel")) is netc.dnn.Net is cv2.dnn_Net
assert pickle.loads(pickle.dumps(cv2.setNumThreads)) is cv2.setNumThreads
cv2.setNumThreads(nthreads=1)
print(cv2.getNumThreads(), type(readNet("net.onnx")).__module__, cv2.data.haarcascades.startswith(cv2.__path__[0]))
"""
    assert python(program) == "1 cv2.dnn True"


def test_caffe_and_its_submodules_are_ours(python):
    program = """
import caffe.proto.caffe_pb2, caffe.io, importlib.util
from caffe.proto import caffe_pb2
import netc.caffe as ours
assert (caffe, caffe.io, caffe_pb2) == (ours, ours.io, ours.proto.caffe_pb2)
print(caffe.__spec__.name, caffe.Net.__name__, importlib.util.find_spec("caffe.absent"))
"""
    assert python(program, "-m", "netc") == "netc.caffe Net None"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_get_the_same(python, method):
    program = f"""
import multiprocessing
from cv2.dnn import readNetFromONNX
net = readNetFromONNX("net.onnx")
def kind():
    return type(net).__module__.partition(".")[0]
if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        print(kind(), pool.apply(kind))
"""
    assert python(program, "-m", "netc", "--onnx") == "netc netc"


def test_opencvs_error_catches_those_of_our_dnn_module(python):
    program = """
import cv2
from netc import dnn
try:
    dnn.readNetFromCaffe("absent.prototxt")
except cv2.error as error:
    print(error.file)
"""
    assert python(program) == "absent.prototxt"


def test_without_opencv_our_dnn_module_stands_alone(python):
    program = """
import sys
sys.modules["cv2"] = None
from netc import dnn
from netc.dnn import *
assert Net().empty() and not hasattr(dnn, "softNMSBoxes")
print(readNet("net.onnx").getUnconnectedOutLayersNames())
for mistake in (Net().forward, lambda: readNet("net.pb")):
    try:
        mistake()
    except error as caught:
        print(str(caught)[:16])
"""
    assert python(program).splitlines() == ["('prob',)", "the net is empty", "without OpenCV,"]
