"""Runs netrun's folder job on a Dask cluster."""

try:
    import cryptography  # noqa: F401  # Dask needs it for TLS, but does not install it.
    import distributed  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"netc.cluster needs {error.name}; install netc with its extra, as netc[cluster]"
    ) from error

from ._job import Tally, run

__all__ = ["Tally", "run"]
