"""Trying a user's measure on a few records before any long work. The libraries downstream check nothing."""

import copy
import itertools
import multiprocessing
import shlex
import warnings
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.kinds.kind import kind_of
from simlab.lib import InputError, Skip, duration, listing, log
from simlab.similarities.engine.resources import can_fork, own_file_positions
from simlab.similarities.engine.space import encoded
from simlab.similarities.faults import ROUNDING, MeasureError, as_measure_error
from simlab.similarities.measure import Measure
from simlab.similarities.user.function import Function
from simlab.similarities.user.sweep import groups, hidden_nan
from simlab.similarities.user.symmetrised import Symmetrised
from simlab.similarities.user.wrapper import unwrapped

RECORDS, FEW_RECORDS = 32, 6
TRIAL_SECONDS = 2
SLOW_SECONDS = (
    0.003  # A pair. A slower function is tried on few records, and then on others for as long as time allows.
)


class EndsProcess(InputError):
    """The measure must not be called again."""


@dataclass(frozen=True)
class Probed:
    """A measure that passed, with the encoded rows that it was tried on and the distances among them."""

    measure: Measure
    rows: np.ndarray
    distances: np.ndarray
    cautions: tuple[str, ...] = ()


def probe(
    name: str, whole: Measure, data: Data, fitting: np.ndarray, needs_symmetry: bool, slow: bool | None = None
) -> Probed:
    """Raise an InputError with the offending records and the cure, unless the measure behaves as a distance.

    One that is made symmetric is tried as it was before that.
    Whether it is `slow` is found by timing it, unless that is given.
    """
    declaring = f"--similarity {shlex.quote(name)}"

    def refuse(fault: str, cure: str) -> NoReturn:
        raise InputError(f"The measure {name} {fault.rstrip('.')}.\n{cure}")

    def pair(where: np.ndarray) -> tuple[int, int, str]:
        i, j = map(int, np.argwhere(where)[0])
        return i, j, f"{data.record_name(chosen[i])} and {'itself' if i == j else data.record_name(chosen[j])}"

    def fitted_rows(candidate: Measure, labels: np.ndarray | None) -> np.ndarray:
        records, given = copy.deepcopy(data.take(fitting)), copy.copy(labels)
        with as_measure_error():
            candidate.fit(records, given)
        if not (_same(records, data.take(fitting)) and (given is None or labels is None or _same(given, labels))):
            refuse("changes the records or labels that fit is given", "Others use them too. Work on a .copy().")
        return encoded(candidate, data.take(chosen))

    try:
        whole = copy.deepcopy(whole)
    except Exception as error:
        refuse(f"cannot be copied: {error}", "Each sample fits its own copy. Keep files and connections out of it.")
    measure = whole.inner if isinstance(whole, Symmetrised) else whole
    inner, is_similarity = unwrapped(measure), measure._was_similarity
    if slow is None and _ends_process(measure, data, fitting[:3]):
        raise EndsProcess(
            f"The measure {name} ends the Python process. Look for os._exit, or a crash in compiled code."
        )
    if slow is None:
        slow = isinstance(inner, Function) and _is_slow(name, inner, data, fitting)
    chosen = _rows_to_try(data, fitting, FEW_RECORDS if slow else RECORDS)
    if isinstance(inner, Function) and data.kind.has_columns:
        inner.choose_form(data.records, 2 if slow else 6)
    tried = copy.deepcopy(measure)
    try:
        rows = fitted_rows(tried, labels := data.labels_of(fitting))
    except Skip as reason:
        raise InputError(f"The measure {name} cannot run on {data.name}. {reason}") from reason
    except MeasureError as error:
        refuse(f"fails on {data.name}: {error}", _what_it_gets(tried, data))
    try:
        d = _distances(tried, rows, rows)
    except MeasureError as error:
        refuse(f"fails on {data.name}, {pair(_failing(tried, rows))[2]}: {error}", _what_it_gets(tried, data))

    if not np.isfinite(d).all():
        i, j, records = pair(~np.isfinite(d))
        refuse(f"gives {d[i, j]} for {records}", "Guard against 0/0, log(0) and missing values, which are NaN.")
    diagonal, (rounding, noise) = np.diag(d), tolerances(d)
    if is_similarity and _own_is_largest(d):
        refuse(
            "is said to be a similarity, but looks like a distance: records are least like themselves",
            "Take it out of --similarity or, if it is one, give it each record's similarity with itself.",
        )
    if looks_like_similarity(d):
        i, j, records = pair(d == d.min())
        refuse(
            f"looks like a similarity: it gives {d[i, i]:g} for {data.record_name(chosen[i])} and itself, "
            f"but {d[i, j]:g} for {records}",
            f"A distance is 0 for equal records and grows as they differ. Add {declaring}, or give 1 − similarity.",
        )
    if (d < -rounding).any():
        i, j, records = pair(d < -rounding)
        refuse(
            f"is negative, {d[i, j]:g}, for {records}",
            "A distance grows from 0. Check its sign, and take abs() of each difference. "
            f"If it is a similarity, add {declaring}.",
        )
    if (diagonal > noise).any() and not is_similarity:
        i, j, records = pair(np.diag(diagonal > noise))
        gaps = _missing(data, chosen[diagonal > noise])
        cure = (
            f"Allow for a missing {listing(gaps)}: it must add 0 where both records lack it, though NaN != NaN."
            if gaps
            else f"Remove any constant term or, if it is a similarity, add {declaring}."
        )
        refuse(f"gives {d[i, j]:g} for {records}", f"A record is at 0 from itself. {cure}")
    if is_similarity and not np.ptp(d):
        refuse(f"gives one value for every pair of {len(chosen)} records", "Check that it compares a with b.")
    if not d.any():
        refuse(
            f"gives 0 for every pair of {len(chosen)} records, such as {pair(~np.eye(len(d), dtype=bool))[2]}",
            "Check that it compares a with b, and that its categories are spelled as in the data.",
        )
    has_own_fit = not isinstance(inner, Function) and inner._overrides_fit(Measure.fit)
    if has_own_fit and labels is not None and not measure.uses_labels:
        other = copy.deepcopy(measure)
        shuffled = fitted_rows(other, np.random.default_rng(0).permutation(labels))
        whole.__dict__["uses_labels"] = not np.allclose(_distances(other, shuffled, shuffled), d, rtol=1e-9, atol=0)

    def require_symmetry(places: np.ndarray, there: np.ndarray, back: np.ndarray) -> None:
        lopsided = ~np.isclose(there, back.T, rtol=1e-6, atol=noise) & np.isfinite(there + back.T)
        for i, j in np.argwhere(lopsided) if needs_symmetry and measure is whole else ():
            refuse(
                f"is not symmetric: for {data.record_name(places[i])} and {data.record_name(places[j])} "
                f"it gives {there[i, j]:g} one way and {back[j, i]:g} the other",
                "Correct it, or say how to combine the two with --symmetrise mean, min or max.",
            )

    require_symmetry(chosen, d, d)
    hidden = chosen[list(found)] if (found := hidden_nan(unwrapped(tried), rows)) else None
    for places, group in groups(tried, data, 3 if slow else 16):
        with suppress(MeasureError, Skip):  # The run reports it, if it meets these records.
            require_symmetry(places, _distances(tried, group[:1], group), _distances(tried, group, group[:1]))
        if hidden is None and (found := hidden_nan(unwrapped(tried), group)):
            hidden = places[list(found)]
    cautions = () if hidden is None else (_nan_caution(name, *map(data.record_id, hidden)),)
    if is_similarity and _distinct(d) < _distinct(_distances(unwrapped(tried), rows, rows)) / 2:
        refuse("has many values so far below its largest that they would tie", "Give their logarithms.")
    return Probed(whole, rows, d, cautions)


def looks_like_similarity(d: np.ndarray) -> bool:
    """From a measure's values among some records."""
    return _own_is_largest(d) and bool(np.abs(np.diag(d)).max() > tolerances(d)[1])


def _own_is_largest(d: np.ndarray) -> bool:
    return bool((d <= np.diag(d)[:, None] + tolerances(d)[1]).mean() > 0.9 and np.ptp(d) > 0)


def tolerances(d: np.ndarray) -> tuple[float, float]:
    """How far below 0 rounding may take a distance, and how far apart it may put two that are equal."""
    rounding = min(ROUNDING, 0.01 * np.abs(d).max())
    return rounding, max(rounding, 1e-6 * np.median(np.abs(d[d != 0]) if d.any() else 0))


def _ends_process(measure: Measure, data: Data, rows: np.ndarray) -> bool:
    """The first calls are made in a copy of this process, where that is quick, so that a crash can be reported."""

    def attempt() -> None:
        own_file_positions()
        with suppress(Exception, SystemExit):  # The check words it better.
            found = measure.fit(data.take(rows), data.labels_of(rows)).encode(data.take(rows))
            measure.pairwise(found[:1], found[1:])
        finished.send(True)

    if not can_fork():
        return False
    heard, finished = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=attempt, name="simlab-trial", daemon=True)
    with heard, finished, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()
        process.join(TRIAL_SECONDS)
        ended = process.exitcode is not None and not heard.poll()
        process.kill()
        process.join()
    return ended


def _distinct(values: np.ndarray) -> int:
    """How many differ at about the precision of a Space."""
    return len({f"{value:.8e}" for value in values.ravel()})


def _nan_caution(name: str, first: str, second: str) -> str:
    return (
        f"In {name}, max or min hides a NaN, as for {first} and {second}, so the distance depends on the order of "
        "their arguments. Test for missing values and 0/0 with np.isnan first."
    )


def _is_slow(name: str, function: Function, data: Data, fitting: np.ndarray) -> bool:
    """Time a few calls, so that nobody waits through the check to learn that the study would take days."""
    with suppress(MeasureError, Skip):  # The check words it better.
        tried, two = copy.deepcopy(function), data.take(fitting[:2])
        rows = encoded(tried.fit(two), two)
        seconds = tried.accelerate(rows, pairs=0)[0]
        if seconds > SLOW_SECONDS:
            log.info(
                f"{name} takes {seconds * 1e3:,.0f} ms a pair in plain Python, which is "
                f"{duration(seconds * len(fitting) ** 2 / 2)} on one core for each sample of {len(fitting):,} "
                "records. A smaller --n-train is quicker."
            )
            return True
    return False


def _same(a: pd.DataFrame | np.ndarray, b: pd.DataFrame | np.ndarray) -> bool:
    if isinstance(a, pd.DataFrame):
        return a.equals(pd.DataFrame(b))
    if a.dtype == object:  # Its items may be arrays themselves.
        return np.array_equal(kind_of(a).hashes(a), kind_of(a).hashes(b))
    return np.array_equal(a, b, equal_nan=a.dtype.kind == "f")


def _rows_to_try(data: Data, rows: np.ndarray, n: int) -> np.ndarray:
    """A few of the rows: those likeliest to trip a measure, and the rest as they come."""
    places = list(dict.fromkeys(data.kind.edge_cases(data.kind.select(data.records, rows))))[: n * 3 // 4]
    return np.sort(rows[list(dict.fromkeys([*places, *range(len(rows))]))[:n]])


def _missing(data: Data, rows: np.ndarray) -> list[object]:
    """The numeric columns that the first of these records lacks, provided that each of them lacks some."""
    columns = data.kind.columns(data.take(rows)) if data.kind.has_columns else {}
    gaps = {name: np.isnan(values) for name, values in columns.items() if values.dtype != object}
    return [name for name in gaps if gaps[name][0]] if gaps and np.any([*gaps.values()], axis=0).all() else []


def _distances(measure: Measure, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    with as_measure_error(), np.errstate(all="ignore"):
        block = np.array(measure.pairwise(a.copy(), b.copy()), dtype=float)
    if block.shape != (len(a), len(b)):
        raise MeasureError(f"pairwise gave shape {block.shape} in place of {(len(a), len(b))}")
    return block


def _failing(measure: Measure, rows: np.ndarray) -> np.ndarray:
    """A mask of the first pair on which the measure raises, or of all if no single pair does."""
    mask = np.zeros((len(rows), len(rows)), bool)
    for i, j in itertools.product(range(len(rows)), repeat=2):
        try:
            _distances(measure, rows[i : i + 1], rows[j : j + 1])
        except MeasureError:
            mask[i, j] = True
            return mask
    return ~mask


def _what_it_gets(measure: Measure, data: Data) -> str:
    measure = unwrapped(measure)
    given = data.kind.describe_input(data.records, isinstance(measure, Function))
    if not isinstance(measure, Function):
        labels = " This study has no labels, so fit gets None for them." if data.labels is None else ""
        return f"Its fit and encode get {given}, and pairwise gets encode's rows.{labels}"
    if measure.encoding_ and not measure.named:
        size = measure.encode(data.take(np.arange(1))).size
        return f"It gets read-only vectors of {size} floats or, if it uses a[name], {given}."
    leaks = f" Left out as a leak: {listing(map(repr, data.leaks))}." if data.leaks else ""
    return f"It gets {given}.{leaks}"
