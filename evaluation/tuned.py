"""k nearest neighbours, with k and the measure's parameters chosen on the training records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from simlab.data.kinds.kind import Records
from simlab.evaluation.score import get_score
from simlab.evaluation.search import Tuning, tune, tune_k
from simlab.evaluation.validation import KS
from simlab.lib import InputError
from simlab.model.base import Input
from simlab.model.knn import shares_by_k
from simlab.model.knn_regressor import KNNRegressor
from simlab.model.model import Classifier
from simlab.model.records import as_classes, as_labels, as_targets, checked_records
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric, grid_of


class Tuned(Classifier):
    """k nearest neighbours, which chooses k and the measure's parameters as it is fitted.

    Each training record is judged by all the others. A measure that uses labels is refitted on four inner folds.

    Parameters:
        metric: The measure: a name such as "gower" or "minkowski:p=1,2", a function of two records, or a Measure.
        k: The numbers of neighbours to choose from, or one number. By default 1, 3, 5, 7, 11, 15, 21 and 31.
        grid: For each parameter of the measure, the values to choose from. By default, the lists in its name,
            and its `param_grid` for the parameters that were given no value.
        scoring: "accuracy", "balanced-accuracy", "auc", "map", or "precision@10" with any number.
            With "mae", "rmse" or "r2" the label is a quantity, and the model is a regressor.
        ties: As for `KNN`.
        random_state: The seed of the inner folds, and of the sample of a large dataset that is scored.

    Attributes:
        best_params_: The values chosen from the grid.
        k_: The number of neighbours chosen.
        measure_: The measure with those values, fitted on all the training records.
        candidates_: Each combination that was tried, as its `params` with its `scores` at each of its `ks`.

    Examples:
        >>> from simlab import Tuned
        >>> records, labels = [[0], [1], [2], [7], [8], [9]], ["low", "low", "low", "high", "high", "high"]
        >>> tuned = Tuned("manhattan", k=[1, 5]).fit(records, labels)
        >>> tuned.k_, tuned.predict([[3]]).tolist()
        (1, ['low'])
    """

    def __init__(
        self,
        metric: Metric = "euclidean",
        k: int | Sequence[int] | None = None,
        grid: Mapping[str, Sequence[object]] | None = None,
        scoring: str = "accuracy",
        ties: str = "share",
        random_state: int = 0,
    ):
        self.metric = metric
        self.k = k
        self.grid = grid
        self.scoring = scoring
        self.ties = ties
        self.random_state = random_state

    def fit(self, X: Input, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """While choosing, records of the same group do not vote for each other. Given a Space, only k is chosen."""
        score, ks = get_score(self.scoring), KS if self.k is None else np.ravel(self.k).tolist()
        if not score.of_predictions:
            raise InputError(f"{score.title} does not score k-NN. Tune by a score that does, such as accuracy.")
        labels = as_targets(y) if score.continuous else np.asarray(y) if isinstance(X, Space) else as_labels(y)
        codes = None if groups is None else pd.factorize(np.ravel(groups), use_na_sentinel=False)[0]
        if codes is not None and len(codes) != len(labels):
            raise InputError(f"There are {len(labels)} labels, but {len(codes)} groups. Give one for each record.")
        tuning = Tuning({}, ks, score, self.ties, self.random_state)
        if isinstance(X, Space) or self._precomputed:
            space = self._training_space(X, labels)
            self.best_params_: dict[str, object] = {}
            self.k_ = tune_k(space, labels, tuning, codes)
        else:
            space = self._search(checked_records(X), labels, tuning, codes)
        if not score.continuous:
            return super().fit(space, labels)
        self._regressor = KNNRegressor(self.k_).fit(self._training_space(space, labels), labels)
        return self

    def _search(self, records: Records, labels: np.ndarray, tuning: Tuning, groups: np.ndarray | None) -> Space:
        measure = self._built_metric()
        if len(labels) != len(records):
            raise InputError(f"There are {len(records)} records, but {len(labels)} labels.")
        if tuning.score.continuous and measure.needs_classes:
            raise InputError(f"{self.metric} needs classes, and {self.scoring} takes the label for a quantity.")
        grid = grid_of(measure, records) if self.grid is None else {**measure.grid_to_tune, **self.grid}
        labels = labels if tuning.score.continuous else as_classes(labels)
        winner = tune(measure, records, labels, replace(tuning, grid=grid), groups)
        self.best_params_, self.k_, self.candidates_ = winner.params, winner.validated.k, winner.tried
        self._note_columns(records)
        return winner.space

    @property
    def _regresses(self) -> bool:
        return isinstance(self.scoring, str) and get_score(self.scoring).continuous

    def predict(self, X: Input) -> np.ndarray:
        space = self._new_space(X)
        return self._regressor.predict(space) if self._regresses else super().predict(space)

    @available_if(lambda self: not self._regresses)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Input) -> np.ndarray:
        return super().predict_proba(X)

    def score(self, X: Input, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy or, for a quantity, R², as in scikit-learn."""
        mixin = RegressorMixin if self._regresses else ClassifierMixin
        return float(mixin.score(self, X, y, sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self._regresses:
            tags.estimator_type, tags.classifier_tags, tags.regressor_tags = "regressor", None, RegressorTags()
        return tags

    def classify(self, space: Space) -> np.ndarray:
        return np.asarray(self.shares(space).argmax(axis=1))

    def shares(self, space: Space) -> np.ndarray:
        return np.asarray(shares_by_k(space, self.targets_, [self.k_], self.ties)[0])
