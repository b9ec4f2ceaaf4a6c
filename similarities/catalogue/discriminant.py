"""The Euclidean distance in which classes are round, and the directions that part them count most."""

from typing import Self

import numpy as np
from sklearn.covariance import ledoit_wolf_shrinkage

from simlab.data.kinds.kind import Records
from simlab.similarities.catalogue.mahalanobis import Mahalanobis
from simlab.similarities.encoding import SCALES, Encoded, Encoding, class_codes, one_hot
from simlab.similarities.shapes import ByColumn, Norm

FLOOR = 0.02
"""What every direction's square counts for, as a share of the best one's."""
LEAST_SHRINKAGE = 1e-4
"""Without any, a direction in which only the classes differ would be ignored."""


class Discriminant(ByColumn, Norm):
    """L2 after whitening within classes, with Fisher's discriminant directions stretched

    The covariance within classes is shrunk by Ledoit and Wolf's rule. A direction in which the class means have
    variance λ then has the weight √(s + 0.02 max s), where s = λ / (1 + λ). A gap takes the training mean.
    A quantity is cut into slices, which serve as the classes, as in sliced inverse regression.
    """

    title = "discriminant distance"
    formula = r"\sqrt{\sum_j \big( s_j + 0.02 \max_l s_l \big) \big( v_j \cdot W (a - b) \big)^2}"
    _legend = (
        "Numbers are standardised, and a category is a column of 0 and 1. The matrix $W$ whitens the covariance "
        "within classes, shrunk by Ledoit and Wolf's rule. The $v_j$ are a full set of principal axes of the "
        r"whitened class means, with variances $\lambda_j$, and $s_j = \lambda_j / (1 + \lambda_j)$. A quantity is "
        "cut at its octiles to make the classes."
    )
    p = 2
    uses_labels = True
    citation = "fisher1936"

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        classes = class_codes(labels)
        self.encoding_ = Encoding.learn(records, SCALES["standard"], one_hot)
        points, sizes = self.encoding_(records), np.bincount(classes)
        means = np.array([points[classes == each].mean(axis=0) for each in range(len(sizes))])
        within = points - means[classes]
        varied = len(within) > 2 and np.abs(within).max() > 1e-9
        shrinkage = np.clip(ledoit_wolf_shrinkage(within, assume_centered=True), LEAST_SHRINKAGE, 1) if varied else 1
        self.whitening_ = Mahalanobis(float(shrinkage)).fit(within if varied else np.zeros_like(within))
        between = self.whitening_.encode(means - points.mean(axis=0)) * np.sqrt(sizes / len(points))[:, None]
        _, spreads, self.axes_ = np.linalg.svd(between, full_matrices=False)
        separation = spreads**2 / (1 + spreads**2)
        self.floor_ = float(np.sqrt(FLOOR * separation.max())) or 1.0
        self.stretches_ = np.sqrt(separation + self.floor_**2) - self.floor_
        return self

    def encode(self, records: Records) -> np.ndarray:
        points = np.asarray(super().encode(records))
        white = self.whitening_.encode(points)
        # A matrix product rounds a row by its place, and copies must stay at exactly 0 from each other.
        along = np.einsum("ij,kj->ik", white, self.axes_) * self.stretches_
        return np.asarray(white * self.floor_ + np.einsum("ik,kj->ij", along, self.axes_)).view(Encoded)
