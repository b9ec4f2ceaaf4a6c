"""Finding the column that names subjects, such as patients with several visits each."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.dependence.likeness import CLEAR, Signals
from simlab.data.leaks.of_labels import are_bands
from simlab.data.tidy import columns, dates
from simlab.data.tidy.groups import OTHER_ID, SUBJECT, in_words, read_groups
from simlab.lib import InputError, count, joined

FEWEST_GROUPS, FEWEST_UNNAMED, MOST_SEARCHED = 4, 10, 100
RECURRING = 0.05
"""The share of repeats from which a subject's name is enough. Fewer may be ids that collide."""
NAMED_CLEAR = 2.5
PURE, NEARLY_PURE, ALIKE, LEAKY = 0.9, 0.7, 0.5, 0.2
"""Correlations among the records of one value. The label's is PURE, or else that of the most alike columns is ALIKE and
the product of the two is LEAKY. A column of numbers could be a measurement, so it needs NEARLY_PURE for ALIKE."""
LAST_PART = r"(?<=[^\W_])[_/.:#-]+[^\W_]+(?:\.[A-Za-z]\w{1,3})?$"


@dataclass(frozen=True, eq=False)
class Candidate:
    title: str
    values: pd.Series
    column: str | None
    """None where it is the start of each record's id, such as P07 in P07_2."""

    @property
    def is_named(self) -> bool:
        return bool(SUBJECT.search(in_words(self.column or "")))

    @property
    def is_id(self) -> bool:
        return bool(OTHER_ID.search(in_words(self.column or "")))

    @property
    def may_be_measurement(self) -> bool:
        return not (self.is_named or self.is_id) and _is_numeric(self.values)


def with_subjects(data: Data, table: pd.DataFrame, signals: Signals, kept: set[str]) -> Data:
    """Grouped by the column of `table` that names subjects, if one does. Columns in `kept` stay measured."""
    found = [each for each in _candidates(data, table) if _names_subjects(each, data, signals)]
    if not found:
        return replace(data, cautions=(*data.cautions, *_few_subjects(data, table)))
    named = [it for it in found if it.is_named] or [it for it in found if it.is_id]
    chosen, *others = sorted(named or found, key=lambda each: each.values.nunique())
    notes: list[str] = []
    groups = read_groups(chosen.values, notes, allow_gaps=True)
    if named and (crossed := [it.title for it in others if not _lies_within(it.values, groups)]):
        names = [chosen.title, *crossed]
        raise InputError(
            f"The columns {joined(list(map(repr, names)))} each seem to name subjects with several records. Say whose "
            f"records must stay together: {joined([f'--group {shlex.quote(it)}' for it in names], 'or')}. "
            "If the records are independent, add --group none."
        )
    if chosen.column and chosen.column not in kept and not chosen.may_be_measurement:
        data = data.without_column(chosen.column)
    notes.append(
        f"Records with the same {chosen.title} stay on one side of each split, since it seems to name "
        f"{count(groups.max() + 1, 'subject')}. If the records are independent, add --group none."
    )
    return replace(data, groups=groups, grouped_by=chosen.title).noted(*notes)


def _candidates(data: Data, table: pd.DataFrame) -> Iterator[Candidate]:
    ids = []
    for place, (name, column) in enumerate(table.items()):
        each = Candidate(str(name), column, str(name))
        if min(place, table.shape[1] - place) < MOST_SEARCHED / 2 or each.is_named or each.is_id:
            with suppress(InputError):  # It holds objects.
                if not _has_fractions(column):
                    ids += [column] if column.dtype.kind == "O" else []
                    yield each
    if data.names is not None and not data.kind.has_columns:
        ids.append(pd.Series(data.names, name="of ids"))
    for column in ids:
        first = column.head(200).astype(str)
        has_parts = first.is_unique and first.str.contains(LAST_PART).all() and not first.str.contains(" ").any()
        if has_parts and not dates.are_dates(columns.as_text(first)):
            yield Candidate(
                f"prefix in the column {column.name}", column.astype(str).str.replace(LAST_PART, "", regex=True), None
            )


def _has_fractions(column: pd.Series) -> bool:
    if column.dtype.kind == "f":
        return bool((column.to_numpy(float, na_value=0) % 1 > 0).any())
    return bool(columns.as_text(column.head(200)).astype(str).str.fullmatch(r"-?\d*[.,]\d+").mean() > 0.5)


def _is_numeric(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    return bool(pd.to_numeric(column.head(200), errors="coerce").notna().mean() > 0.5)


def _codes(column: pd.Series, in_order: bool) -> np.ndarray:
    """A number for each value, and −1 for a gap."""
    if in_order:
        return np.asarray(pd.factorize(pd.to_numeric(column, errors="coerce"), sort=True)[0])
    text = columns.as_text(column)
    return np.where(text.isin(columns.BLANK), -1, text.cat.codes)


def _names_subjects(candidate: Candidate, data: Data, signals: Signals) -> bool:
    """The less that its name tells, the more alike the records that share a value must be."""
    is_named, is_number = candidate.is_named, candidate.may_be_measurement
    try:
        codes = _codes(candidate.values.iloc[signals.rows], is_number)
    except InputError:
        return False
    order = np.random.default_rng(0).permutation(np.flatnonzero(codes >= 0))
    order = order[np.argsort(codes[order], kind="stable")]
    same = np.diff(codes[order]) == 0
    distinct, classes = len(order) - same.sum(), len(data.strata.names)
    if not same.any() or distinct < (FEWEST_GROUPS if is_named else FEWEST_UNNAMED):
        return False
    if np.bincount(codes[order]).max() > len(codes) / 2:
        return False
    within = signals.likeness(order[:-1][same], order[1:][same])
    if data.continuous:
        is_the_label = are_bands(codes, data.known_labels[signals.rows])
    else:
        is_the_label = within.correlation[0] > PURE and distinct < (2 if is_named else 4) * classes
    if is_the_label:
        return False
    others = np.array([name != candidate.column for name in signals.names], bool)
    in_columns = within.z[1:][others].max(initial=0) > CLEAR + 0.5
    if is_named:
        recurs = distinct >= FEWEST_UNNAMED and same.mean() >= RECURRING
        return bool(recurs or within.z[0] > NAMED_CLEAR or in_columns)
    if candidate.is_id:
        return bool(within.z[0] > CLEAR or in_columns)
    if within.z[0] < CLEAR:
        return False
    excess = within.correlation
    if is_number:  # Under a measurement, records of the next value are as alike as those of the same.
        excess = excess - np.maximum(signals.likeness(order[:-1][~same], order[1:][~same]).correlation, 0)
    most_alike = np.sort(excess[1:][others])[-2:]
    alike = most_alike.mean() if len(most_alike) else 0
    is_pure = within.correlation[0] > PURE and excess[0] > ALIKE
    return bool(is_pure or (alike > (NEARLY_PURE if is_number else ALIKE) and alike * within.correlation[0] > LEAKY))


def _lies_within(values: pd.Series, groups: np.ndarray) -> bool:
    """Whether nearly all the records of each value are in one group, as the visits of a hospital's patient are."""
    codes = _codes(values, in_order=False)
    return bool(pd.Series(groups[codes >= 0]).groupby(codes[codes >= 0]).nunique().mean() < 1.1)


def _few_subjects(data: Data, table: pd.DataFrame) -> Iterator[str]:
    """Too few to hold some out. If each has one class, any measure that tells them apart would seem to win."""
    for name in (name for name in table.columns if SUBJECT.search(in_words(str(name)))):
        subjects = table[name].astype(str).to_numpy()
        if not 1 < (n := len(set(subjects))) < FEWEST_GROUPS:
            continue
        if data.labels is not None and pd.Series(data.labels).groupby(subjects).nunique().max() == 1:
            raise InputError(
                f"Column {name!r} seems to name only {n} subjects, each with one label. A study needs {FEWEST_GROUPS}, "
                "to tell the label from the subject. If telling these subjects apart is the task, add --group none."
            )
        yield (
            f"Column {name!r} seems to name only {n} subjects. The answer holds for new records of those, "
            "and says nothing of other subjects."
        )
