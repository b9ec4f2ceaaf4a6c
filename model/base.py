"""What every model has: its measure, the Space that it makes of records, and what scikit-learn and pickle ask."""

import copy
import inspect
from abc import ABC
from functools import cached_property
from typing import ClassVar, Self, TypeAlias, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    clone,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from simlab.data.kinds.kind import Records, kind_of
from simlab.lib import InputError, Skip
from simlab.model import precomputed
from simlab.model.records import checked_records, encoded_rows
from simlab.similarities import pickles
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric, get_measure
from simlab.similarities.measure import ONLY_SEARCHES, Measure
from simlab.similarities.pickles import picklable
from simlab.similarities.user.guards import refuse_asymmetry, refuse_similarity

Input: TypeAlias = Records | Space


class Model(BaseEstimator, ABC):  # type: ignore[misc]
    metric: Metric
    approximation_: str | None = None
    """What it did in place of the exact method, if that did not fit the memory budget."""
    _needs_symmetry: ClassVar[bool] = False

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
            refuse_similarity(measure, records, "Pass metric=simlab.get_measure(yours, similarity=True)")
            if self._needs_symmetry:
                refuse_asymmetry(X, "Pass metric=simlab.get_measure(yours, symmetrise='mean').")
        self.measure_, self.rows_, self.approximation_ = X.measure, X.rows, None
        return X

    def _built_metric(self) -> Measure:
        measure = get_measure(self.metric)
        if measure.local_scaling or (self._needs_symmetry and measure._only_searches):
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
        names = list(getattr(self, "feature_names_in_", ()))
        if isinstance(records, pd.DataFrame) and names and set(names) <= set(records):
            records = records[names]
        width = kind_of(records).features(records)
        # A measure may compare images of any size.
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
