"""The measure that is chosen for the data, on training records only."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Self, TypeVar

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.evaluation.choice import MARGIN, Merit, choose
from simlab.evaluation.errors import MAE
from simlab.evaluation.score import Score
from simlab.evaluation.search import Candidate, Search, SelfTuning, Tuning, combinations_of
from simlab.evaluation.validation import KS, Validated, Validation
from simlab.evaluation.votes import ACCURACY
from simlab.lib import InputError, Skip
from simlab.similarities.blend import SPREAD_RECORDS, Sum, blend_name, joined, weight_in
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.encoding import is_quantity
from simlab.similarities.engine.space import Space
from simlab.similarities.faults import MeasureError
from simlab.similarities.lookup import catalogue, get_measure, suited
from simlab.similarities.measure import Measure
from simlab.similarities.options import switch
from simlab.similarities.spec import with_options

T = TypeVar("T")

GRID_POINTS = 3
SCREENINGS = ((250, 5), (1000, 2))
"""The records that each screening of label-free measures looks at, and how many of the measures go on."""
FINAL_RECORDS = 4000
MOST_PARTS = 3
FEWEST_DISTINCT = 50
"""With fewer distinct records than this, copies are the rule, and new records will have them too."""
SHORTLIST_VALUES = 64_000
"""The values in the records on which a shortlist is judged. An elastic measure's work grows with their square."""


class Auto(Sum, SelfTuning):
    """The built-in measure, or blend of up to three, whose neighbours best predict held-out training records

    Label-free measures are thinned out on small samples. The best of them meet those that use labels on four inner
    folds, and so do the blends of the three that lead there. The winner is fitted on all the records.
    Series have a shortlist instead, whose first measure stays unless another is clearly better.

    Parameters:
        labels: Whether measures that learn from labels take part. The choice reads the labels either way.
        measure: The `chosen_` of an earlier fit, to take that measure again with no search.
        scale: That of a table's numbers, for the candidates that take a scale.

    Attributes:
        chosen_: The text from which `get_measure` builds the winner.
        k_: The number of neighbours that did best with it.
        parts_, weights_: The fitted measures that are summed, and the factor of each.
        importances_: Each column's share of the weight, if the winner weights columns.

    Examples:
        >>> import simlab
        >>> from sklearn.datasets import load_iris
        >>> X, y = load_iris(return_X_y=True)
        >>> auto = simlab.get_measure("auto").fit(X, y)
        >>> auto(X[0], X[1]) == simlab.get_measure(auto.chosen_).fit(X, y)(X[0], X[1])
        True
    """

    title = "automatic choice"
    formula = r"\sum_j \frac{d_j(a, b)}{\sigma_j}"
    _legend = (
        "The parts $d_j$ are the one to three built-in measures whose neighbours best predict held-out fitting "
        r"records, and $\sigma_j$ is the standard deviation of $d_j$ over pairs of those records."
    )
    uses_labels = True
    in_all = False

    def __init__(self, labels: bool = True, measure: str | None = None, scale: str | None = None) -> None:
        if measure and get_measure(measure)._only_searches:
            raise InputError(f"auto cannot be fixed at {measure}, which only searches. Name that measure itself.")
        self.labels, self.measure, self.scale = switch("labels", labels), measure, scale

    def _copy_on_scale(self, scale: str) -> Measure:
        return copy.deepcopy(self).set_params(scale=scale) if self.scale is None else self

    def on_scale(self, name: str, records: Records) -> str:
        """The text of a candidate, with the scale if it takes one."""
        takes_scale = self.scale and get_measure(name)._takes_scale(records)
        return with_options(name, {"scale": self.scale}) if takes_scale else name

    @property
    def _files_digest(self) -> str:
        return get_measure(self.measure)._files_digest if self.measure else ""

    def unsuited(self, records: Records) -> str | None:
        return None if suited(records) else f"No built-in measure works on {kind_of(records).name}."

    def fit(self, records: Records, labels: np.ndarray | None = None, groups: np.ndarray | None = None) -> Self:
        """While choosing, records of one group do not vote for each other. By default the groups are exact copies."""
        if labels is None:
            raise ValueError("This measure is chosen by the labels. Pass them to fit(records, labels).")
        if len(labels) != len(records) or (groups is not None and len(groups) != len(records)):
            raise InputError(f"There are {len(records)} records. Give one label, and any group, for each.")
        records, labels = as_records(records), np.asarray(labels)
        ks, score = customary_tuning(records).ks, MAE if is_quantity(labels) else ACCURACY
        self.tune(Search(records, labels, Validation(labels, ks, score, groups)))
        return self

    def tune(self, search: Search) -> Validated:
        if reason := self.unsuited(search.records):
            raise Skip(reason)
        kind, validation = kind_of(search.records), search.validation
        records = kind.floats(search.records)
        ungrouped = validation.largest_group == 1 and not validation.timeline
        if ungrouped and len(np.unique(copies := kind.hashes(records))) >= FEWEST_DISTINCT:
            validation = validation.among(np.arange(len(records)), copies)
        search = replace(search, records=records, validation=validation)
        if self.measure:
            [winner] = _Stage(search, FINAL_RECORDS).in_folds([self.on_scale(self.measure, records)])
        elif shortlist := customs_of(kind).shortlist:
            winner = self._from_shortlist(search, shortlist)
        else:
            winner = self._from_catalogue(search)
        self.chosen_, self.k_ = _name(winner), winner.validated.k
        chosen = get_measure(self.chosen_).fit(records, search.labels)
        self.holding(*((chosen.parts_, chosen.weights_) if isinstance(chosen, Sum) else ([chosen], [1.0])))
        by_brier = validation.score is ACCURACY
        return replace(winner.validated, criterion="the Brier score") if by_brier else winner.validated

    def _from_catalogue(self, search: Search) -> Candidate:
        free, learned = _candidates(search.records, search.validation, self.scale)
        for size, places in SCREENINGS:
            if len(free) > places:
                free = [_name(entry) for entry in _Stage(search, size).leaving_out(free)[:places]]
        final = _Stage(search, FINAL_RECORDS)
        singles = final.in_folds([*learned, *free] if self.labels else free)
        blends = [members for n in range(2, MOST_PARTS + 1) for members in combinations(singles[:MOST_PARTS], n)]
        return choose([singles[0], *final.search.run(blends, final.blend)], final.merit)

    def _from_shortlist(self, search: Search, shortlist: Sequence[str]) -> Candidate:
        """The first of the list, unless another clearly beats it."""
        records, measures = search.records, {name: get_measure(name) for name in shortlist}
        allowed = [name for name, it in measures.items() if self.labels or not it.uses_labels]
        names = [name for name in allowed if _serves(measures[name], records, search.validation)]
        size = np.clip(SHORTLIST_VALUES // kind_of(records).width(records), MARGIN**2, FINAL_RECORDS)
        final = _Stage(search, int(size))
        [default] = final.in_folds(names[:1])
        could_lose = np.count_nonzero(final.errors(default)) > MARGIN**2  # Or not even to a faultless rival.
        rivals = final.in_folds(names[1:]) if could_lose else []
        return choose([default, *rivals], final.merit, first_is_default=True)


def customary_tuning(records: Records, score: Score = ACCURACY) -> Tuning:
    """How a measure is chosen where no tuning was asked for."""
    k = customs_of(kind_of(records)).k
    return Tuning(ks=KS if k is None else [k], score=score if score.continuous else ACCURACY)


def _serves(measure: Measure, records: Records, validation: Validation) -> bool:
    return not measure.unsuited(records) and not (validation.score.continuous and measure.needs_classes)


def _candidates(records: Records, validation: Validation, scale: str | None) -> tuple[list[str], list[str]]:
    """The text of each suitable measure at a few points of its grid: the label-free ones, and the others."""
    known, free, learned = catalogue(), list[str](), list[str]()
    for name in suited(records, tuned=True):
        measure = known[name]()
        if (
            measure.for_auto
            and _serves(measure, records, validation)
            and measure._affordable(records, validation.width)
        ):
            grid = {key: _thinned(values) for key, values in measure.param_grid.items()}
            if scale and measure._takes_scale(records):
                grid["scale"] = [scale]
            names = [with_options(name, params) for params in _thinned(combinations_of(grid))]
            (learned if measure.uses_labels else free).extend(names)
    return free, learned


def _thinned(values: Sequence[T]) -> Sequence[T]:
    """The middles of a few equal stretches."""
    n = min(len(values), GRID_POINTS)
    return [values[int((i + 0.5) * len(values) / n)] for i in range(n)]


def _name(entry: Candidate) -> str:
    return str(entry.params["measure"])


class _Stage:
    """Measures validated on the same sample of the records. Its methods rank them from best to worst."""

    def __init__(self, search: Search, size: int) -> None:
        order = np.random.default_rng(search.validation.seed).permutation(len(search.labels))
        self.search = search.among(np.sort(order[:size]))
        self.validation = self.search.validation

    def merit(self, entry: Candidate) -> Merit:
        """Accuracy is too noisy to choose among many measures by, so the Brier score stands in for it."""
        merit = Merit(-entry.validated.least_error) if self.validation.score is ACCURACY else entry.validated.merit
        return replace(merit, contributions=-self.errors(entry))

    def errors(self, entry: Candidate) -> np.ndarray:
        return self.validation.squared_errors(entry.validated.estimates)

    def leaving_out(self, names: Sequence[str]) -> list[Candidate]:
        def validate(name: str) -> Candidate:
            return Candidate({"measure": name}, self.validation.leaving_out(self.search.space(get_measure(name))))

        return self._ranked(names, validate)

    def in_folds(self, names: Sequence[str]) -> list[Candidate]:
        def validate(name: str) -> Candidate:
            # The entry keeps spaces with no distances in them, which would not fit for all measures at once.
            spaces = list(self.search.fold_spaces(get_measure(name)))
            copies = (Space(each.measure, each.rows, each.columns) for each in spaces)
            return Candidate({"measure": name}, self.validation.across(copies), spaces)

        return self._ranked(names, validate)

    def blend(self, members: Sequence[Candidate]) -> Candidate:
        def space(parts: Sequence[Space]) -> Space:
            step = math.ceil(len(parts[0].columns) / SPREAD_RECORDS)
            weights = [weight_in(Space(it.measure, it.columns[::step])) for it in parts]
            blend = Sum().holding([it.measure for it in parts], weights)
            return Space(blend, joined([it.rows for it in parts]), joined([it.columns for it in parts]))

        members = sorted(members, key=_name)  # So that a blend has one name.
        spaces = map(space, zip(*(entry.spaces for entry in members), strict=True))
        return Candidate({"measure": blend_name(list(map(_name, members)))}, self.validation.across(spaces))

    def _ranked(self, names: Sequence[str], validate: Callable[[str], Candidate]) -> list[Candidate]:
        """Without those that refuse the records. Of those that vote alike, the first stays."""

        def attempt(name: str) -> Candidate:
            try:
                return validate(name)
            except (Skip, MeasureError) as refusal:
                raise Skip(f"No measure could be tried on these records. {name}: {refusal}") from refusal

        distinct: dict[bytes, Candidate] = {}
        for entry in self.search.run(names, attempt):
            distinct.setdefault(entry.validated.estimates.tobytes(), entry)
        return sorted(distinct.values(), key=self.merit, reverse=True)
