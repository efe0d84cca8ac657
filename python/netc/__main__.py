"""Runs a program that was written for cv2.dnn or pycaffe, with its nets in netc."""

import argparse
import runpy
import sys
from pathlib import Path

from . import install


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m netc", "%(prog)s [--onnx] (PROGRAM | -m MODULE) [ARGUMENT...]", __doc__, allow_abbrev=False
    )
    parser.add_argument("--onnx", action="store_true", help="also run cv2.dnn's ONNX nets in netc")
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module, as python -m does")
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.command:
        parser.error("name a program")
    program = options.command[0]
    if not options.is_module and not Path(program).exists():
        parser.error(f"there is no file '{program}'; for a module, write -m {program}")
    sys.argv = options.command
    install(onnx=options.onnx)
    if options.is_module:
        runpy.run_module(program, run_name="__main__", alter_sys=True)
        return
    if not getattr(sys.flags, "safe_path", sys.flags.isolated):
        sys.path[0] = str(Path(program).resolve().parent)  # In place of the current folder.
    runpy.run_path(str(Path(program).absolute()), run_name="__main__")


if __name__ == "__main__":
    main()
