"""Looking at a dataset's distances for what a random split would leak: near copies, and rows in time order."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.tidy.dependence import groups_with
from simlab.evaluation import dependence
from simlab.experiment.planning.measures import NamedMeasure
from simlab.lib import Skip, count
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.engine.space import Space, encoded, fitted_copy
from simlab.similarities.faults import MeasureError, as_measure_error
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure

MOST_IN_ORDER, MOST_FOR_COPIES, MOST_BY_OWN_CODE = 1500, 20_000, 400
QUERIES, MOST_VALUES = 200, 4_000_000
FEWEST_RECORDS, FEWEST_SETS = 30, 8
COPIED, ADJACENT = 0.1, 0.3
"""The shares of the records from which copies, and adjacent neighbours, count."""
MOSTLY_COPIED = 1 / 3
"""Fewer near copies than this may be how such records come, so they get a caution and the splits stay as they are."""
IN_TIME = "the rows seem to be in time order"


@dataclass(frozen=True)
class Noticed:
    data: Data
    """With any near copies in its groups."""
    cautions: list[str]
    withheld: str = ""


def notice(data: Data, measures: Sequence[NamedMeasure], order_matters: bool) -> Noticed:
    """For a dataset that is split at random."""
    spaces, cautions = _spaces(data, measures) if len(data) >= FEWEST_RECORDS else [], []
    for space in spaces:
        data, said = _with_near_copies(data, space)
        cautions += said
    if not (order_matters and (sign := _sign_of_order(data, spaces))):
        return Noticed(data, cautions[:1])
    column = shlex.quote(data.sorted_dates or "row")
    caution = (
        f"{sign}, so {IN_TIME}. A random split then lets a measure win by looking up the neighbouring rows. "
        f"Add --time {column} to train on the past and score the future, or --time none if order does not matter."
    )
    return Noticed(data, [*cautions[:1], caution], IN_TIME)


def _spaces(data: Data, measures: Sequence[NamedMeasure]) -> list[Space]:
    """Among the first records: by a plain measure of their kind, or else one of the user's, and by each matrix."""
    plain = next(
        (it for name in customs_of(data.kind).plain if not (it := get_measure(name)).unsuited(data.records)), None
    )
    own = [each.estimator for each in measures if not (each.data or each.estimator.uses_labels)]
    most = min(MOST_FOR_COPIES, max(MOST_IN_ORDER, MOST_VALUES // data.kind.width(data.records, encoded=True)))
    views: list[tuple[Measure, Data, int]] = [(it.estimator, it.data, MOST_FOR_COPIES) for it in measures if it.data]
    if plain:
        views.insert(0, (plain, _without_sorted_columns(data), most))
    elif own:
        views.insert(0, (own[0], data, MOST_BY_OWN_CODE))
    spaces = []
    for measure, seen, most in views:
        records = seen.take(np.arange(min(len(seen), most)))
        with suppress(MeasureError, Skip), as_measure_error():  # A user's fault is reported by the run.
            fitted = fitted_copy(measure, records, seen.known_labels[: len(records)])
            spaces.append(Space(fitted, encoded(fitted, records)))
    return spaces


def _without_sorted_columns(data: Data) -> Data:
    """A table that was sorted by a column has adjacent neighbours for that reason alone."""
    if not data.kind.has_columns:
        return data
    table = pd.DataFrame(data.records)
    numbers = table.select_dtypes("number")
    steps = np.diff(numbers.to_numpy(), axis=0)
    in_order = np.asarray((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0))
    return (
        replace(data, records=table.drop(columns=numbers.columns[in_order]))
        if in_order.sum() < table.shape[1]
        else data
    )


def _with_near_copies(data: Data, space: Space) -> tuple[Data, list[str]]:
    n, depth = len(space), min(dependence.DEPTH, len(space) // 2)
    try:
        if n > MOST_IN_ORDER:  # A few records show whether it is worth searching for all.
            few = Space(space.measure, space.rows[:: n // QUERIES], space.rows).nearest(depth + 1).distances[:, 1:]
            if np.mean(dependence.copy_counts(few) > 0) < COPIED:
                return data, []
        found = space.nearest(depth)
    except (MeasureError, Skip):
        return data, []
    sets, labels, strata = dependence.copies(found), data.known_labels[:n], data.strata.codes[:n]
    # Records that make up most of a class are that class, and no copies.
    is_class = np.bincount(sets)[sets] > np.bincount(strata)[strata] / 2
    known = np.arange(n) if data.groups is None else data.groups[:n]
    spans_groups = pd.Series(known).groupby(sets).transform("nunique").to_numpy() > 1
    copied = spans_groups & ~is_class
    sets = pd.factorize(np.where(copied, sets, -1 - np.arange(n)))[0]
    if copied.mean() < COPIED or len(np.unique(sets[copied])) < FEWEST_SETS:
        return data, []
    if not dependence.copies_leak(found, sets, labels, data.continuous):
        return data, []
    among = "" if n == len(data) else f" of the first {n:,}"
    fact = f"{count(int(copied.sum()), 'record')}{among} have a copy or a near copy, by their distances."
    nearly = (found.distances[copied, 0] > 0).any()
    if n < len(data) or (nearly and copied.mean() < MOSTLY_COPIED) or (groups := groups_with(data, sets)) is None:
        doubt = "A test record may have its copy in training, which makes the scores too good."
        return data, [f"{fact} {doubt} If copies share an id, name it in --group."]
    return replace(data, groups=groups, near_copies=True), [f"{fact} Random splits keep them together."]


def _sign_of_order(data: Data, spaces: Sequence[Space]) -> str:
    if data.sorted_dates:
        return f"The dates in {data.sorted_dates!r} are sorted"
    steps = np.diff(data.known_labels) if data.continuous else None
    if steps is not None and ((steps >= 0).all() or (steps <= 0).all()):
        return ""  # It is sorted by its label.
    for space in spaces:
        rows = np.arange(min(len(space), MOST_IN_ORDER))
        with suppress(MeasureError, Skip):
            matrix = space.matrix if len(rows) == len(space) else Space(space.measure, space.rows[rows]).matrix
            groups = rows if data.groups is None else data.groups[rows]
            if dependence.adjacency(matrix, groups, data.strata.codes[rows]) > ADJACENT:
                return "Many records are nearest to a row next to their own"
    return ""
