"""How much each small change to the records hurts a measure."""

from contextlib import suppress

import numpy as np
from msgspec import Struct

from simlab.data.changes import changed, changes_of
from simlab.data.kinds.kind import Records
from simlab.evaluation.scorer import Scorer
from simlab.evaluation.verdict import ALPHA
from simlab.lib import Skip
from simlab.similarities.engine.space import encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure

UNMOVED, SLIGHT = 0.99, 0.025
"""A measure ignores a change if its distances before and after correlate so well, and it loses no larger a share."""


class Effect(Struct, frozen=True):
    score: float
    """After the change."""
    hurts: bool
    """Whether the loss is more than chance, allowing for the number of changes."""
    ignored: bool


class Robustness(Struct, frozen=True):
    records: int
    score: float
    """On those records, with no change."""
    effects: dict[str, Effect]
    """By the change's name. One that the measure refuses is absent."""


def robustness(scorer: Scorer, measure: Measure, records: Records, distances: np.ndarray) -> Robustness:
    """The first record of each pair is changed. `records` and `distances` are the scorer's, as they are."""
    rows, changes, effects = encoded(measure, records), changes_of(records), {}
    merits, score, distinct = scorer.merits(distances), scorer.score(distances), scorer.first != scorer.second
    for name, change in changes.items():
        with suppress(MeasureError, Skip), np.errstate(all="ignore"):
            after = scorer.distances(measure, rows, encoded(measure, changed(records, change)))
            loss = scorer.by.sign * (score - (left := scorer.score(after)))
            hurts = loss > 0 and scorer.p_value(merits - scorer.merits(after)) < ALPHA / len(changes)
            is_unmoved = np.corrcoef(distances[distinct], after[distinct])[0, 1] >= UNMOVED
            effects[name] = Effect(left, hurts, bool(is_unmoved and not hurts and loss <= SLIGHT * abs(score)))
    return Robustness(len(records), score, effects)
