"""Scores of the order in which a measure puts the training records, for each held-out query."""

from functools import partial

import numpy as np

from simlab.evaluation.retrieval import Retrieved, average_precisions
from simlab.evaluation.score import Predictions, Score
from simlab.model.knn import shares_by_k
from simlab.similarities.engine.jit import compiled

HIDDEN = 1e300
"""The distance to a record that a query may not retrieve."""


def _average_precisions(found: Predictions | Retrieved) -> np.ndarray:
    if isinstance(found, Retrieved):
        return average_precisions(found)
    out = np.empty(len(found.truth))
    for part, block in found.space.blocks():
        if found.space.square:
            block = block.copy()
            np.fill_diagonal(block[:, part], HIDDEN)
        relevant = np.where(found.truth[part, None] == found.voters, block, HIDDEN)
        out[part] = _mean_precisions(np.sort(block), np.sort(relevant))
    return out


@compiled
def _mean_precisions(everyone: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """The mean precision at each relevant record's distance, from sorted rows. Tied records are retrieved together."""
    out, width = np.zeros(len(everyone)), everyone.shape[1]
    for i in range(len(everyone)):
        hits = retrieved = 0
        while hits < width and relevant[i, hits] < HIDDEN:
            distance, before = relevant[i, hits], hits
            while hits < width and relevant[i, hits] == distance:
                hits += 1
            while retrieved < width and everyone[i, retrieved] <= distance:
                retrieved += 1
            out[i] += (hits - before) * hits / retrieved
        out[i] /= max(hits, 1)
    return out


def _random_average_precisions(voters: np.ndarray, truth: np.ndarray, classes: int) -> np.ndarray:
    """At rank r, a relevant record has before it (r − 1)(R − 1)/(n − 1) of the other R − 1, on average."""
    n, relevant = len(voters), np.bincount(voters, minlength=classes)[truth]
    harmonic = (1 / np.arange(1, n + 1)).sum()
    return np.where(relevant > 0, (harmonic + (n - harmonic) * (relevant - 1) / max(n - 1, 1)) / n, 0)


MAP = Score(
    "map",
    "mAP",
    _average_precisions,
    guess=_random_average_precisions,
    meaning="mAP is 1 when all the records that are relevant to a query, such as those of its class, come first.",
    uses_votes=False,
)


def _precisions(k: int, found: Predictions | Retrieved) -> np.ndarray:
    if isinstance(found, Retrieved):
        return np.asarray(found.hits(k) / k)
    space = found.space
    shares = shares_by_k(space, found.voters, [min(k, len(space.columns) - space.square)])[0]
    return np.asarray((shares * (found.truth[:, None] == np.arange(shares.shape[1]))).sum(axis=1).round(12))


def _class_shares(voters: np.ndarray, truth: np.ndarray, classes: int) -> np.ndarray:
    return np.asarray(np.bincount(voters, minlength=classes)[truth] / len(voters))


def precision_at(k: int) -> Score:
    """Records tied for the last places share them."""
    name = f"precision@{k}"
    meaning = f"Precision@{k} is the share of a query's {k} nearest records that are relevant, or of its class."
    return Score(name, name, partial(_precisions, k), guess=_class_shares, meaning=meaning, uses_votes=False)
