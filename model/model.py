"""The four kinds of model. Each is a scikit-learn estimator whose `metric` is a name, function or Measure.
With metric="precomputed", X holds the distances to the training records.

A subclass sees only a Space. The base classes make one from records, or pass on the one that a study
hands them in place of records, so that its cells share their distances.
"""

import copy
import inspect
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Self, TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    RegressorMixin,
    TransformerMixin,
    clone,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from simlab.data.kinds.kind import Records, kind_of
from simlab.lib import InputError, Skip
from simlab.model import precomputed
from simlab.model.records import as_labels, as_targets, checked_records
from simlab.similarities import pickles
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.faults import MeasureError
from simlab.similarities.lookup import Metric, get_measure
from simlab.similarities.measure import ONLY_SEARCHES, Measure, picklable

Input: TypeAlias = Records | Space


class Model(BaseEstimator, ABC):  # type: ignore[misc]
    metric: Metric
    approximation_: str | None = None
    """What it did in place of the exact method, if that did not fit the memory budget."""

    @cached_property
    def title(self) -> str:
        """Its name in the keys of a results file. A subclass may set it as a plain attribute."""
        return type(self).__name__

    def adapted(self, **offered: object) -> Self:
        """A clone in which each offered parameter that was left at its default takes the offered value."""
        model: Self = clone(self)
        return model.set_params(**{name: offered[name] for name in at_default(self) if name in offered})

    def set_params(self, **params: object) -> Self:
        """As in scikit-learn. `metric__p` also reaches into a measure that was given as a name or a function."""
        if any(key.startswith("metric__") for key in params):
            params["metric"] = copy.deepcopy(get_measure(cast(Metric, params.get("metric", self.metric))))
        super().set_params(**params)
        return self

    @property
    def _precomputed(self) -> bool:
        return getattr(self, "metric", None) == "precomputed"

    def __getstate__(self) -> dict[str, object]:
        """A user's function is stored by value, since another process may not be able to import it."""
        state = dict(super().__getstate__())
        by_value = {name: picklable(state[name]) for name in ("metric", "measure") if name in state}
        return pickles.stamped(state | by_value)

    def __setstate__(self, state: dict[str, object]) -> None:
        super().__setstate__(pickles.migrated(self, state))

    def __sklearn_tags__(self) -> Tags:
        """Cross-validation cuts a pairwise X along both axes."""
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._precomputed
        tags.input_tags.sparse = not self._precomputed
        return tags

    def _training_space(self, X: Input, y: ArrayLike | None) -> Space:
        if self._precomputed and not isinstance(X, Space):
            X = precomputed.training_space(X)
            self.n_features_in_ = len(X)
        if not isinstance(X, Space):
            records = checked_records(X)
            self._note_columns(records)
            measure = copy.deepcopy(self._built_metric())
            self._fit_measure(measure, records, None if y is None else np.asarray(y))
            X = Space(measure, encoded_rows(measure, records))
        self.measure_, self.rows_, self.approximation_ = X.measure, X.rows, None
        return X

    def _built_metric(self) -> Measure:
        if (measure := get_measure(self.metric)).local_scaling:
            raise InputError(ONLY_SEARCHES)
        return measure

    def _fit_measure(self, measure: Measure, records: Records, y: np.ndarray | None) -> None:
        measure.fit(records, y)

    def _require_records(self, space: Space, fewest: int) -> None:
        if len(space) < fewest:
            raise Skip(f"{self.title} needs {fewest} records or more (n_samples={len(space)}).")

    def _note_columns(self, records: Records) -> None:
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(records, pd.DataFrame) and all(isinstance(name, str) for name in records):
            self.feature_names_in_ = records.columns.to_numpy(object)
        self.n_features_in_ = kind_of(records).features(records)

    def _new_space(self, X: Input) -> Space:
        check_is_fitted(self, "rows_")
        if isinstance(X, Space):
            return X
        if self._precomputed:
            return precomputed.new_space(X, self.rows_, type(self).__name__)
        records = checked_records(X)
        width = kind_of(records).features(records)
        # A table's columns are found by name, and a measure may compare images of any size.
        if isinstance(records, np.ndarray) and records.ndim < 3 and width != getattr(self, "n_features_in_", width):
            raise InputError(
                f"X has {width} features, but {type(self).__name__} is expecting {self.n_features_in_} features "
                "as input. Reshape your data to a row for each record."
            )
        rows = encoded_rows(self.measure_, records)
        if rows.shape[1:] != self.rows_.shape[1:]:
            raise InputError(f"The records have shape {rows.shape[1:]} once encoded, not {self.rows_.shape[1:]}.")
        return Space(self.measure_, rows, self.rows_)


def at_default(estimator: BaseEstimator) -> list[str]:
    """The names of an estimator's parameters that have their constructor's default value."""
    values = estimator.get_params(deep=False) if hasattr(estimator, "get_params") else {}
    declared = inspect.signature(type(estimator).__init__).parameters
    return [name for name in values if name in declared and repr(values[name]) == repr(declared[name].default)]


def encoded_rows(measure: Measure, records: Records) -> np.ndarray:
    try:
        return encoded(measure, records)
    except MeasureError as error:
        if isinstance(records, np.ndarray) and records.dtype.kind == "f" and not np.isfinite(records).all():
            raise MeasureError(f"The records hold NaN or inf: {error}") from error
        raise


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
