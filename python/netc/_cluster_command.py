"""The program netrun-cluster. It lies outside netc.cluster so that it can say when Dask is missing."""

import argparse
import logging
import signal
import sys
import time
from dataclasses import astuple
from typing import TYPE_CHECKING, get_args

from ._core import describe_totals, version
from ._errors import Error, UsageError
from ._model import Precision, load

if TYPE_CHECKING:
    from .cluster import Tally

_log = logging.getLogger("netc.cluster")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("netrun-cluster", description="Runs netrun's folder job on a Dask cluster.")
    add = parser.add_argument
    add("model", metavar="MODEL", help="A .netc file, or a prototxt with its caffemodel beside it")
    add("pictures", metavar="IMAGES", nargs="+", help="Folders, lists or images, which the workers can read too")
    add("--results", metavar="FILE", required=True, help="Write a line of JSON for each")
    add("--resume", action="store_true", help="Run only the images that --results has no line for")
    add("--overwrite", action="store_true", help="Replace the lines that --results holds")
    add("--scheduler", metavar="ADDRESS", help="Such as tcp://HOST:8786 (default: start a cluster on this machine)")
    add("--workers", metavar="N", type=int, help="The processes of a cluster on this machine")
    add("--root", metavar="DIR", help="Where a list's paths start (default: beside it, or else here)")
    add("--device", metavar="NAME", help="Each worker's: cpu (default), gpu[:N] or opencl[:N]")
    add("--precision", type=str.lower, choices=get_args(Precision), help="Each worker's, as in netrun (default: fp32)")
    add("--top", metavar="N", type=int, default=5, help="How many classes to give (default: 5)")
    add("--threshold", metavar="X", type=float, help="The least score of a detection (default: 0.5)")
    add("--shard", metavar="N", type=int, help="The images in one task (default: up to 256)")
    add("--version", action="version", version=f"%(prog)s {version}")
    return parser


def _show_progress(tally: "Tally") -> None:
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # Python drops an interrupt that lands in a finalizer.
        raise KeyboardInterrupt
    if sys.stderr.isatty():
        print(f"{tally.done} of {tally.total}", end="\r", file=sys.stderr)


def _interrupt(*_: object) -> None:
    """Dask would log each task and connection that is cut short, and a second Ctrl-C would cut the closing short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
    raise KeyboardInterrupt


def main() -> int:
    options = vars(_parser().parse_intermixed_args())
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("netrun-cluster: %(message)s"))
    _log.addHandler(handler)
    signal.signal(signal.SIGINT, _interrupt)
    start = time.monotonic()
    try:
        if options["results"] == "-":
            raise UsageError("--results takes a file")
        from .cluster import run

        model = load(options.pop("model"), threads=1)
        for note in model.notes:
            _log.warning("%s", note)
        tally = run(model, **options, on_progress=_show_progress)
    except (Error, OSError, ModuleNotFoundError) as error:
        _log.error("error: %s", getattr(error, "_with_flags", None) or error)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        print("netrun-cluster: stopped; add --resume to go on", file=sys.stderr)
        return 130
    print(describe_totals(astuple(tally), time.monotonic() - start))
    return 1 if tally.failed or tally.postponed else 0


if __name__ == "__main__":
    sys.exit(main())
