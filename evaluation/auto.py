"""The measure that is chosen for the data, on training records only."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self, TypeVar

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.evaluation.tuning import Outcome, SelfTuning, Validation, combinations_of, customary_ks, fitted_space
from simlab.evaluation.votes import ACCURACY
from simlab.lib import InputError, Skip
from simlab.similarities.blend import SPREAD_RECORDS, Sum, blend_name, joined, weight_in, weights_on
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.lookup import catalogue, get_measure, suited, with_options
from simlab.similarities.measure import Measure

T = TypeVar("T")

GRID_POINTS = 3
HEATS = ((250, 5), (1000, 2))
"""The records that each heat of label-free measures looks at, and how many of the measures go on."""
FINAL_RECORDS = 4000
MOST_PARTS = 3
FEWEST_DISTINCT = 50
"""With fewer distinct records than this, copies are the rule, and new records will have them too."""
SHORTLIST_VALUES = 64_000
"""The values in the records on which a shortlist is judged. An elastic measure's work grows with their square."""
MARGIN = 2
"""The standard errors by which a rival must beat the first of a shortlist."""


class Auto(Sum, SelfTuning):
    """The built-in measure, or blend of up to three, whose neighbours best predict held-out training records

    Label-free measures are thinned out on small samples. The best of them meet those that use labels on four inner
    folds, and so do the blends of the three that lead there. The winner is fitted on all the records.
    Series have a shortlist instead, whose first measure stays unless another is clearly better.

    Parameters:
        labels: Whether measures that learn from labels take part. The choice reads the labels either way.

    Attributes:
        chosen_: The text from which `get_measure` builds the winner.
        k_: The number of neighbours that did best with it.
        parts_, weights_: The fitted measures that are summed, and the factor of each.
        importances_: Each column's share of the weight, if the winner weights columns.

    Example:
        >>> import simlab
        >>> from sklearn.datasets import load_iris
        >>> X, y = load_iris(return_X_y=True)
        >>> auto = simlab.get_measure("auto").fit(X, y)
        >>> auto(X[0], X[1]) == simlab.get_measure(auto.chosen_).fit(X, y)(X[0], X[1])
        True
    """

    uses_labels = True
    in_all = False

    def __init__(self, labels: bool = True) -> None:
        if not isinstance(labels, bool):
            raise InputError(f"auto takes labels=true or labels=false, not {labels!r}.")
        self.labels = labels

    def unsuited(self, records: Records) -> str | None:
        return None if suited(records) else f"No built-in measure works on {kind_of(records).name}."

    def fit(self, records: Records, labels: np.ndarray | None = None, groups: np.ndarray | None = None) -> Self:
        """While choosing, records of one group do not vote for each other. By default the groups are exact copies."""
        if labels is None:
            raise ValueError("This measure is chosen by the labels. Pass them to fit(records, labels).")
        if len(labels) != len(records) or (groups is not None and len(groups) != len(records)):
            raise InputError(f"There are {len(records)} records. Give one label, and any group, for each.")
        records, labels = as_records(records), np.asarray(labels)
        self.choose(records, labels, Validation(labels, customary_ks(records), groups=groups))
        return self

    def choose(self, records: Records, labels: np.ndarray, judge: Validation) -> Outcome:
        if reason := self.unsuited(records):
            raise Skip(reason)
        if judge.score.continuous:
            raise Skip("It chooses by classes, and this target is a quantity. Use --measure all --tune.")
        kind = kind_of(records)
        records = kind.floats(records)
        if judge.groups.max() + 1 == len(labels) and len(np.unique(copies := kind.hashes(records))) >= FEWEST_DISTINCT:
            judge = judge.among(np.arange(len(labels)), copies)
        final, winner = (self._defended if kind.shortlist else self._contested)(records, labels, judge)
        self.chosen_, self.k_ = blend_name(winner.names), winner.outcome.k
        parts = [get_measure(name).fit(records, labels) for name in winner.names]
        self.holding(parts, weights_on(parts, records))
        return replace(winner.outcome, queries=final.rows[winner.outcome.queries])

    def _contested(self, records: Records, labels: np.ndarray, judge: Validation) -> tuple["_Round", "_Entry"]:
        free, learned = _candidates(records, judge.classes)
        for size, places in HEATS:
            if len(free) > places:
                heat = _Round(records, labels, judge, size)
                free = [entry.names[0] for entry in heat.ranked(heat.leaving_out, free)[:places]]
        final = _Round(records, labels, judge, FINAL_RECORDS)
        singles = final.ranked(final.refitting, learned * self.labels + free)
        teams = [team for n in range(2, MOST_PARTS + 1) for team in combinations(singles[:MOST_PARTS], n)]
        return final, max([singles[0], *map(final.blending, teams)], key=final.merit)

    def _defended(self, records: Records, labels: np.ndarray, judge: Validation) -> tuple["_Round", "_Entry"]:
        """The first of the kind's shortlist, unless another clearly beats it."""
        kind = kind_of(records)
        measures = {name: get_measure(name) for name in kind.shortlist}
        names = [name for name, it in measures.items() if self.labels >= it.uses_labels and not it.unsuited(records)]
        size = np.clip(SHORTLIST_VALUES // kind.width(records), MARGIN**2, FINAL_RECORDS)
        final = _Round(records, labels, judge, int(size))
        [favourite] = final.ranked(final.refitting, names[:1])
        losses = final.losses(favourite)
        if np.count_nonzero(losses) > MARGIN**2:  # Or not even a faultless rival would be clearly better.
            for rival in final.ranked(final.refitting, names[1:]):
                gains = losses - final.losses(rival)
                if final.merit(rival) > final.merit(favourite) and gains.sum() > MARGIN * np.linalg.norm(gains):
                    return final, rival
        return final, favourite


def _candidates(records: Records, classes: int) -> tuple[list[str], list[str]]:
    """The text of each suitable measure at a few points of its grid: the label-free ones, and the others."""
    known, free, learned = catalogue(), list[str](), list[str]()
    for name in suited(records, tuned=True):
        measure = known[name]()
        if measure.for_auto and measure._affordable(records, classes):
            grid = {key: _thinned(values) for key, values in measure.param_grid.items()}
            names = [with_options(name, params) for params in _thinned(combinations_of(grid))]
            (learned if measure.uses_labels else free).extend(names)
    return free, learned


def _thinned(values: Sequence[T]) -> Sequence[T]:
    """The middles of a few equal stretches."""
    n = min(len(values), GRID_POINTS)
    return [values[int((i + 0.5) * len(values) / n)] for i in range(n)]


@dataclass(frozen=True, eq=False)
class _Fold:
    """A measure fitted without one fold. It keeps no distances, which would not fit for all measures at once."""

    measure: Measure
    held_out: np.ndarray
    voters: np.ndarray
    weight: float


@dataclass(frozen=True, eq=False)
class _Entry:
    names: Sequence[str]
    outcome: Outcome
    folds: Sequence[_Fold] = ()


class _Round:
    """Measures judged on the same sample of the records."""

    def __init__(self, records: Records, labels: np.ndarray, judge: Validation, size: int) -> None:
        self.rows = np.sort(np.random.default_rng(judge.seed).permutation(len(labels))[:size])
        self.kind = kind_of(records)
        self.records, self.labels = self.kind.select(records, self.rows), labels[self.rows]
        self.judge = judge.among(self.rows, judge.groups)

    def merit(self, entry: _Entry) -> tuple[float, ...]:
        """Accuracy is too noisy to choose among many measures by, so the Brier score stands in for it."""
        return (-entry.outcome.brier,) if self.judge.score is ACCURACY else entry.outcome.merit

    def losses(self, entry: _Entry) -> np.ndarray:
        """The Brier score of each held-out record."""
        truth = self.judge.targets[entry.outcome.queries, None] == np.arange(self.judge.classes)
        return np.asarray(np.square(entry.outcome.shares - truth).sum(axis=1))

    def ranked(self, enter: Callable[[str], _Entry], names: Iterable[str]) -> list[_Entry]:
        """From best to worst, without those that refuse the records. Of those that vote alike, the first stays."""
        entries: dict[bytes, _Entry] = {}
        refusals = []
        for name in names:
            try:
                entry = enter(name)
            except (Skip, MeasureError) as refusal:
                refusals.append(f"{name}: {refusal}")
            else:
                entries.setdefault(entry.outcome.shares.tobytes(), entry)
        if not entries:
            raise Skip(" ".join(["No measure could be tried on these records.", *refusals[:1]]))
        return sorted(entries.values(), key=self.merit, reverse=True)

    def leaving_out(self, name: str) -> _Entry:
        return _Entry([name], self.judge.leaving_out(fitted_space(get_measure(name), self.records, self.labels)))

    def refitting(self, name: str) -> _Entry:
        folds = []
        for held_out, train in self.judge.folds:
            inner = fitted_space(get_measure(name), self.kind.select(self.records, train), self.labels[train])
            rows = encoded(inner.measure, self.kind.select(self.records, held_out))
            few = inner.rows[:: -(-len(train) // SPREAD_RECORDS)]
            folds.append(_Fold(inner.measure, rows, inner.rows, weight_in(Space(inner.measure, few))))
        return _Entry([name], self.judge.across(Space(it.measure, it.held_out, it.voters) for it in folds), folds)

    def blending(self, team: Sequence[_Entry]) -> _Entry:
        def space(parts: Sequence[_Fold]) -> Space:
            blend = Sum().holding([it.measure for it in parts], [it.weight for it in parts])
            return Space(blend, joined([it.held_out for it in parts]), joined([it.voters for it in parts]))

        team = sorted(team, key=lambda entry: entry.names[0])  # So that a blend has one name.
        spaces = map(space, zip(*(entry.folds for entry in team), strict=True))
        return _Entry([entry.names[0] for entry in team], self.judge.across(spaces))
