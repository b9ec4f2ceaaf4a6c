"""Scores of what a search retrieved for each query, as trec_eval defines them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from simlab.evaluation.pair_scores import FoundMatches
from simlab.evaluation.score import Score


@dataclass(frozen=True, eq=False, kw_only=True)
class Retrieved:
    grades: np.ndarray
    """A row for each query: the grades of the documents that it found, from near to far."""
    wanted: Sequence[np.ndarray]
    """For each query, the grades of all its relevant documents, from high to low."""

    @property
    def places(self) -> np.ndarray:
        return np.arange(1, self.grades.shape[1] + 1)

    @property
    def relevant(self) -> np.ndarray:
        """What a query's hits are a share of. One with no relevant document scores 0."""
        return np.array([len(each) or 1 for each in self.wanted])

    def hits(self, k: int) -> np.ndarray:
        """How many of them are among its first k."""
        return np.asarray((self.grades[:, :k] > 0).sum(axis=1))


def _gain(grades: np.ndarray) -> float:
    return float(grades @ (1 / np.log2(np.arange(len(grades)) + 2)))


def _ndcg(k: int, found: Retrieved) -> np.ndarray:
    rows = zip(found.grades, found.wanted, strict=True)
    return np.array([_gain(ours[:k]) / (_gain(best[:k]) or 1) for ours, best in rows])


def _reciprocal_ranks(k: int | None, found: Retrieved) -> np.ndarray:
    return np.asarray(((found.grades > 0) / found.places)[:, :k].max(axis=1))


def _recalls(k: int, found: Retrieved | FoundMatches) -> np.ndarray:
    if isinstance(found, FoundMatches):
        return found.ratio(found.hits[:, :k].sum(axis=1), found.wanted)
    return np.asarray(found.hits(k) / found.relevant)


def average_precisions(found: Retrieved) -> np.ndarray:
    hits = found.grades > 0
    return np.asarray((hits * hits.cumsum(axis=1) / found.places).sum(axis=1) / found.relevant)


MRR = Score(
    "mrr",
    "MRR",
    partial(_reciprocal_ranks, None),
    meaning="Mean reciprocal rank: 1 over the place of a query's first relevant record.",
    of_labels=False,
)


def mrr_at(k: int) -> Score:
    meaning = f"1 over the place of a query's first relevant record, or 0 if that is not among the first {k}."
    return Score(f"mrr@{k}", f"MRR@{k}", partial(_reciprocal_ranks, k), meaning=meaning, of_labels=False)


def ndcg_at(k: int) -> Score:
    meaning = (
        f"nDCG@{k} scores a query's first {k} documents. "
        "It is 1 if the relevant ones come first, and 0 if there are none."
    )
    return Score(f"ndcg@{k}", f"nDCG@{k}", partial(_ndcg, k), meaning=meaning, of_labels=False)


def recall_at(k: int) -> Score:
    meaning = f"The share of the right records that are in the first {k}."
    return Score(f"recall@{k}", f"recall@{k}", partial(_recalls, k), meaning=meaning, of_labels=False)
