"""Runs netrun's folder job on a Dask cluster."""

try:
    import distributed  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("netc.cluster needs Dask; install netc with its extra, as netc[cluster]") from error

from ._job import Tally, run

__all__ = ["Tally", "run"]
