"""A Measure that learns from the training records.

python run.py --dataset penguins --measure examples/mahalanobis.py:Mahalanobis
"""

import numpy as np
from scipy.spatial.distance import cdist

from simlab import Measure


class Mahalanobis(Measure):
    """The Euclidean distance between a table's numbers, once the spread within the classes is made round."""

    uses_labels = True

    def __init__(self, shrinkage=0.1):
        self.shrinkage = shrinkage

    def fit(self, records, labels=None):
        numbers = records.select_dtypes("number")
        self.means_ = numbers.mean()
        numbers = numbers.fillna(self.means_)
        within = (numbers - numbers.groupby(labels).transform("mean")).cov().to_numpy()
        within = (1 - self.shrinkage) * within + self.shrinkage * np.diag(np.diag(within))
        self.whitening_ = np.linalg.cholesky(np.linalg.inv(within))
        return self

    def encode(self, records):
        return records[self.means_.index].fillna(self.means_).to_numpy() @ self.whitening_

    def pairwise(self, a, b):
        return cdist(a, b)
