"""Scoring a clustering."""

import numpy as np
from sklearn.metrics import adjusted_rand_score, v_measure_score

from simlab.evaluation.score import Score
from simlab.similarities.space import Space


def score_clusters(classes: np.ndarray, clusters: np.ndarray, space: Space) -> Score:
    """ARI and V-measure against the classes, and the silhouette in the original measure's space."""
    clusters = np.unique(clusters, return_inverse=True)[1]
    metrics = {
        "ari": float(adjusted_rand_score(classes, clusters)),
        "v_measure": float(v_measure_score(classes, clusters)),
        "silhouette": silhouette(space, clusters),
    }
    return Score(metrics, clusters.tolist())


def silhouette(space: Space, clusters: np.ndarray) -> float | None:
    """scikit-learn's silhouette score, a block of distances at a time. It is undefined for 1 or n clusters."""
    sizes, rows = np.bincount(clusters), np.arange(len(space))
    if not 1 < len(sizes) < len(space):
        return None
    members = np.eye(len(sizes))[clusters]
    totals = np.vstack([block @ members for _, block in space.blocks()])
    inside = totals[rows, clusters] / np.maximum(sizes[clusters] - 1, 1)
    totals[rows, clusters] = np.inf
    outside = (totals / sizes).min(axis=1)
    scale = np.maximum(inside, outside)
    return float(np.mean((outside - inside) / np.where(scale > 0, scale, 1) * (sizes[clusters] > 1)))
