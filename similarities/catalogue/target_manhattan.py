"""The original study's measure for tables."""

from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.similarities.encoding import Encoding, Lookup, Rescale, observed, places_of
from simlab.similarities.shapes import ByColumn, Norm


def class_codes(labels: np.ndarray | None) -> np.ndarray:
    """Labels as 0, 1, 2… in order of appearance, so that their names cannot matter."""
    if labels is None:
        raise ValueError("This measure learns from labels. Pass them to fit(records, labels).")
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]


def class_counts(categories: np.ndarray, classes: np.ndarray) -> Lookup:
    """For each category, how many training records of each class have it."""
    places = places_of(categories)
    counts = np.zeros((len(places) + 1, classes.max() + 1))
    np.add.at(counts, (np.array([places[category] for category in categories]), classes), 1)
    return Lookup(places, counts)


class TargetManhattan(ByColumn, Norm):
    """L1, with each number scaled by its training range and each category replaced by its class shares.

    The encoding follows Cerda, Varoquaux and Kégl (2018). "Missing" is a category of its own, an unseen
    category gets the overall shares, and a missing number the training mean.
    """

    p = 1
    uses_labels = needs_classes = True
    citation = "cerda2018"

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        classes = class_codes(labels)

        def number(values: np.ndarray) -> Rescale:
            values = observed(values)
            return Rescale(values.mean(), values.min(), np.ptp(values))

        def category(values: np.ndarray) -> Lookup:
            counts = class_counts(values, classes)
            counts.rows[-1] = np.bincount(classes)
            shares = counts.rows / counts.rows.sum(axis=1, keepdims=True)
            # Two classes' shares move together, so one of them says as much as half of both.
            return Lookup(counts.places, shares[:, 1:] if shares.shape[1] == 2 else shares / 2)

        self.encoding_ = Encoding.learn(records, number, category)
        return self
