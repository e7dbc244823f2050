"""Carries out runs on Dask: on a cluster that is there already, or on one that is started here for them."""

import functools
import itertools
import logging
import os
import pickle
import pkgutil
import signal
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from typing import Any

import dask

from hopfloom.base import progress
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.interrupts import HeldInterrupt
from hopfloom.base.machine import thread_count
from hopfloom.base.parameters import Whole
from hopfloom.sweeps.dask_import import Client, KilledWorker, LocalCluster, as_completed, get_worker
from hopfloom.sweeps.plans import ERROR, RELEASE, Outcome, Plan, Run, Shared, carry_out

IN_FLIGHT = 2000  # runs that the scheduler knows of at once
CONNECT_SECONDS = 10
LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # With Dask's default, the memory of every large array is given back and fetched again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**28,
}


def outcomes(
    plan: Plan, runs: list[Run], scheduler: Any, workers: int | None
) -> Generator[tuple[str, Outcome], None, None]:
    """Each run's key and outcome, as they finish."""
    if scheduler is None:
        count = min(len(runs), thread_count() if workers is None else Whole(1, 4096).check("workers", workers))
        threads, connection = max(1, thread_count() // count), _local(count)
    elif workers is None:
        threads, connection = 1, _remote(scheduler)
    else:
        raise HopfloomError("workers sizes a local cluster; a scheduler has workers of its own")

    def task(pickled: bytes, shared: bytes) -> Outcome:
        """Dask sends a local function by value, so a worker without hopfloom fails it and does not die."""
        return pickle.loads(pickled)(pickle.loads(shared))

    with connection as client:
        if scheduler is not None:
            _check_workers(client)
        shared = client.submit(bytes, pickle.dumps(plan.shared), pure=False)  # sent once, and then among the workers
        keys: dict[Any, str] = {}
        waiting, finished = iter(runs), as_completed(loop=client.loop)
        try:
            for _ in runs:
                for run in itertools.islice(waiting, IN_FLIGHT - len(keys)):
                    pickled = pickle.dumps(functools.partial(_carry_out, RELEASE, run, threads))
                    future = client.submit(task, pickled, shared, pure=False)
                    keys[future] = run.key
                    finished.add(future)
                future = next(finished)
                yield keys.pop(future), _outcome(future, client)
        finally:
            if keys and client.status == "running":
                client.cancel(list(keys))


def run_dask(program: str, arguments: list[str]) -> None:
    """Runs Dask's own command, in a process and with children that have been through `dask_import`."""
    with _spawning_cleanly():
        pkgutil.resolve_name(f"distributed.cli.dask_{program}:main")(arguments, f"hopfloom dask {program}")


def _check_workers(client: Any) -> None:
    """Refuses a cluster in which some worker lacks this release. It asks with the standard library alone."""
    answers = client.run(pkgutil.resolve_name, f"{__name__}:RELEASE", on_error="return")
    for address, answer in answers.items():
        if answer != RELEASE and not isinstance(answer, OSError):  # Dask replaces a worker that it cannot reach
            found = f"has hopfloom {answer}" if isinstance(answer, str) else f"cannot import hopfloom ({answer})"
            raise HopfloomError(f"the worker at {address} {found}; install hopfloom {RELEASE} on every worker")


def _carry_out(release: str, run: Run, threads: int, shared: Shared) -> Outcome:
    """Run on a worker. Dask cannot stop a task that has begun, so the run itself checks whether it was cancelled."""
    if release != RELEASE:
        raise HopfloomError(f"the worker has hopfloom {RELEASE}, and the sweep has {release}")
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_cancelled(_: float) -> None:
        if task.state == "cancelled":
            raise HopfloomError("the sweep was stopped")

    token = progress.watcher.set(stop_if_cancelled)
    try:
        return carry_out(run, shared, threads)
    finally:
        progress.watcher.reset(token)


def _outcome(future: Any, client: Any) -> Outcome:
    if future.cancelled():
        raise HopfloomError("the scheduler has gone, or has cancelled the runs; a sweep with an output resumes")
    try:
        return future.result()
    except KilledWorker:
        return {ERROR: "each worker that took this run died, perhaps for want of memory"}
    except Exception as error:  # whatever went wrong there, the other runs go on
        _check_workers(client)  # unless an unfit worker has joined, which would take and fail them all
        return {ERROR: f"{type(error).__name__}: {error}"}


@contextmanager
def _remote(scheduler: Any) -> Iterator[Any]:
    if isinstance(scheduler, Client):
        yield scheduler
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise refusal("scheduler", "an address such as tcp://127.0.0.1:8786, or a Dask Client", scheduler)
    try:
        client = Client(scheduler.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise HopfloomError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            logging.getLogger("hopfloom").warning(
                "waiting for workers; start some with `hopfloom dask worker %s`", scheduler
            )
        yield client


@contextmanager
def _local(workers: int) -> Iterator[Any]:
    """A cluster on this machine. A worker runs whatever it is sent, so it listens on loopback, with TLS keys
    made here.
    """
    with ExitStack() as stack:
        stack.enter_context(_spawning_cleanly())
        stack.enter_context(dask.config.set(LOCAL_SETTINGS))
        with HeldInterrupt(), _children_ignoring_ctrl_c():  # a cluster that is half started cannot be closed
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                security=True,
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},  # it opens that port even with nothing to serve
                memory_limit=None,  # a world refuses what will not fit, whereas a worker at its limit pauses for good
                local_directory=stack.enter_context(tempfile.TemporaryDirectory(prefix="hopfloom-")),
                silence_logs=logging.CRITICAL,
            )
            client = stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))
        try:
            yield client
        finally:
            with HeldInterrupt():
                stack.close()


@contextmanager
def _children_ignoring_ctrl_c() -> Iterator[None]:
    """Blocks Ctrl-C in the processes that are started here, or each worker would print a traceback."""
    resource_tracker.ensure_running()  # starting it clears the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _spawning_cleanly() -> Iterator[None]:
    """A new process first runs the main module again. It is given `worker_main`, and not the user's script.

    Dask also leaves the variables that hold its workers to one thread in our own environment.
    """
    main, environment = sys.modules["__main__"], os.environ.copy()
    spec, main.__spec__ = getattr(main, "__spec__", None), ModuleSpec(f"{__package__}.worker_main", None)
    try:
        yield
    finally:
        main.__spec__ = spec
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
