"""What a user adds to simlab from outside, as the docs of the second release describe."""

import datetime
import io

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import load_iris

import simlab
from simlab.data.contents import Contents
from simlab.data.kinds.kind import Kind
from simlab.data.read.files import read_bytes
from simlab.evaluation.score import Score


class Ranks(simlab.Norm):
    """L1 between the ranks of an image's pixels."""

    p = 1
    kinds = ("images",)

    def encode(self, records):
        return rankdata(super().encode(records), axis=1)


class Days(Kind):
    name = "days"

    def holds(self, records):
        return records.ndim == 1 and all(isinstance(each, datetime.date) for each in records)


class Spans(Kind):
    """It has a standard rival."""

    name = "spans"
    standard = ("longer",)

    def holds(self, records):
        return records.ndim == 1 and all(isinstance(each, datetime.timedelta) for each in records)

    def vectors(self, records):
        return np.array([[each.days] for each in records], float)


class Longer(simlab.Measure):
    """The difference in days."""

    kinds = ("spans",)

    def encode(self, records):
        return np.array([[each.days] for each in records], float)

    def pairwise(self, a, b):
        return np.abs(a - b.T)


def read(path, options):
    return [Contents(pd.read_feather(io.BytesIO(read_bytes(path))))]


def flowers(options):
    return [Contents(load_iris(as_frame=True).frame)]


ERROR = Score("error", "error rate", lambda ballot: ballot.predicted != ballot.truth, higher_is_better=False)
complete = AgglomerativeClustering(linkage="complete")


class ToFirst(simlab.Transformer):
    def __init__(self, n_components=2, metric="euclidean"):
        self.n_components = n_components
        self.metric = metric

    def embed(self, space):
        return self.place(space)

    def place(self, space):
        return space.between(np.arange(len(space)), np.arange(self.n_components))


class Bands(simlab.Clusterer):
    def __init__(self, n_clusters=2, metric="euclidean"):
        self.n_clusters = n_clusters
        self.metric = metric

    def cluster(self, space):
        return (rankdata(space.matrix[0], method="ordinal") - 1) * self.n_clusters // len(space)


class Nearest(simlab.Classifier):
    metric = "euclidean"

    def learn(self, space):
        self.seen_ = len(space)

    def classify(self, space):
        return self.targets_[space.nearest(1).indices[:, 0]]


class NearestValue(simlab.Regressor):
    metric = "euclidean"

    def estimate(self, space):
        return self.targets_[space.nearest(1).indices[:, 0]]
