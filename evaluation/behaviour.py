"""How a measure behaves on some records, where there is no truth to judge it by."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct
from scipy.linalg import eigh
from scipy.stats import rankdata, skew

from simlab.evaluation.steps import Step
from simlab.evaluation.trial import Trial
from simlab.model.coordinates import double_centred
from simlab.similarities.engine.space import Space, encoded, fitted_copy

NEIGHBOURS = 10


class Behaviour(Struct, frozen=True, kw_only=True):
    nearest: np.ndarray
    ranks: np.ndarray
    """Of the distances above the diagonal."""
    embedding: np.ndarray
    """The first two principal coordinates."""
    hubness: float
    ties: float
    """The share of records whose last neighbour ties with the next."""
    stability: float
    """The share of neighbours that stay when the measure is fitted on half the records."""

    def shared(self, other: "Behaviour") -> np.ndarray:
        """For each record, the share of its neighbours that it has under the other measure too."""
        return _shared(self.nearest, other.nearest)

    def correlation(self, other: "Behaviour") -> float:
        """Spearman's, of the two measures' distances."""
        return float(np.corrcoef(self.ranks, other.ranks)[0, 1]) if np.ptp(self.ranks) and np.ptp(other.ranks) else 0.0


@dataclass(frozen=True, eq=False)
class Describe(Step[Behaviour]):
    records: int
    gives = Behaviour
    is_score = True

    @property
    def own_pairs(self) -> float:
        return self.records**2

    def take(self, trial: Trial) -> Behaviour:
        data, sample, n = trial.data, trial.sample, self.records
        matrix = refitted = trial.test.matrix
        if trial.unfitted._learns(data.records):
            on_half = fitted_copy(trial.unfitted, data.take(sample.fitting[::2]))
            refitted = Space(on_half, encoded(on_half, data.take(sample.test))).matrix
        k = min(NEIGHBOURS, max(1, n // 4))
        nearest, edge = _nearest(matrix, k), np.sort(matrix, axis=1)[:, k : k + 2]
        times = np.bincount(nearest.ravel(), minlength=n)
        values, vectors = eigh(double_centred(matrix**2), subset_by_index=(n - 2, n - 1))
        return Behaviour(
            nearest=nearest,
            ranks=rankdata(matrix[np.triu_indices(n, 1)]).astype(np.float32),  # Exact for halves up to 8 million.
            embedding=(vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1],
            hubness=float(skew(times)) if np.ptp(times) else 0.0,
            ties=float(np.mean(edge[:, 0] == edge[:, -1])),
            stability=float(_shared(nearest, _nearest(refitted, k)).mean()),
        )


def _nearest(matrix: np.ndarray, k: int) -> np.ndarray:
    return np.argsort(matrix - np.eye(len(matrix)), axis=1, kind="stable")[:, 1 : k + 1]


def _shared(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    return np.asarray((ours[:, :, None] == theirs[:, None]).sum(axis=(1, 2)) / ours.shape[1])
