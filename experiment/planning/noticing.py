"""Looking at a dataset's distances for what a random split would leak: near copies, and rows in time order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.dependence import in_order
from simlab.data.dependence.copies import groups_with
from simlab.data.dependence.given_split import without_shared_groups
from simlab.data.dependence.likeness import Signals
from simlab.data.dependence.oversampling import oversampled_classes
from simlab.evaluation import dependence
from simlab.experiment.planning.measures import NamedMeasure
from simlab.lib import Skip, count, listing
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.engine.space import Space, encoded, fitted_copy
from simlab.similarities.faults import MeasureError, as_measure_error
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure

MOST_IN_ORDER, MOST_AT_FIRST, MOST_BY_OWN_CODE = 1500, 20_000, 400
MOST_FOR_COPIES = 100_000
"""The records that are all searched, once the first of them have shown near copies."""
QUERIES, MOST_VALUES, MOST_UNSCREENED = 400, 4_000_000, 10**9
FEWEST_RECORDS, FEWEST_DISTINCT = 30, 10
"""A measure that tells fewer records apart sees categories, and not copies."""
COPIED, ADJACENT = 0.01, 0.3
"""The shares of the records from which copies, and adjacent neighbours, count. Few records are searched for any."""
NEAR_COPIES = "Copies and near copies of a record"


@dataclass(frozen=True)
class Noticed:
    data: Data
    """With the groups or the times that were found."""
    withheld: str = ""


@dataclass(frozen=True, eq=False)
class View:
    """A measure by which to look, the dataset as it sees it, and how many records are looked at first."""

    measure: Measure
    data: Data
    most: int

    def space(self, most: int) -> Space:
        rows = np.arange(min(len(self.data), most))
        with as_measure_error():
            fitted = fitted_copy(self.measure, records := self.data.take(rows), self.data.labels_of(rows))
            return Space(fitted, encoded(fitted, records))


def notice(data: Data, measures: Sequence[NamedMeasure], independent: bool) -> Noticed:
    """For a dataset that is sampled at random. Where the user says that it is `independent`, it has no near copies."""
    if not (independent or data.test_start) and (made_up := oversampled_classes(data)):
        fact = f"many records of class {listing(made_up)} lie between two others, as SMOTE's do, and flatter the scores"
        cure = "Give the records from before oversampling or, if all are real, add --group none"
        return Noticed(data, f"{fact}. {cure}")
    views = list(_views(data, measures)) if len(data) >= FEWEST_RECORDS else []
    for view in () if independent else views:
        with suppress(MeasureError, Skip):  # A user's fault is reported by the run.
            if (found := _with_near_copies(data, view)).withheld:
                return found
            data = found.data
    if views and not (data.test_start or data.ordered_by) and (name := _order(data, views)):
        data = in_order.in_order(data, data.sequences[name], name)
    return Noticed(data)


def with_near_copies(data: Data, groups: np.ndarray) -> Data:
    return without_shared_groups(replace(data, groups=groups, found_groups=NEAR_COPIES))


def _views(data: Data, measures: Sequence[NamedMeasure]) -> Iterator[View]:
    """A plain measure of their kind, or else one of the user's, and each matrix."""
    plain = next(
        (it for name in customs_of(data.kind).plain if not (it := get_measure(name)).unsuited(data.records)), None
    )
    own = [each.estimator for each in measures if not (each.data or each.estimator.uses_labels)]
    if plain:
        most = min(MOST_AT_FIRST, max(MOST_IN_ORDER, MOST_VALUES // data.kind.width(data.records, encoded=True)))
        yield View(plain, _without_sorted_columns(data), most)
    elif own:
        yield View(own[0], data, MOST_BY_OWN_CODE)
    yield from (View(it.estimator, it.data, MOST_AT_FIRST) for it in measures if it.data)


def _without_sorted_columns(data: Data) -> Data:
    """A table that was sorted by a column has adjacent neighbours for that reason alone."""
    if not data.kind.has_columns:
        return data
    table = pd.DataFrame(data.records)
    numbers = table.select_dtypes("number")
    is_sorted = in_order.run_one_way(numbers.to_numpy())
    return (
        replace(data, records=table.drop(columns=numbers.columns[is_sorted]))
        if is_sorted.sum() < table.shape[1]
        else data
    )


def _with_near_copies(data: Data, view: View) -> Noticed:
    if (sets := _near_copies(data, space := view.space(view.most))) is None:
        return Noticed(data)
    if len(space) < len(data) <= MOST_FOR_COPIES and (sets := _near_copies(data, view.space(len(data)))) is None:
        return Noticed(data)
    fact = f"{count(int((np.bincount(sets)[sets] > 1).sum()), 'record')} have a near copy"
    if len(sets) < len(data) or (groups := groups_with(data, sets)) is None:
        cure = "Name the id that copies share in --group or, if the records are independent, add --group none"
        return Noticed(data, f"at least {fact}, and they could not be kept together. {cure}")
    example = " and ".join(map(data.record_id, np.flatnonzero(sets == np.bincount(sets).argmax())[:2]))
    said = (
        f"{fact}, such as {example}. Copies stay on one side of each split. If they are independent, add --group none."
    )
    return Noticed(with_near_copies(replace(data, copies_by=view.measure.title).noted(said), groups))


def _near_copies(data: Data, space: Space) -> np.ndarray | None:
    """For each record of the space, a number that it shares with its near copies. None if there are none that leak."""
    n, depth = len(space), min(dependence.DEPTH, len(space) // 2)
    if n > MOST_IN_ORDER and n * n * data.kind.width(data.records, encoded=True) > MOST_UNSCREENED:
        few = Space(space.measure, space.rows[:: n // QUERIES], space.rows).nearest(depth + 1).distances[:, 1:]
        if np.mean(dependence.copy_counts(few) > 0) < COPIED:
            return None
    found = space.nearest(depth)
    if np.sum(1 / (1 + (found.distances == 0).sum(axis=1))) < FEWEST_DISTINCT:
        return None
    groups = np.arange(n) if data.groups is None else data.groups[:n]
    known = data.known_labels[:n], data.strata.codes[:n], groups
    return dependence.CopySearch(found, *known, data.continuous).leaking_sets()


def _order(data: Data, views: Sequence[View]) -> str | None:
    """The counter, or "row", by which the records depend on their neighbours, if there is one."""
    signals = Signals.of(data) if data.sequences and data.kind.has_columns else None
    for name, places in data.sequences.items():
        if signals and in_order.depend_on_neighbours(data, signals, places, name, is_date=False):
            return name
    if not data.sequences or (data.continuous and in_order.sorted_by_label(data, np.arange(len(data)))):
        return None
    for view in views:
        with suppress(MeasureError, Skip):
            rows = np.arange(len(space := view.space(min(view.most, MOST_IN_ORDER))))
            groups = rows if data.groups is None else data.groups[rows]
            if dependence.adjacency(space.matrix, groups, data.strata.codes[rows]) > ADJACENT:
                return in_order.ROW
    return None
