"""The original study's measure for tables."""

from typing import Self

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Records
from simlab.similarities.encoding import SCALES, Encoding, Lookup, class_codes, class_counts, is_quantity, places_of
from simlab.similarities.shapes import ByColumn, Norm


class TargetManhattan(ByColumn, Norm):
    """L1, with each number scaled by its training range and each category replaced by its class shares.

    This is target encoding (Micci-Barreca, 2001) without its smoothing. See also Cerda, Varoquaux and Kégl (2018).
    "Missing" is a category of its own, an unseen category gets the overall shares, and a missing number the training
    mean. For a quantity, a category is replaced by its mean, scaled by the quantity's range.
    """

    title = "target-encoded Manhattan distance"
    formula = r"\sum_i \delta_i"
    _legend = (
        r"For numbers, $\delta_i$ is $|a_i - b_i|$ divided by the column's range in the fitting records. For "
        r"categories, $\delta_i = \frac{1}{2} \sum_c |P(c \mid a_i) - P(c \mid b_i)|$, where $P(c \mid x)$ is the "
        "share of class $c$ among the fitting records with category $x$. For a quantity, it is the difference "
        "between the two categories' means, divided by the quantity's range."
    )
    p = 1
    uses_labels = True
    citation = "miccibarreca2001,cerda2018"

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        classes = class_codes(labels)

        def category(values: np.ndarray) -> Lookup:
            if labels is not None and is_quantity(labels):
                scaled = pd.Series((labels - np.min(labels)) / np.ptp(labels))
                places, means = places_of(values), scaled.groupby(values).mean().to_dict()
                return Lookup(places, np.array([*(means[each] for each in places), scaled.mean()]))
            counts = class_counts(values, classes)
            counts.rows[-1] = np.bincount(classes)
            shares = counts.rows / counts.rows.sum(axis=1, keepdims=True)
            # Two classes' shares move together, so one of them says as much as half of both.
            return Lookup(counts.places, shares[:, 1:] if shares.shape[1] == 2 else shares / 2)

        self.encoding_ = Encoding.learn(records, SCALES["range"], category)
        return self
