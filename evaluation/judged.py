"""Scores against judgements. Each is split into one contribution for each judgement, query or entity.

Where a score is no mean, a contribution is the score plus that case's influence on it. Their mean is the score, and
their spread gives its standard error.
"""

import numpy as np
from scipy.stats import rankdata

from simlab.evaluation.score import Score

SPEARMAN = Score(
    "spearman",
    "Spearman correlation",
    bounds=(-1, 1),
    meaning="It is 1 if the measure puts the pairs in the same order as the truth does, and 0 by chance.",
)
AP = Score("ap", "average precision", meaning="It is 1 if every true pair is nearer than every other pair.")
AGREEMENT = Score(
    "agreement", "agreement", meaning="The share of triplets in which the measure picks the record that people picked."
)
MRR = Score("mrr", "MRR", meaning="Mean reciprocal rank: 1 over the place of a query's first relevant record.")
F1 = Score("f1", "F1", meaning="It is 1 if the pairs that are found are all the true ones, and no others.")


def ndcg_at(k: int) -> Score:
    return Score(f"ndcg@{k}", f"nDCG@{k}", meaning=f"It is 1 if a query's first {k} records are the best there are.")


def recall_at(k: int) -> Score:
    return Score(f"recall@{k}", f"recall@{k}", meaning=f"The share of the right records that are in the first {k}.")


def spearman_parts(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A case moves the correlation by its own ranks, and by shifting the ranks of the others."""
    u, v = rankdata(x) / len(x), rankdata(y) / len(y)
    if not (np.ptp(u) and np.ptp(v)):
        return np.zeros(len(x))
    a, b = (u - u.mean()) / u.std(), (v - v.mean()) / v.std()
    rho = float(a @ b) / len(a)
    influence = a * b - rho * (a**2 + b**2) / 2
    for ranks, slopes in (u, (b - rho * a) / u.std()), (v, (a - rho * b) / v.std()):
        place = np.unique(ranks, return_inverse=True)[1]
        totals = np.bincount(place, slopes)
        influence += (totals[::-1].cumsum()[::-1] - totals / 2)[place] / len(a)
    return np.asarray(rho + influence - influence.mean())


def precision_slopes(distances: np.ndarray, hits: np.ndarray) -> tuple[float, np.ndarray]:
    """Average precision, and how it changes with each pair's weight. A true pair at infinity was never found."""
    values, place = np.unique(distances, return_inverse=True)
    found, seen = np.bincount(place, hits), np.bincount(place).cumsum()
    counted = found * np.isfinite(values)
    precision = found.cumsum() / seen * np.isfinite(values)
    total = max(float(found.sum()), 1)
    mean = float(found @ precision) / total
    gain, loss = ((each / seen)[::-1].cumsum()[::-1] for each in (counted, counted * precision))
    return mean, (hits * (precision + gain - mean)[place] - loss[place]) / total


def ratio_parts(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """For a score that is Σ above / Σ below."""
    ratio = above.sum() / max(below.sum(), 1)
    return np.asarray(ratio + len(above) * (above - ratio * below) / max(below.sum(), 1))


def of_ranking(name: str, found: np.ndarray, grades: np.ndarray) -> float:
    """As trec_eval scores one query, from the grades of what it found, in order, and all its grades above 0."""
    family, _, cut = name.partition("@")
    found = found[: int(cut)] if cut else found
    places = np.flatnonzero(found > 0) + 1
    if family == "ndcg":
        best = np.sort(grades)[::-1][: int(cut)]
        gain, ideal = (each @ (1 / np.log2(np.arange(len(each)) + 2)) for each in (found, best))
        return float(gain / ideal)
    if family == "mrr":
        return float(1 / places[0]) if len(places) else 0.0
    if family == "map":
        return float(np.sum(np.arange(1, len(places) + 1) / places) / len(grades))
    return len(places) / (int(cut) if family == "precision" else len(grades))
