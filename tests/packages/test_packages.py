"""Runs docs/install.md's examples outside the checkout, on what scripts/package has made."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "LD_LIBRARY_PATH")}


def example(words, language="sh", page="install.md"):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return next(block for block in blocks if words in block)


def shell(script, folder, prefix):
    environment = ENVIRONMENT | {"PREFIX": str(prefix), "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def newest(pattern):
    return max((ROOT / "dist").glob(pattern), key=os.path.getmtime)


@pytest.fixture
def models(tmp_path):
    return shutil.copytree(ROOT / "models", tmp_path / "models", ignore=shutil.ignore_patterns("resnet", "*.netc"))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    shell(example("cmake --install"), ROOT, folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    subprocess.run(["dpkg-deb", "--extract", newest("netc_*.deb"), folder], check=True)
    return folder / "usr"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (folder / "dist").mkdir()
    shutil.copy(newest("netc-*.whl"), folder / "dist")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    shell(example("pip install"), folder, folder / "venv")
    return folder / "venv"


@pytest.mark.parametrize("package", ["installed", "deb", "wheel"])
def test_the_programs_run_the_demo(package, models, request):
    prefix = request.getfixturevalue(package)
    assert shell("command -v netc netrun", models, prefix).split() == [f"{prefix}/bin/netc", f"{prefix}/bin/netrun"]
    assert "3  three" in shell(example("netrun digits.netc"), models, prefix)


@pytest.mark.parametrize("package", ["installed", "deb"])
def test_a_cmake_project_runs_the_demo(package, models, request):
    (models / "CMakeLists.txt").write_text(example("find_package", "cmake"))
    (models / "main.cpp").write_text(example("main(", "cpp", "library.md"))
    assert shell(example("build/app"), models, request.getfixturevalue(package)).endswith("\nthree\n")


def test_the_library_brings_its_own_protobuf_with_its_licence(deb):
    libraries = shell(f"ldd {next(deb.glob('lib/**/libnetc.so'))}", deb, deb)
    assert libraries.count(f"=> {deb}") == 2
    assert "libprotobuf" not in libraries
    assert all(list(deb.glob(f"share/doc/netc/licenses/{name}*")) for name in ("libprotobuf", "libonnx"))


def test_a_c_program_runs_the_demo(installed, models):
    (models / "main.c").write_text(example("main(", "c", "library.md"))
    assert shell(example("pkg-config"), models, installed) == "a 2\n"
    (models / "CMakeLists.txt").write_text(example("find_package", "cmake").replace("CXX", "C").replace(".cpp", ".c"))
    assert shell(example("build/app"), models, installed).endswith("\na 2\n")


def test_the_deb_names_the_libraries_that_it_needs():
    needs = subprocess.check_output(["dpkg-deb", "--field", newest("netc_*.deb"), "Depends"], text=True)
    assert all(name in needs for name in ("libprotobuf", "libonnx", "libcpuinfo", "opencl"))


def test_the_manual_pages_are_sound_and_have_every_option(installed):
    pages = sorted((installed / "share/man/man1").iterdir())
    assert {"netc.1", "netc-convert.1", "netrun.1"} <= {page.name for page in pages}
    for page in pages:
        shown = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou", page], capture_output=True, text=True)
        assert shown.stderr == ""
        options = set(re.findall(r"--[a-z][a-z-]+", shell(page.stem.replace("-", " ", 1) + " --help", ROOT, installed)))
        assert "--help" in options
        assert options <= set(re.findall(r"--[a-z][a-z-]+", shown.stdout))


def test_python_runs_the_demo(wheel, models):
    (models / "app.py").write_text("""import netc
model = netc.load("digits.prototxt", scale=16 / 255, labels="digits.txt")
print(model.labels[model.run(model.preprocess("digit.png"))["prob"].argmax()])
model.export_onnx("digits.onnx")
net = netc.dnn.readNetFromCaffe("digits.prototxt", "digits.caffemodel")
net.setInput(model.preprocess("digit.png"))
print(net.forward().argmax())""")
    assert shell("python app.py", models, wheel) == "three\n3\n"
    assert "netc[cluster]" in shell("! netrun-cluster digits.prototxt . --results=out.jsonl 2>&1", models, wheel)


def test_a_program_for_pycaffe_runs_the_demo(wheel, models):
    (models / "app.py").write_text("""import caffe, numpy
net = caffe.Net("digits.prototxt", "digits.caffemodel", caffe.TEST)
print(net.forward_all(data=numpy.load("input.npy"))["prob"].argmax())""")
    assert shell("python -m netc app.py", models, wheel) == "2\n"
    assert "netc[caffe]" in shell("! python -c 'import netc.caffe.proto.caffe_pb2' 2>&1", models, wheel)
    assert list(wheel.glob("lib/*/site-packages/netc/caffe.desc"))


def test_the_wheel_carries_its_libraries_with_their_licences(wheel):
    (module,) = wheel.glob("lib/*/site-packages/netc/_core.*.so")
    for binary in (module, wheel / "bin/netc", wheel / "bin/netrun"):
        libraries = dict(re.findall(r"(lib[\w+]+)\S* => (\S+)", shell(f"ldd {binary}", wheel, wheel)))
        outside = {name for name, path in libraries.items() if not Path(path).is_relative_to(wheel)}
        assert "libc" in outside
        assert outside <= {"libc", "libm", "libmvec", "libpthread", "libdl", "libgcc_s", "libstdc++", "libz"}
    assert list(wheel.glob("lib/*/site-packages/netc-*.dist-info/licenses/libprotobuf*"))
    assert (module.parent / "_core.pyi").exists()
