"""Any scikit-learn estimator that takes precomputed distances, as a Transformer, Clusterer or Classifier."""

from typing import Self

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from simlab.lib import InputError, Skip
from simlab.model.base import Model, at_default
from simlab.model.model import Classifier, Clusterer, Regressor, Transformer
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class Wrapper(Model):
    """Fits a clone of `estimator`, kept as `estimator_`, to the distances under `metric`."""

    def __init__(self, estimator: BaseEstimator, metric: Metric = "euclidean"):
        self.estimator = estimator
        self.metric = metric

    @property
    def title(self) -> str:
        return type(self.estimator).__name__

    def adapted(self, **offered: object) -> Self:
        """Of the estimator's own parameters, only the number of clusters and an unset seed are filled in."""
        model = super().adapted(**offered)
        steps = _steps(model.estimator)
        if "n_clusters" in offered and "n_clusters" in at_default(steps[-1]):
            steps[-1].set_params(n_clusters=offered["n_clusters"])
        for step in steps:
            if _parameters(step).get("random_state", 0) is None:
                step.set_params(random_state=offered.get("random_state"))
        return model

    def prepared(self, space: Space) -> BaseEstimator:
        """The estimator to fit to this space."""
        return _precomputed(self.estimator)

    def _distances(self, space: Space) -> Space | np.ndarray:
        """A copy of the matrix, since some estimators write into it. Our own models take the space itself."""
        return space if isinstance(_steps(self.estimator)[0], Model) else space.matrix.copy()


class WrappedTransformer(Wrapper, Transformer):
    """An estimator with `fit_transform`. It places new records if it has `transform`."""

    @property
    def places_new_records(self) -> bool:  # type: ignore[override]
        return all(
            hasattr(step, "transform") and getattr(step, "places_new_records", True) for step in _steps(self.estimator)
        )

    def embed(self, space: Space) -> np.ndarray:
        self.estimator_ = self.prepared(space)
        if hasattr(self.estimator_, "fit_transform"):
            return self._points(self.estimator_.fit_transform(self._distances(space)), space)
        self.estimator_.fit(self._distances(space))
        return self.place(space)

    def place(self, space: Space) -> np.ndarray:
        if not self.places_new_records:
            raise Skip(f"{self.title} cannot place new records in its embedding. Use pcoa or isomap.")
        return self._points(self.estimator_.transform(self._distances(space)), space)

    def _points(self, output: object, space: Space) -> np.ndarray:
        points = np.asarray(output)
        if points.ndim != 2 or len(points) != len(space) or not np.isfinite(points).all():
            raise InputError(f"{self.title} must give a dense row of finite coordinates for each record.")
        return points.astype(float)


class WrappedClusterer(Wrapper, Clusterer):
    """An estimator with `fit_predict`."""

    @property
    def n_clusters(self) -> int:
        return getattr(_steps(self.estimator)[-1], "n_clusters", None) or 1

    @n_clusters.setter
    def n_clusters(self, value: int) -> None:
        if "n_clusters" in _parameters(last := _steps(self.estimator)[-1]):
            last.set_params(n_clusters=value)

    def cluster(self, space: Space) -> np.ndarray:
        self.estimator_ = self.prepared(space)
        return _one_each(self.estimator_.fit_predict(self._distances(space)), space, self.title)


class WrappedClassifier(Wrapper, Classifier):
    """An estimator with `fit` and `predict`. Its `predict_proba`, if it has one, gives the shares."""

    def learn(self, space: Space) -> None:
        self.estimator_ = self.prepared(space)
        self.estimator_.fit(self._distances(space), self.targets_)

    def classify(self, space: Space) -> np.ndarray:
        classes = _one_each(self.estimator_.predict(self._distances(space)), space, self.title)
        if not np.isin(classes, self.targets_).all():
            raise InputError(f"{self.title} must predict only the labels that its fit was given.")
        return classes.astype(int)

    def shares(self, space: Space) -> np.ndarray:
        if not hasattr(self.estimator_, "predict_proba"):
            return super().shares(space)
        return np.asarray(self.estimator_.predict_proba(self._distances(space)))


class WrappedRegressor(Wrapper, Regressor):
    """A scikit-learn regressor."""

    def learn(self, space: Space) -> None:
        self.estimator_ = self.prepared(space)
        self.estimator_.fit(self._distances(space), self.targets_)

    def estimate(self, space: Space) -> np.ndarray:
        return _one_each(self.estimator_.predict(self._distances(space)), space, self.title)


def wrap_transformer(estimator: object) -> Transformer:
    """The Transformer for an estimator or its class."""
    built = _built(estimator)
    if isinstance(built, Transformer):
        return built
    if not (hasattr(built, "fit_transform") or hasattr(built, "transform")):
        raise InputError(
            f"{type(built).__name__} is not a transformation: it has no fit_transform. "
            "Give a clusterer or a classifier as an algorithm."
        )
    return WrappedTransformer(_checked(built))


def wrap_algorithm(estimator: object) -> Clusterer | Classifier | Regressor:
    """The Clusterer, Classifier or Regressor for an estimator or its class."""
    built = _built(estimator)
    if isinstance(built, Clusterer | Classifier | Regressor):
        return built
    last = _steps(built)[-1]
    kind = get_tags(last).estimator_type if isinstance(last, BaseEstimator) else None
    if kind in ("clusterer", None) and hasattr(built, "fit_predict"):
        return WrappedClusterer(_checked(built))
    if kind == "regressor":
        return WrappedRegressor(_checked(built))
    if kind in ("classifier", None) and hasattr(built, "predict"):
        return WrappedClassifier(_checked(built))
    raise InputError(
        f"{type(built).__name__} is not an algorithm. Give a clusterer with fit_predict or a classifier with predict"
        + (", or give this as a transformation." if hasattr(built, "fit_transform") else ".")
    )


def _built(estimator: object) -> BaseEstimator:
    if not any(hasattr(estimator, method) for method in ("fit", "fit_predict", "fit_transform")):
        name = getattr(estimator, "__name__", type(estimator).__name__)
        raise InputError(f"{name} is not an estimator: it has no fit. Give one such as sklearn.cluster.DBSCAN(eps=2).")
    if not isinstance(estimator, type):
        return estimator
    try:
        return estimator()
    except TypeError as error:
        raise InputError(
            f"{estimator.__name__} cannot be built without arguments ({error}). Give an instance."
        ) from error


def _checked(estimator: BaseEstimator) -> BaseEstimator:
    _precomputed(estimator)
    return estimator


def _precomputed(estimator: BaseEstimator) -> BaseEstimator:
    """A clone that reads its input as distances. One that would take them for features or similarities is refused."""
    estimator = clone(estimator, safe=False)
    first = _steps(estimator)[0]
    name, parameters = type(first).__name__, _parameters(first)
    if isinstance(first, Model) or parameters.get("affinity") == "precomputed_nearest_neighbors":
        return estimator
    if "precomputed" in (str(parameters.get("kernel")), str(parameters.get("affinity"))):
        raise InputError(
            f"{name}'s precomputed kernel or affinity is a similarity, not a distance. "
            "Put it in a Pipeline, after a FunctionTransformer that turns distances into similarities."
        )
    if parameters.get("linkage") == "ward":
        raise InputError(f"{name} cannot take distances with Ward's linkage. Give it linkage='average'.")
    if isinstance(first, sklearn.manifold.TSNE) and str(first.init) == "pca":  # Its default start needs vectors.
        first.set_params(init="random")
    # In MDS's older spelling, `metric` is a switch between metric and non-metric scaling.
    older = parameters.get("dissimilarity") != "deprecated" or isinstance(parameters.get("metric"), bool)
    key = "dissimilarity" if "dissimilarity" in parameters and older else "metric"
    if key in parameters:
        first.set_params(**{key: "precomputed"})
    if _is_scikit_learns(first) and not (key in parameters and _allows_precomputed(first, key)):
        raise InputError(
            f"{name} cannot take precomputed distances. Use an estimator with metric='precomputed', "
            f"or embed first: make_pipeline(simlab.PCoA(), {name}())."
        )
    return estimator


def _is_scikit_learns(step: BaseEstimator) -> bool:
    """Whether scikit-learn's code reads the input. A user's own is trusted to expect distances."""
    if isinstance(step, sklearn.preprocessing.FunctionTransformer):
        return step.func is None
    return str(getattr(getattr(step, "fit", None), "__module__", "")).startswith("sklearn.")


def _allows_precomputed(step: BaseEstimator, key: str) -> bool:
    constraints = getattr(step, "_parameter_constraints", {}).get(key, [str])
    return any(each is str or "precomputed" in getattr(each, "options", ()) for each in constraints)


def _steps(estimator: BaseEstimator) -> list[BaseEstimator]:
    """A pipeline's estimators in order, or else the estimator alone."""
    if not isinstance(estimator, sklearn.pipeline.Pipeline):
        return [estimator]
    return [inner for _, step in estimator.steps if step not in (None, "passthrough") for inner in _steps(step)]


def _parameters(step: BaseEstimator) -> dict[str, object]:
    return dict(step.get_params(deep=False)) if hasattr(step, "get_params") else {}


def _one_each(output: object, space: Space, title: str) -> np.ndarray:
    labels = np.asarray(output)
    if labels.shape != (len(space),):
        raise InputError(f"{title} gave shape {labels.shape} for {len(space)} records. It must give a label each.")
    return labels
