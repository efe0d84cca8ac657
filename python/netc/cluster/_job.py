"""The client's part: it hands out shards, and writes their lines in order. Dask decides where they run."""

import itertools
import logging
import math
import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from distributed import Client, Future, KilledWorker

from .. import _core
from .._errors import DeviceError, FileError, UsageError
from .._files import Path
from .._model import Model, Precision
from ._connection import connect, reporting_lost_scheduler
from ._workers import ShardResult, model_on_workers, run_shard

_MOST_IMAGES = 256  # In a shard.
_MOST_VALUES = 2**20  # In a shard's outputs, which its lines may spell out.
_SHARDS_PER_THREAD = 4  # Under way at once, so that no worker waits for the client.

_log = logging.getLogger("netc.cluster")


@dataclass(frozen=True)
class Tally:
    """Counts of images, with those of an earlier run that is resumed."""

    total: int
    done: int
    resumed: int
    failed: int
    ranked: int
    """Those that have a class number in the list, and a result. The next two are among them."""
    top1: int
    top5: int
    postponed: int
    """Those that lacked memory even alone. They have no line and are not done, so resuming tries them again."""


def run(
    model: Model,
    pictures: Path | Sequence[Path],
    results: Path,
    *,
    scheduler: str | Client | None = None,
    workers: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    root: Path | None = None,
    device: str | None = None,
    precision: Precision | None = None,
    top: int = 5,
    threshold: float | None = None,
    shard: int | None = None,
    on_progress: Callable[[Tally], object] | None = None,
) -> Tally:
    """Writes netrun's line for each image of some folders or lists, which the workers must see at the same paths.

    Without a `scheduler`, it starts a cluster of so many `workers` on this machine. docs/clusters.md has the rest.
    """
    places = [pictures] if isinstance(pictures, str | os.PathLike) else list(pictures)
    if not places or not all(map(os.fspath, [*places, results])):
        raise UsageError("the images and the file of results must each be named")
    if resume and overwrite:
        raise UsageError("results can be resumed or overwritten, but not both")
    for name, count in {"workers": workers, "top": top, "shard": shard}.items():
        if count is not None and not 0 < count < 2**31:
            raise UsageError(f"{name} must be a positive count, but is {count}")
    if threshold is not None and not 0 <= threshold <= 1:
        raise UsageError(f"threshold must be from 0 to 1, but is {threshold}")

    found = _core.ImageSet(places, root)
    for note in found.passed_over:
        _log.warning("%r", note)
    own_device, _, own_precision, tune = model._placement
    arithmetic = str(precision or own_precision).lower()
    with (
        reporting_lost_scheduler(),
        connect(scheduler, workers) as client,
        closing(
            _core.JobState(model._model, places, found, results, resume, overwrite, arithmetic, top, threshold)
        ) as state,
    ):
        start = Tally(*state.tally())
        if start.done == start.total:
            return start
        size = shard or _shard_size(model, start.total - start.done, _threads_of(client))
        options = ((device or own_device).lower(), arithmetic, tune, top, threshold, size)
        with model_on_workers(client, model, options) as model_name:
            for result in _results_in_order(client, model_name, state, size):
                _record(result, state)
                if on_progress:
                    on_progress(Tally(*state.tally()))
        return Tally(*state.tally())


def _threads_of(client: Client) -> int:
    threads: int = sum(client.nthreads().values())
    if threads == 0:
        _log.warning("the cluster has no worker; waiting for one")
    return max(threads, 1)


def _shard_size(model: Model, pictures: int, threads: int) -> int:
    values = sum(math.prod(output.shape[1:]) for output in model.outputs)
    fair_share = math.ceil(pictures / (_SHARDS_PER_THREAD * threads))
    return max(1, min(_MOST_IMAGES, _MOST_VALUES // max(values, 1), fair_share))


def _results_in_order(client: Client, model_name: str, state: _core.JobState, size: int) -> Iterator[ShardResult]:
    under_way: deque[tuple[Future, list[_core.EntryRow]]] = deque()
    priorities = itertools.count(0, -1)

    def submit(entries: "list[_core.EntryRow]") -> Future:
        # Pickled, since Dask would search a list for tasks and keys.
        task = (run_shard, model_name, state.setup, pickle.dumps(entries))
        future: Future = client.submit(*task, pure=False, priority=next(priorities))
        return future

    room, next_count = 0, 0.0
    while True:
        if time.monotonic() >= next_count:  # Workers come and go.
            room, next_count = _SHARDS_PER_THREAD * _threads_of(client), time.monotonic() + 1
        while len(under_way) < room and (entries := state.take(size)):
            under_way.append((submit(entries), entries))
        if not under_way:
            return
        future, entries = under_way.popleft()
        try:
            result = future.result()
        except KilledWorker:  # Dask blames every task that a lost worker held, so each picture gets its own trial.
            yield from (_result_of_one(submit([entry]), entry[0]) for entry in entries)
        else:
            yield result


def _result_of_one(future: Future, picture: str) -> ShardResult:
    try:
        result: ShardResult = future.result()
    except KilledWorker as error:
        raise DeviceError(f"every worker that took {picture!r} died; see their logs, and then resume") from error
    return result


def _record(result: ShardResult, state: _core.JobState) -> None:
    # Such a failure is the worker's. As a line, it would pass for the picture's, and never be tried again.
    for path in result.unreadable:
        if os.access(path, os.R_OK):
            raise FileError(f"{path}: worker {result.worker} cannot read it; mount it there at this path, and resume")
    state.add(result.rows)
    for _, name, error, _ in result.rows:
        if error:
            _log.error("%r: %s", name, error)
