"""A client of the user's cluster, or of a new one on this machine."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager

import dask
from distributed import Client, LocalCluster
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError, get_address_host_port

from .._errors import DeviceError, UsageError

_LOOPBACK = "127.0.0.1"


@contextmanager
def connect(scheduler: str | Client | None, workers: int | None) -> Iterator[Client]:
    if scheduler is None:
        with _local_cluster(workers) as cluster, Client(cluster, set_as_default=False) as client:
            yield client
    elif workers is not None:
        raise UsageError("a number of workers applies to a local cluster, and not to a scheduler that is given")
    elif isinstance(scheduler, str):
        with _client_of(scheduler) as client:
            yield client
    else:
        yield scheduler


@contextmanager
def reporting_lost_scheduler() -> Iterator[None]:
    try:
        yield
    except (CancelledError, ClosedClientError, CommClosedError) as error:
        raise DeviceError("the scheduler was lost or restarted; resume once it runs") from error


def _client_of(address: str) -> Client:
    try:
        get_address_host_port(address)  # A client would take a minute to fail on an unknown protocol.
        return Client(address, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"{address!r} is no scheduler's address, such as tcp://HOST:8786: {error}") from error
    except OSError as error:
        raise DeviceError(f"cannot reach the scheduler at {address}; check that it runs there ({error})") from error


def _local_cluster(workers: int | None) -> LocalCluster:
    """Whoever reaches a scheduler can run code on its workers, so even this machine's other users need a key."""
    # Dask opens its HTTP ports even without a dashboard. They then serve nothing.
    with dask.config.set({"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}):
        return LocalCluster(
            n_workers=workers,
            host=_LOOPBACK,
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            silence_logs=logging.ERROR,
        )
