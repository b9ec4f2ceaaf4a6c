"""Scoring a clustering."""

from collections.abc import Sequence

import numpy as np
import sklearn

from simlab.evaluation.score import Score
from simlab.similarities.engine.space import Space

ARI = Score("ari", "ARI", bounds=(-0.5, 1), of_clusters=True)


def agreement(classes: np.ndarray, clusters: np.ndarray) -> dict[str, float | None]:
    """ARI and V-measure against the classes."""
    return {
        "ari": float(sklearn.metrics.adjusted_rand_score(classes, clusters)),
        "v_measure": float(sklearn.metrics.v_measure_score(classes, clusters)),
    }


def silhouettes(space: Space, clusterings: Sequence[np.ndarray]) -> list[float | None]:
    """scikit-learn's silhouette score for each clustering, in one pass over the blocks of distances."""
    members = [np.eye(clusters.max() + 1)[clusters] for clusters in clusterings]
    sums = [[block @ each for each in members] for _, block in space.blocks()] if members else []
    return [_silhouette(np.vstack([part[i] for part in sums]), clusters) for i, clusters in enumerate(clusterings)]


def _silhouette(totals: np.ndarray, clusters: np.ndarray) -> float | None:
    """`totals` is each row's summed distance to each cluster. The score is undefined for 1 or n clusters."""
    sizes, rows = np.bincount(clusters), np.arange(len(clusters))
    if not 1 < len(sizes) < len(clusters):
        return None
    inside = totals[rows, clusters] / np.maximum(sizes[clusters] - 1, 1)
    totals[rows, clusters] = np.inf
    outside = (totals / sizes).min(axis=1)
    scale = np.maximum(inside, outside)
    return float(np.mean((outside - inside) / np.where(scale > 0, scale, 1) * (sizes[clusters] > 1)))
