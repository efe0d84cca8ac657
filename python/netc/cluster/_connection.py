"""A client of the user's cluster, or of a new one on this machine."""

import logging
import signal
import socket
import ssl
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker

import dask
from distributed import Client, LocalCluster, Security
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError, get_address_host_port, parse_address
from distributed.comm.core import FatalCommClosedError

from .._errors import DeviceError, UsageError

_LOOPBACK = "127.0.0.1"
_STARTS = 3
_HANDSHAKE_SECONDS = 10
_TLS_SETTINGS = "Dask's settings distributed.comm.tls.ca-file, .client.cert and .client.key"


@contextmanager
def connect(scheduler: str | Client | None, workers: int | None) -> Iterator[Client]:
    if scheduler is None:
        with ExitStack() as stack:
            with _deferring_ctrl_c():
                cluster = stack.enter_context(_local_cluster(workers))
                client = stack.enter_context(Client(cluster, set_as_default=False))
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


@contextmanager
def _deferring_ctrl_c() -> Iterator[None]:
    """A cluster that is half started cannot be closed. What starts meanwhile inherits the mask, and never hears it."""
    resource_tracker.ensure_running()  # Its start would unblock the signal.
    heard = []
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: heard.append(True)))
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if heard:
        signal.raise_signal(signal.SIGINT)


def _client_of(address: str) -> Client:
    # A client would take a minute to fail on an unknown protocol, or on settings that do not suit the protocol.
    try:
        get_address_host_port(address)
    except ValueError as error:
        raise UsageError(f"{address!r} is no scheduler's address, such as tcp://HOST:8786: {error}") from error
    security = _security_for(address)
    try:
        if parse_address(address)[0] == "tls":
            _try_handshake(address, security)
        return Client(address, security=security, set_as_default=False)
    except OSError as error:
        cause = error.__cause__ or error
        if isinstance(error, FatalCommClosedError) or isinstance(cause, ssl.SSLError):
            raise DeviceError(
                f"TLS with the scheduler at {address} failed; check that it uses TLS, and {_TLS_SETTINGS} ({cause})"
            ) from error
        raise DeviceError(
            f"cannot reach the scheduler at {address}; check that it runs there, that the address starts with tls:// "
            f"just if it uses TLS, and that it then trusts this client's certificate ({error})"
        ) from error


def _try_handshake(address: str, security: Security) -> None:
    """A client that meets a scheduler without TLS fails in a way that leaves it unable to close."""
    context = security.get_connection_args("client")["ssl_context"]
    try:
        with socket.create_connection(get_address_host_port(address), _HANDSHAKE_SECONDS) as connection:
            context.wrap_socket(connection).close()
    except (ConnectionRefusedError, TimeoutError):
        return  # The client waits for a scheduler that is still starting.


def _security_for(address: str) -> Security:
    try:
        security = Security()
        has_tls = security.get_connection_args("client")["ssl_context"] is not None
    except (OSError, ValueError) as error:
        raise DeviceError(f"the files for TLS cannot be used; check {_TLS_SETTINGS} ({error})") from error
    wants_tls = parse_address(address)[0] in ("tls", "wss")
    if wants_tls and not has_tls:
        raise DeviceError(f"{address} needs certificates for TLS; name their files in {_TLS_SETTINGS}")
    if security.require_encryption and not wants_tls:
        raise DeviceError(f"Dask's settings require TLS, so {address} must start with tls://")
    return security


def _local_cluster(workers: int | None) -> LocalCluster:
    """Whoever reaches a scheduler can run code on its workers, so even this machine's other users need a key."""
    # Dask opens its HTTP ports even without a dashboard. They then serve nothing.
    with dask.config.set({"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []}):
        for _ in range(_STARTS):
            try:
                return LocalCluster(
                    n_workers=workers,
                    host=_LOOPBACK,
                    security=True,
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
                    silence_logs=logging.ERROR,
                )
            except RuntimeError as error:  # A worker was lost as it started.
                failure = error
    raise DeviceError(f"cannot start a cluster on this machine: {failure}") from failure
