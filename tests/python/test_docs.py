"""Runs the `python` blocks of each page that uses netc as one program, in a folder that has `models`."""

import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import netc

ROOT = Path(__file__).parents[2]


def examples(page):
    blocks = re.findall(r"^ *```python\n(.*?)^ *```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return "\n".join(map(textwrap.dedent, blocks))


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "netc" in examples(page)]


def test_the_pages_are_found():
    assert {"python.md", "opencv.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(netc.__file__).parents[1]))
    shutil.copytree(ROOT / "models", tmp_path / "models", ignore=shutil.ignore_patterns("resnet", "*.netc"))
    (tmp_path / "examples.py").write_text(examples(page))
    done = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    # A comment after a print gives its output.
    printed = iter(done.stdout.splitlines())
    for promised in re.findall(r"^ *print\(.*\)  # (.*)$", examples(page), re.MULTILINE):
        assert promised in printed, done.stdout
