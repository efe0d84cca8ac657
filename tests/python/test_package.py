import re
from pathlib import Path

import netc


def test_the_version_is_the_projects() -> None:
    assert re.search(rf"VERSION {netc.__version__}\b", (Path(__file__).parents[2] / "CMakeLists.txt").read_text())
