"""Where tasks run: in this process, in local processes, or on a Dask cluster."""

import pickle
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import groupby, islice
from logging.handlers import BufferingHandler
from typing import TYPE_CHECKING, TypeAlias, TypeVar, cast

import cloudpickle
from threadpoolctl import threadpool_limits

from simlab.evaluation.steps import Outcome
from simlab.evaluation.trial import Trial
from simlab.experiment.planning.study import Study
from simlab.experiment.running.cache import Cache, code_digest
from simlab.experiment.running.tasks import Task, perform
from simlab.lib import GB, InputError, log
from simlab.similarities.engine import machine
from simlab.similarities.engine.resources import Resources, can_fork, can_share, in_processes
from simlab.similarities.engine.space import MATRIX_SHARE

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
Batches: TypeAlias = Iterator[tuple[Task, Iterable[Outcome[object]]]]
DIED: Outcome[object] = Outcome(
    "failed", "Its process died. A measure may have crashed it, or the machine run out of memory.", crashed=True
)


def memory_budget(study: Study) -> float:
    """In bytes. The default is capped so that most machines approximate alike, and so give the same numbers."""
    most = machine.memory()
    if study.memory and study.memory * GB > most and not study.scheduler:
        raise InputError(f"--memory {study.memory:g} is more than this machine's {most / GB:.1f} GB. Lower it.")
    return float(round((study.memory or min(4, round(most / 2 / GB, 1))) * GB))


def execute(tasks: Sequence[Task], seconds: float, study: Study, cache: Cache | None) -> Batches:
    """Yield each task with its outcomes. `seconds` is a guess at their total time on one core."""
    # A matrix is shared by its tasks in this process. A worker would need a copy for each.
    for task in (task for task in tasks if task.measure.data):
        yield task, perform(task.trial(), task.keys, cache, Resources(machine.cores(), task.memory))
    if not (tasks := [task for task in tasks if not task.measure.data]):
        return
    if study.scheduler:
        yield from _on_dask(tasks, study.scheduler, cache)
        return
    # Processes take seconds to start, and all of them together must stay within the budget.
    cores, memory = machine.cores(), tasks[0].memory
    is_long = seconds > (1.5 if can_fork() else 10) and tasks[0].shares_spaces  # Other steps use every core already.
    wanted = min(study.jobs or (cores if is_long else 1), len(tasks))
    for jobs, group in groupby(tasks, lambda task: max(1, min(wanted, int(memory // _footprint(task))))):
        resources = Resources(max(1, cores // jobs), memory)
        if study.jobs and jobs < wanted:
            log.info(f"Running {jobs} at a time, since more would not fit in --memory {memory / GB:g}.")
        own = list(group)
        shared = {it for it in {task.measure for task in own} if jobs > 1 and can_share(it.estimator)}
        if shared:
            yield from _in_processes([task for task in own if task.measure in shared], jobs, cache, resources)
        for task in (task for task in own if task.measure not in shared):
            yield task, perform(task.trial(), task.keys, cache, Resources(cores, memory))


def _footprint(task: Task) -> float:
    """The bytes that a worker needs: the libraries, the distances that it keeps, and four copies of its records."""
    n, m, data = len(task.sample.train), len(task.sample.test), task.data
    records = 4 * 8 * (n + m) * data.kind.width(data.records, encoded=True)
    if not task.shares_spaces:
        return 0.25 * GB + min(0.5 * GB, task.memory / 3) + records  # It works a block at a time.
    kept = [size for size in (8 * n * n, 8 * n * m, 8 * m * m) if size <= MATRIX_SHARE * task.memory]
    working = max(4 * m * m, 2 * min(8 * max(n, m) ** 2, MATRIX_SHARE * task.memory))  # Linkage, or Isomap.
    return 0.25 * GB + sum(kept) + working + records


def _work(
    number: int, trial: Callable[[], Trial], keys: list[str | None], cache: Cache | None, resources: Resources
) -> tuple[int, list[Outcome[object]]]:
    return number, list(perform(trial(), keys, cache, resources))


def _in_processes(tasks: list[Task], jobs: int, cache: Cache | None, resources: Resources) -> Batches:
    waiting = dict(enumerate(tasks))
    forks = can_fork()
    trials = (task.trial if forks else partial(pickle.loads, task.packed()) for task in tasks)
    work = (partial(_work, i, trial, tasks[i].keys, cache, resources) for i, trial in enumerate(trials))
    try:
        for number, outcomes in in_processes(work, jobs, ordered=False):
            yield waiting.pop(number), outcomes
    except BrokenProcessPool:
        # The pool cannot say which task killed it, so the measures that are left each get a pool of their own.
        measures = list(dict.fromkeys(task.measure for task in waiting.values()))
        for measure in measures:
            own = [task for task in waiting.values() if task.measure is measure]
            if len(measures) > 1:
                yield from _in_processes(own, jobs, cache, resources)
            else:
                yield from ((task, [DIED] * len(task.steps)) for task in own)


def _require_same_code(code: str) -> None:
    if code != code_digest():
        raise InputError("A Dask worker runs other simlab code than this. Install the same version on every worker.")


def _remote_work(packed: bytes, steps: int, memory: float, code: str) -> list[Outcome[object]]:
    _require_same_code(code)
    threadpool_limits(1)  # For good: a worker's threads would otherwise undo one another's limits.
    return _work(0, partial(pickle.loads, packed), [None] * steps, None, Resources(1, memory))[1]


def _connected(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it with: pip install '.[dask]'") from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error


def on_cluster(job: Callable[[], T], address: str) -> T:
    """What one job gives on a Dask worker. What it says there is said here."""
    with _connected(address) as client:
        packed = partial(_remote_job, cloudpickle.dumps(job), code_digest())
        try:
            result, said = client.submit(packed, key=f"simlab-{uuid.uuid4()}").result()
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"The cluster could not do the work: {error!r}. Leave out --scheduler.") from error
    for level, message in said:
        log.log(level, message)
    return cast(T, result)


def _remote_job(packed: bytes, code: str) -> tuple[object, list[tuple[int, str]]]:
    _require_same_code(code)
    heard, thread = BufferingHandler(1000), threading.get_ident()
    heard.addFilter(lambda record: record.thread == thread)
    log.addHandler(heard)
    log.setLevel("INFO")
    try:
        return pickle.loads(packed)(), [(each.levelno, each.getMessage()) for each in heard.buffer]
    finally:
        log.removeHandler(heard)


def _on_dask(tasks: Sequence[Task], address: str, cache: Cache | None) -> Batches:
    with _connected(address) as client:
        from distributed import KilledWorker, as_completed

        threads = sum(client.nthreads().values())
        if not threads:
            log.warning(f"The scheduler has no workers yet. Start some with `dask worker {address}`.")
        unsent, sent, finished = iter(tasks), {}, as_completed(loop=client.loop)

        def send(how_many: int) -> None:
            """Only a few tasks are out at a time, since each carries its records."""
            for task in islice(unsent, max(0, how_many)):
                packed = partial(_remote_work, task.packed(), len(task.steps), task.memory, code_digest())
                future = client.submit(packed, key=f"simlab-{uuid.uuid4()}")
                sent[future] = task
                finished.add(future)

        send(2 * threads + 2)
        for future in finished:
            task = sent.pop(future)
            try:
                outcomes = future.result()
            except KilledWorker:
                outcomes = [DIED] * len(task.steps)
            except InputError:
                raise
            except Exception as error:
                raise InputError(
                    f"The cluster could not run {task.measure.name}: {error!r}. Check that the scheduler is up, "
                    "and that every worker has simlab and the libraries that the measure imports."
                ) from error
            for key, outcome in zip(task.keys, outcomes, strict=True):
                if cache and key:
                    cache.put(key, outcome)
            send(2 * sum(client.nthreads().values()) + 2 - len(sent))
            yield task, outcomes
