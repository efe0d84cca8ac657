"""The build backend: scikit-build-core's, with a wheel that carries its libraries and installs the two programs."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403  The hooks that stay as they are.


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        plain = work / build.build_wheel(name, config_settings, metadata_directory)
        run_module("auditwheel", "repair", "--zip-compression-level=0", "--wheel-dir", work / "repaired", plain)
        (repaired,) = (work / "repaired").iterdir()
        run_module("wheel", "unpack", "--dest", work / "unpacked", repaired)
        (tree,) = (work / "unpacked").iterdir()
        move_programs(tree)
        move_licences(tree)
        run_module("wheel", "pack", "--dest-dir", work / "repaired", tree)
        shutil.copy(repaired, wheel_directory)
        return repaired.name


def run_module(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True)


def move_programs(tree: Path) -> None:
    """Has them installed as they are. auditwheel would start each through Python, which takes longer than a run."""
    python = f"python{sysconfig.get_python_version()}{'t' if 't' in sys.abiflags else ''}"
    # From the folder of programs to that of packages: in most environments, on Debian, and after pip's --target.
    sites = [f"lib/{python}/site-packages", f"lib64/{python}/site-packages", f"lib/{python}/dist-packages", "."]
    search_path = ":".join(f"$ORIGIN/../{site}/netc.libs" for site in sites)
    for program in (tree / "netc/bin").iterdir():
        subprocess.run(["patchelf", "--set-rpath", search_path, program], check=True)
    (tree / f"{tree.name}.data").mkdir()
    (tree / "netc/bin").rename(tree / f"{tree.name}.data/scripts")


def move_licences(tree: Path) -> None:
    licences = tree / "netc/licenses"
    licences.mkdir(exist_ok=True)
    for file in metadata.files("nanobind") or []:
        if file.name == "LICENSE":
            shutil.copy(str(file.locate()), licences / f"nanobind-{file.parent.name}.txt")
    licences.rename(tree / f"{tree.name}.dist-info/licenses")
