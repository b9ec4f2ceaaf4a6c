"""The threads, processes and memory that work may use."""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import cloudpickle
import psutil
from threadpoolctl import ThreadpoolController

from simlab.lib import GB, Skip
from simlab.similarities.engine import machine

T = TypeVar("T")


@dataclass(frozen=True)
class Resources:
    """The threads and the bytes of memory that the work in hand may use."""

    threads: int = machine.cores()
    memory: float = 4 * GB

    @contextmanager
    def applied(self) -> Iterator[None]:
        token = _resources.set(self)
        try:
            yield
        finally:
            _resources.reset(token)


_resources = ContextVar("resources", default=Resources())  # noqa: B039 (it is frozen)
resources = _resources.get
_helpers = ThreadPoolExecutor(Resources.threads, "simlab")
_inherited: list[Callable[[], object]] = []
"""The jobs of forked processes, which find them in their copy of this one's memory."""
OWN_THREAD_POOLS = "torch", "tensorflow", "jax", "onnxruntime", "polars", "tokenizers"


@contextmanager
def own_threads_only() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, since their rounding depends on how many they use.

    Our kernels bring threads of their own, and split their work the same way for any number.
    """
    with _thread_pools(len(sys.modules)).limit(limits=1):
        yield


@contextmanager
def within_budget(memory: float) -> Iterator[None]:
    """For work outside a study, on every core."""
    with Resources(machine.cores(), memory).applied(), own_threads_only():
        yield


@cache
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is done again only once more modules have been loaded."""
    return ThreadpoolController()


def require_memory(size: float, what: str, cure: str, share: float = 0.5) -> None:
    """Skip, before allocating, whatever would take more than its share of the memory budget."""
    if size > share * resources().memory:
        raise Skip(f"{what} needs a memory budget of {size / share / GB:.3g} GB. Raise --memory, or {cure}.")


def slices(n: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]


def in_threads(work: Callable[[slice], object], n: int, step: int) -> None:
    """Call `work` on consecutive slices of range(n).

    The slices do not depend on the number of threads, and so neither does any rounding.
    """
    parts = iter(slices(n, step))

    def serve() -> None:
        try:
            for part in parts:
                work(part)
        finally:
            deque(parts, 0)  # After an error, the others find nothing left.

    # The caller works too, and never waits for a helper to start, so a small job costs next to nothing.
    helpers = [_helpers.submit(serve) for _ in range(min(resources().threads, math.ceil(n / step)) - 1)]
    try:
        serve()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def can_fork() -> bool:
    """A fork starts at once, with all that is imported and compiled. It is safe where no other thread holds a lock."""
    if multiprocessing.current_process().daemon:  # A worker of a Pool may start no process.
        return False
    threads = [each for each in threading.enumerate() if each is not threading.main_thread()]
    only_ours = all(it.name.startswith("simlab") or type(it).__module__.startswith("rich.") for it in threads)
    no_pools = sys.modules.keys().isdisjoint(OWN_THREAD_POOLS) and not _numba_has_threads()
    return sys.platform == "linux" and only_ours and no_pools and not _inherited


def _numba_has_threads() -> bool:
    """Code with parallel=True starts them, and under GNU OpenMP a fork that runs it again dies."""
    with suppress(ValueError):
        return "numba" in sys.modules and bool(sys.modules["numba"].threading_layer())
    return False


def own_file_positions() -> None:
    """In a fork: open each file that is being read again, since a fork shares its position with the other processes."""
    import fcntl

    for link in list(Path("/proc/self/fd").iterdir()):
        with suppress(OSError):
            number = int(link.name)
            flags = fcntl.fcntl(number, fcntl.F_GETFL)
            if number > 2 and link.is_file() and not flags & (os.O_WRONLY | os.O_APPEND):
                own = os.open(link, flags & os.O_ACCMODE)
                os.lseek(own, os.lseek(number, 0, os.SEEK_CUR), os.SEEK_SET)
                os.dup2(own, number)
                os.close(own)


def _start_fork() -> None:
    own_file_positions()
    _follow_parent()


def _in_forks(jobs: Sequence[Callable[[], T]], processes: int, ordered: bool) -> Iterator[T]:
    _inherited[:] = jobs
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start_fork)
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # It is about any threads.
            futures = [pool.submit(_inherited_job, number) for number in range(len(jobs))]
        for future in futures if ordered else as_completed(futures):
            yield cast(T, cloudpickle.loads(future.result()))
    finally:
        _inherited.clear()
        for process in list(pool._processes.values()):  # After Ctrl-C, nothing is waited for.
            process.kill()
        pool.shutdown(cancel_futures=True)


def _inherited_job(number: int) -> bytes:
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__  # The progress bar's stand-ins may be locked.
    with Resources(1, resources().memory).applied():
        return bytes(cloudpickle.dumps(_inherited[number]()))


def can_share(code: object) -> bool:
    """Whether other processes can run it. One that is no fork cannot be sent an open file, say."""
    if can_fork():
        return True
    with suppress(Exception):
        return bool(cloudpickle.dumps(code))
    return False


def in_processes(jobs: Iterable[Callable[[], T]], processes: int, ordered: bool = True) -> Iterator[T]:
    """Run jobs in worker processes, and yield what they return."""
    if can_fork():
        yield from _in_forks(list(jobs), processes, ordered)
        return
    import joblib

    with joblib.parallel_config("loky", initializer=_follow_parent, inner_max_num_threads=1):
        order = "generator" if ordered else "generator_unordered"
        pool = joblib.Parallel(processes, return_as=order, batch_size=1, max_nbytes=None)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="joblib")  # It objects to being left early, as on Ctrl-C.
        yield from pool(joblib.delayed(job)() for job in jobs)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and do not outlive it if it is killed."""
    parent = psutil.Process(os.getppid())

    def watch() -> None:
        while os.getppid() == parent.pid and parent.is_running():  # On Windows the first never changes.
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
