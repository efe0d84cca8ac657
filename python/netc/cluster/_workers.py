"""What runs on the workers, and how the model gets to them."""

import os
import pickle
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import cloudpickle
from distributed import Client, Scheduler, SchedulerPlugin, WorkerPlugin, get_worker

from .. import _core
from .._errors import DeviceError
from .._model import Model

_ATTEMPTS = 3

_loading = threading.Lock()

# The arguments of _core.ImagePipeline that follow the model.
PipelineOptions = tuple[str, str, bool, int, float | None, int]


@dataclass(frozen=True)
class ShardResult:
    worker: str
    rows: "list[_core.ResultRow]"
    unreadable: list[str]  # Paths.


class _ModelPlugin(WorkerPlugin):
    """The scheduler gives a plugin once to each worker, also to those that join later."""

    def __init__(self, model: Model, options: PipelineOptions) -> None:
        self._pickled = cloudpickle.dumps(model)
        self._options = options
        self._pipeline: _core.ImagePipeline | None = None

    def pipeline(self) -> _core.ImagePipeline:
        """The first shard loads the model. In `setup`, that would hold up the worker's heartbeat."""
        with _loading:
            if self._pipeline is None:
                self._pipeline = _core.ImagePipeline(pickle.loads(self._pickled)._model, *self._options)
                self._pickled = b""
            return self._pipeline


class _Sweeper(SchedulerPlugin):
    """Takes the model off the cluster if its client is killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name = name
        self._client = client

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self._client:
            _remove_model(self.name, scheduler)


@contextmanager
def model_on_workers(client: Client, model: Model, options: PipelineOptions) -> Iterator[str]:
    """Gives the name by which `run_shard` finds it."""
    name = f"netc-{uuid.uuid4().hex}"
    client.register_plugin(_Sweeper(name, client.id))
    try:
        _send_to_workers(client, _ModelPlugin(model, options), name)
        yield name
    finally:
        if client.status == "running":
            with suppress(OSError):  # A scheduler that is gone holds nothing.
                client.run_on_scheduler(_remove_model, name)


def _send_to_workers(client: Client, plugin: WorkerPlugin, name: str) -> None:
    """Dask gives up on all workers if one is lost meanwhile. Only a failure that no loss explains is final."""
    unexplained = 0
    while True:
        before = set(client.nthreads())
        try:
            client.register_plugin(plugin, name=name)
            return
        except OSError as error:
            unexplained += before <= set(client.nthreads())
            if unexplained == _ATTEMPTS:
                raise DeviceError(f"the scheduler cannot send the model to its workers: {error}") from error


def _remove_model(name: str, dask_scheduler: Scheduler) -> None:
    """Does not wait for the workers, since one that has just been lost would then fail a finished job."""
    dask_scheduler.remove_plugin(name)
    if name in dask_scheduler.worker_plugins:
        dask_scheduler.loop.add_callback(dask_scheduler.unregister_worker_plugin, None, name)


def run_shard(model_name: str, setup: str, pickled_entries: bytes) -> ShardResult:
    worker = get_worker()
    entries = pickle.loads(pickled_entries)
    rows = worker.plugins[model_name].pipeline().run(entries, setup)
    failed = (path for (_, path, *_), (_, _, error, _) in zip(entries, rows, strict=True) if error)
    return ShardResult(worker.address, rows, [path for path in failed if not os.access(path, os.R_OK)])
