"""The four kinds of model. Each is a scikit-learn estimator whose `metric` is a name, function or Measure.
With metric="precomputed", X holds the distances to the training records.

A subclass sees only a Space. The base classes make one from records, or pass on the one that a study
hands them in place of records, so that its cells share their distances.
"""

from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    RegressorMixin,
    TransformerMixin,
)

from simlab.data.kinds.kind import Records
from simlab.lib import InputError, Skip
from simlab.model.base import Input, Model
from simlab.model.records import as_classes, as_labels, as_targets
from simlab.similarities.engine.space import Space
from simlab.similarities.measure import Measure


class Transformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Model):  # type: ignore[misc]
    """Gives the training records coordinates, and places new records among them.

    Parameters:
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import Transformer
        >>> class ToFirstTwo(Transformer):
        ...     metric = "manhattan"
        ...
        ...     def embed(self, space):
        ...         return self.place(space)
        ...
        ...     def place(self, space):
        ...         return space.matrix[:, :2]
        >>> ToFirstTwo().fit([[0], [1], [5]]).transform([[4]]).tolist()
        [[4.0, 3.0]]
    """

    places_new_records: bool = True
    _needs_symmetry = True

    @abstractmethod
    def embed(self, space: Space) -> np.ndarray:
        """The coordinates of the training rows."""

    @abstractmethod
    def place(self, space: Space) -> np.ndarray:
        """The coordinates of new rows, from their distances to the training rows."""

    def fit(self, X: Input, y: ArrayLike | None = None) -> Self:
        self.embedding_ = self.embed(self._training_space(X, y))
        self._n_features_out = np.shape(self.embedding_)[-1]
        return self

    def fit_transform(self, X: Input, y: ArrayLike | None = None) -> np.ndarray:
        return self.fit(X, y).embedding_

    def transform(self, X: Input) -> np.ndarray:
        return self.place(self._new_space(X))


class Clusterer(ClusterMixin, Model):  # type: ignore[misc]
    """Splits records into `n_clusters` groups. A method that finds the number itself need not take it.

    Parameters:
        n_clusters: The number of groups.
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import Clusterer
        >>> class NearOrFar(Clusterer):
        ...     metric = "manhattan"
        ...
        ...     def cluster(self, space):
        ...         return space.matrix[0] > space.matrix[0].mean()
        >>> NearOrFar().fit_predict([[0], [1], [8], [9]]).tolist()
        [0, 0, 1, 1]
    """

    n_clusters: int = 1
    _needs_symmetry = True

    @abstractmethod
    def cluster(self, space: Space) -> np.ndarray:
        """The cluster of each row, from 0. Rows left out as noise, with −1, count as one more cluster."""

    def fit(self, X: Input, y: ArrayLike | None = None) -> Self:
        space = self._training_space(X, y)
        if not 1 <= self.n_clusters <= len(space):
            raise Skip(f"{len(space)} records cannot form {self.n_clusters} clusters.")
        labels = np.asarray(self.cluster(space), dtype=int)
        self.labels_ = np.where(labels < 0, labels.max() + 1, labels)
        return self


class Classifier(ClassifierMixin, Model):  # type: ignore[misc]
    """Gives new records a class. After `fit`, `targets_` holds each training row's class, from 0.

    Parameters:
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import Classifier
        >>> class Nearest(Classifier):
        ...     metric = "manhattan"
        ...
        ...     def classify(self, space):
        ...         return self.targets_[space.nearest(1).indices[:, 0]]
        >>> Nearest().fit([[0], [9]], ["low", "high"]).predict([[2], [7]]).tolist()
        ['low', 'high']
    """

    def learn(self, space: Space) -> None:
        """Learn from the training rows. A method that only looks at neighbours has nothing to do."""

    @abstractmethod
    def classify(self, space: Space) -> np.ndarray:
        """The class of each new row, from 0, given its distances to the training rows."""

    def shares(self, space: Space) -> np.ndarray:
        """Each new row's support for each class, summing to 1. By default all goes to the class from `classify`."""
        return np.asarray(np.asarray(self.classify(space))[:, None] == np.arange(len(self.classes_)), dtype=float)

    def fit(self, X: Input, y: ArrayLike) -> Self:
        labels = np.asarray(y) if isinstance(X, Space) else as_labels(y)
        space = self._training_space(X, labels)
        self.classes_, self.targets_ = np.unique(labels, return_inverse=True)
        if self.targets_.shape != (len(space),):
            raise InputError(f"There are {len(space)} records, but the labels have shape {self.targets_.shape}.")
        self.learn(space)
        return self

    def predict(self, X: Input) -> np.ndarray:
        space = self._new_space(X)
        return np.asarray(self.classes_[self.classify(space)])

    def predict_proba(self, X: Input) -> np.ndarray:
        """The `shares` of new records, with a column for each of `classes_`."""
        return self.shares(self._new_space(X))

    def _fit_measure(self, measure: Measure, records: Records, y: np.ndarray | None) -> None:
        super()._fit_measure(measure, records, None if y is None else as_classes(y))


class Regressor(RegressorMixin, Model):  # type: ignore[misc]
    """Estimates a quantity for new records. After `fit`, `targets_` holds each training row's value.

    Parameters:
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import Regressor
        >>> class Nearest(Regressor):
        ...     metric = "manhattan"
        ...
        ...     def estimate(self, space):
        ...         return self.targets_[space.nearest(1).indices[:, 0]]
        >>> Nearest().fit([[0], [9]], [1.5, 4]).predict([[2], [7]]).tolist()
        [1.5, 4.0]
    """

    def learn(self, space: Space) -> None:
        """Learn from the training rows. A method that only looks at neighbours has nothing to do."""

    @abstractmethod
    def estimate(self, space: Space) -> np.ndarray:
        """The value of each new row, given its distances to the training rows."""

    def fit(self, X: Input, y: ArrayLike) -> Self:
        self.targets_ = as_targets(y)
        space = self._training_space(X, self.targets_)
        if len(self.targets_) != len(space):
            raise InputError(f"There are {len(space)} records, but {len(self.targets_)} targets.")
        self.learn(space)
        return self

    def predict(self, X: Input) -> np.ndarray:
        return np.asarray(self.estimate(self._new_space(X)), dtype=float)

    def _fit_measure(self, measure: Measure, records: Records, y: np.ndarray | None) -> None:
        if measure.needs_classes:
            raise Skip("The measure needs classes, and the target is a quantity. Use another, such as gower.")
        super()._fit_measure(measure, records, y)
