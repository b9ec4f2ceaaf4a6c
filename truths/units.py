"""From the contributions of held-out records to those of independent units."""

from collections.abc import Mapping

import numpy as np

from simlab.data.splits import Splitter
from simlab.data.timeline import stretches
from simlab.evaluation.paired import Contributions
from simlab.evaluation.score import Score
from simlab.truths.design import Design, Scored


def by_unit(
    design: Design,
    units: np.ndarray,
    score: Score,
    row: Mapping[str, Scored],
    guesses: Mapping[str, np.ndarray | None],
) -> Contributions:
    """`units` has each record's, and `guesses` the contributions of answers that ignore the records."""
    assert design.splitter
    resampling = design.answer_resampling
    scored, trained = resampling.scored, resampling.trained
    unit_of, items, allowance = _dependent(design.splitter, units, scored, len(design.grid_resampling.repeats))
    # A score is a mean over the repeats, so the records of a short one count for more.
    sizes = np.array([sum(len(fold.test) for fold in folds) for folds in resampling.repeats])
    weights = np.repeat(sizes.mean() / sizes, sizes)

    def summed(contributions: np.ndarray) -> np.ndarray:
        return np.bincount(unit_of, weights * contributions)

    sums = {name: summed(each.contributions[score.name]) for name, each in row.items()}
    sums |= {name: summed(each) for name, each in guesses.items() if each is not None}
    halves = {}
    for name in sums if resampling.halves else ():
        parts = row[name].halves[score.name] if name in row else np.zeros((len(resampling.halves), len(scored)))
        halves[name] = np.array(list(map(summed, parts[::2] - parts[1::2])))
    records, known = len(np.unique(scored)), len(np.unique(units[trained]))
    both = len(np.intersect1d(units[scored], units[trained]))
    if items is not None:  # The training records count in units of the same size as the scored ones.
        known, both = (round(len(items) * n / records) for n in (len(trained), len(np.intersect1d(scored, trained))))
    return Contributions(
        score, sums, np.bincount(unit_of, weights), records, max(known, 1), both, halves, items, allowance
    )


def _dependent(
    splitter: Splitter, units: np.ndarray, scored: np.ndarray, repeats: int
) -> tuple[np.ndarray, np.ndarray | None, float]:
    """Each scored record's unit. For consecutive records, also each unit's stretch and group, and the allowance."""
    data = splitter.data
    unit_of = np.unique(units[scored], return_inverse=True)[1]
    if not splitter.in_order:
        return unit_of, None, 0
    order = splitter.order
    stretch, allowance = stretches(data.known_labels[order], np.argsort(order)[scored], data.continuous, repeats)
    if data.groups is None:
        return np.arange(len(scored)), stretch[:, None], allowance
    items, unit_of = np.unique(np.c_[stretch, stretch.max() + 1 + unit_of], axis=0, return_inverse=True)
    return unit_of.ravel(), items, allowance
