"""Which columns a measure would gain from. It takes only the measure's distances."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec import Struct

from simlab.data.kinds.kind import Records
from simlab.evaluation.scorer import Scorer
from simlab.evaluation.verdict import ALPHA
from simlab.similarities.encoding import deviation, observed, table_columns
from simlab.similarities.fit import parameters_of
from simlab.similarities.measure import Measure
from simlab.similarities.user.function import Function
from simlab.similarities.user.wrapper import unwrapped

SHARES = (0.25, 0.5, 1)
"""The spreads that an added column is tried at, as shares of the spread of the measure's distances."""
SHUFFLES = 4
LEAST = 0.003
"""The least gain that is worth a line, as a share of the score."""
ONE_ERROR = 0.16
"""The p of a gain of one standard error."""


class Suggestion(Struct, frozen=True, kw_only=True):
    measure: str = ""
    """It is cached without this, since the same measure can run under another name."""
    column: str
    weight: float
    """Of the difference between two numbers, in the units that the measure gets, or of two categories that differ."""
    gain: float
    """In the study's score, on the records that it was found on. It is above 0 even where lower scores are better."""
    line: str = ""
    """The Python to add to the distance. A similarity has none."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: np.ndarray
    """Floats, with the mean for any that is missing, or the whole numbers of categories."""
    python: str

    def shuffled(self, seed: int) -> "Column":
        return replace(self, values=np.random.default_rng(seed).permutation(self.values))

    def distances(self, scorer: Scorer) -> np.ndarray:
        first, second = self.values[scorer.first], self.values[scorer.second]
        return np.asarray(np.abs(first - second) if self.values.dtype == float else first != second, dtype=float)


def suggestions(scorer: Scorer, measure: Measure, table: Records, distances: np.ndarray) -> list[Suggestion]:
    """From the most gain to the least. `table` has the scorer's rows.

    Each column is tried alone. It must gain a standard error over the measure as it is, and raise the score. It must
    also beat shuffled copies of itself, by a one-sided test with Bonferroni's correction for all columns and weights.
    """
    columns, found = list(_columns(measure, table)), []
    merits, score, spread = scorer.merits(distances), scorer.score(distances), deviation(distances)
    level = ALPHA / (len(columns) * len(SHARES))

    def beats_chance(column: Column, weight: float, own: np.ndarray) -> bool:
        if scorer.p_value(own - merits) < level / 1000:  # So clear a gain needs no shuffles.
            return True
        copies = [scorer.merits(distances + weight * column.shuffled(i).distances(scorer)) for i in range(SHUFFLES)]
        return scorer.p_value(own - np.mean(copies, axis=0)) < level

    for column in columns:
        added = column.distances(scorer)
        unit = spread / deviation(added) if np.ptp(added) else 0
        weights = [float(f"{share * unit:.2g}") for share in SHARES if unit]
        tried = {weight: scorer.merits(distances + weight * added) for weight in weights}
        gaining = [
            it
            for it in sorted(tried, key=lambda it: -tried[it].mean())
            if scorer.p_value(tried[it] - merits) < ONE_ERROR
        ]
        rises = ((it, scorer.by.sign * (scorer.score(distances + it * added) - score)) for it in gaining)
        weight, rise = next((each for each in rises if each[1] > LEAST * abs(score)), (0, 0))
        if weight and beats_chance(column, weight, tried[weight]):
            line = "" if measure._was_similarity else f"+ {weight:g} * {column.python}"
            found.append(Suggestion(column=column.name, weight=weight, gain=float(f"{rise:.3g}"), line=line))
    return sorted(found, key=lambda each: -each.gain)


def _columns(measure: Measure, table: Records) -> Iterator[Column]:
    """As a function gets them: by name or in a vector, and on its scale. For any other measure, by name."""
    function, columns, start = unwrapped(measure), table_columns(table), 0
    a, b, coded = "a", "b", []
    if isinstance(function, Function) and function.encoding_:
        names = [it.name for it in parameters_of(function.function).values() if it.kind is not it.VAR_POSITIONAL]
        a, b = names[:2] if names[1:] else (a, b)
        coded = [] if function.named else function.encoding_.columns(table)
    for i, (name, values) in enumerate(columns.items()):
        place, is_number = json.dumps(str(name), ensure_ascii=False), values.dtype != object
        if coded:
            end = start + coded[i][0].size
            place, start, values = str(start) if is_number else f"{start}:{end}", end, coded[i] if is_number else values
        if is_number:
            filled = np.where(np.isnan(values), observed(values).mean(), values)
            yield Column(str(name), filled, f"abs({a}[{place}] - {b}[{place}])")
        else:
            yield Column(
                str(name), pd.factorize(values)[0], f"({a}[{place}] != {b}[{place}]){'.any()' if coded else ''}"
            )
