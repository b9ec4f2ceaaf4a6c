import numpy as np

import simlab


def by_name(a, b, years=10):
    return abs(a["age"] - b["age"]) / years + (a["job"] != b["job"])


def on_vectors(a, b):
    return np.abs(a - b).sum()


def uphill(a, b):
    return np.maximum(a - b, 0).sum()


def likeness(a, b):
    return np.exp(-np.abs(a - b).sum() / 50)


class Centred(simlab.Norm):
    """L1 from the training mean."""

    p = 1

    def fit(self, records, labels=None):
        self.mean_ = np.mean(records, axis=0)
        return self

    def encode(self, records):
        return np.abs(records - self.mean_)
