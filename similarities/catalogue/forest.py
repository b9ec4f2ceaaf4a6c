"""Measures that extremely randomised trees learn from the labels."""

import math
from collections.abc import Hashable
from typing import Self

import numpy as np
from scipy.stats import zscore
from sklearn.ensemble import BaseEnsemble, ExtraTreesClassifier, ExtraTreesRegressor

from simlab.data.kinds.kind import Records
from simlab.lib import InputError
from simlab.similarities.encoding import SCALES, Encoded, Encoding, class_codes, is_quantity, one_hot
from simlab.similarities.engine.resources import require_memory
from simlab.similarities.shapes import ByColumn, Norm

LARGEST = float(np.finfo(np.float32).max) ** 0.5  # The trees work in single precision, and sum what they are given.


class Forest(ByColumn, Norm):
    """The number of random trees in which two records reach different leaves

    The trees are extremely randomised and grown in full, on numbers and one-hot categories. A gap takes the training
    mean. After `fit`, `importances_` holds each column's share of what the trees' splits gained.
    """

    title = "random-forest distance"
    formula = r"|\{ t : \ell_t(a) \ne \ell_t(b) \}|"
    _legend = (
        r"Here $\ell_t(a)$ is the leaf that $a$ reaches in tree $t$. The trees are extremely randomised, and are "
        "grown on the fitting records and their labels."
    )
    p = 0
    uses_labels = True
    citation = "breiman2001"

    def __init__(self, trees: int = 100) -> None:
        if isinstance(trees, bool) or not (isinstance(trees, int | np.integer) and trees > 0):
            raise InputError(f"forest needs a whole number of trees above 0, not {trees!r}.")
        self.trees = trees

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        classes = class_codes(labels)
        size = self.trees * len(classes) * (64 + 8 * (int(classes.max()) + 1))  # About a node a record.
        require_memory(size, f"A forest on {len(classes):,} records", "use fewer trees, as in forest:trees=30")
        self.encoding_ = Encoding.learn(records, SCALES["standard"], one_hot)
        columns = self.encoding_.columns(records)
        self.forest_ = _fit_trees(np.column_stack(columns), labels, self.trees, 5 if is_quantity(labels) else 2)
        self.importances_ = shares_by_column(self.encoding_, columns, self.forest_.feature_importances_)
        return self

    def encode(self, records: Records) -> np.ndarray:
        points = np.asarray(super().encode(records)).clip(-LARGEST, LARGEST).astype(np.float32)
        leaves = [tree.apply(points, check_input=False) for tree in self.forest_.estimators_]
        return np.column_stack(leaves).astype(float).view(Encoded)


class Weighted(ByColumn, Norm):
    """L1 on ranks and one-hot categories, each weighted by what it tells random trees of the label

    A gap takes the middle rank. After `fit`, `importances_` holds each column's share of the weight.
    """

    title = "tree-weighted Manhattan distance"
    formula = r"\sum_i w_i \, |a_i - b_i|"
    _legend = (
        "Numbers are replaced by their ranks, from 0 to 1, and a category is a column of 0 and 1. The weight $w_i$ "
        "is the impurity importance of column $i$ in 30 extremely randomised trees."
    )
    p = 1
    uses_labels = True
    citation = "geurts2006"

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        classes = class_codes(labels)
        self.encoding_ = Encoding.learn(records, SCALES["rank"], one_hot)
        columns = self.encoding_.columns(records)
        # The last splits of a full tree fit noise, and would give weight to any column.
        gains = _fit_trees(np.column_stack(columns), labels, 30, max(2, len(classes) // 100)).feature_importances_
        self.weights_ = gains if gains.sum() > 0 else np.full(len(gains), 1 / len(gains))
        self.importances_ = shares_by_column(self.encoding_, columns, self.weights_)
        return self

    def encode(self, records: Records) -> np.ndarray:
        return (super().encode(records) * self.weights_).view(Encoded)  # type: ignore[no-any-return]


def _fit_trees(points: np.ndarray, labels: np.ndarray | None, trees: int, smallest_split: int) -> BaseEnsemble:
    """A split is the best of more coordinates than scikit-learn's √d, so that useless ones part fewer neighbours."""
    width = points.shape[1]
    tried = math.ceil(min(0.4 * width, 2 * math.sqrt(width)))
    if labels is not None and is_quantity(labels):
        forest = ExtraTreesRegressor(trees, max_features=max(tried, width // 2), min_samples_split=smallest_split)
        return forest.set_params(random_state=0).fit(np.asfortranarray(points), zscore(labels))
    forest = ExtraTreesClassifier(trees, max_features=tried, min_samples_split=smallest_split, random_state=0)
    return forest.fit(np.asfortranarray(points), class_codes(labels))


def shares_by_column(encoding: Encoding, columns: list[np.ndarray], weights: np.ndarray) -> dict[Hashable, float]:
    """Each column's share of the weights, of which a category has several."""
    ends = np.cumsum([column[0].size for column in columns])
    sums = [float(part.sum()) for part in np.split(weights, ends[:-1])]
    return {name: weight / (sum(sums) or 1) for name, weight in zip(encoding.coders, sums, strict=True)}
