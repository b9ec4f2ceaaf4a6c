"""Scoring a clustering."""

from collections.abc import Sequence

import numpy as np
from scipy.special import entr
from scipy.stats.contingency import crosstab

from simlab.evaluation.score import Score
from simlab.similarities.engine.space import Space


def agreement(classes: np.ndarray, clusters: np.ndarray) -> dict[str, float | None]:
    """ARI and V-measure against the classes. scikit-learn's give the same, but check their input for far longer."""
    table = crosstab(classes, clusters).count.astype(float)
    sides, n = (table.sum(axis=1), table.sum(axis=0)), len(classes)
    joint, *apart = (float(entr(each / n).sum()) for each in (table, *sides))
    return {
        "ari": float(_adjusted_rand((classes, clusters))),
        "v_measure": max(0.0, 2 - 2 * joint / sum(apart)) if sum(apart) else 1.0,
    }


def _adjusted_rand(found: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """From the classes and the clusters. It is one number for the whole clustering."""
    table = crosstab(*found).count.astype(float)
    both, in_class, in_cluster = (float((it * (it - 1)).sum()) for it in (table, table.sum(axis=1), table.sum(axis=0)))
    expected = in_class * in_cluster / max(table.sum() * (table.sum() - 1), 1)
    is_same = both == in_class == in_cluster
    return np.array(1.0 if is_same else (both - expected) / ((in_class + in_cluster) / 2 - expected))


ARI = Score("ari", "ARI", _adjusted_rand, bounds=(-0.5, 1), of_clusters=True)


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
