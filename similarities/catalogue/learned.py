"""A distance that is learned from judgements of which records are more alike."""

import copy
from collections.abc import Hashable, Iterator
from typing import Self

import numpy as np
import scipy
import sklearn

from simlab.data.kinds.kind import Records, kind_of
from simlab.lib import InputError
from simlab.similarities.catalogue.minkowski import Euclidean
from simlab.similarities.engine.space import Space
from simlab.similarities.measure import NEEDS_JUDGEMENTS
from simlab.similarities.shapes import Geometric, Norm

COMPONENTS, PENALTY, ITERATIONS = 30, 0.003, 30
REST = 0.5
"""The weight of what lies outside the components, of which the judgements say nothing."""
LUMA = 0.299, 0.587, 0.114
"""How bright red, green and blue look, as in ITU-R BT.601."""


class Learned(Geometric, Norm):
    """The Euclidean distance after a linear map, which is learned from ratings, triplets or a reference

    The map acts on the training records' first 30 principal components. It starts from standardised columns, raw ones,
    or rows of length 1, whichever agree best with the judgements. Colour images are tried in grey too.
    `importances_` holds each feature's share.
    """

    title = "learned linear distance"
    formula = r"\sqrt{\|L P (a - b)\|^2 + \frac{1}{4} \|(I - P^\top P) (a - b)\|^2}"
    _legend = (
        f"The rows of $P$ are the first {COMPONENTS} principal components of the training records. The matrix $L$ "
        "minimises a logistic loss on the differences of squared distances between pairs that were judged more and "
        rf"less alike, plus $\lambda \|L - I\|^2$, where $\lambda$ is ${PENALTY}$ or $1 / 2n$ for $n$ training "
        "records, whichever is more. The records were standardised columns, raw ones, rows of length 1, the roots "
        "of shares, or grey images of length 1, whichever agreed best with the training judgements."
    )
    p = 2
    citation = "schultz2003"
    in_all = False
    _needs_judgements = True
    shape_: str
    importances_: dict[Hashable, float]

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        """It keeps what it was taught."""
        if not self._has_been_fitted:
            raise InputError(f"{NEEDS_JUDGEMENTS} Run such a study, and take the measure from results.best().")
        return self

    def taught(self, records: Records, comparisons: np.ndarray) -> Self:
        """A fitted copy. A comparison is four places among the records: a nearer pair, and then a farther one."""

        def agreement(points: np.ndarray) -> float:
            nearer, farther = Space(Norm(), points, points).paired(*comparisons.reshape(-1, 2).T).reshape(-1, 2).T
            return float(np.sign(farther - nearer).sum())

        starts = list(self._starts(records))
        if not len(comparisons):
            return starts[0]._trained(records, comparisons)
        if kind_of(records).width(records, encoded=True) < len(records) / 2:
            taught = [each._trained(records, comparisons) for each in starts]
            return max(taught, key=lambda it: agreement(it.encode(records)))
        # With many features for the records, any start can be fitted to the comparisons, so they are judged untaught.
        return max(starts, key=lambda it: agreement(it._shaped(it._points(records))))._trained(records, comparisons)

    def _starts(self, records: Records) -> Iterator[Self]:
        usual = Euclidean(self.scale).fit(records)
        starts = [(usual, "plain")]
        if not (usual.encoding_ and usual.encoding_.categorical):
            raw = Euclidean(self.scale or "none").fit(records)
            starts += [(raw, "plain")] if usual.encoding_ and not self.scale else []
            starts += [(raw, "unit"), *([(raw, "roots")] if raw.encode(records).min() >= 0 else [])]
            starts += [(raw, "grey")] if kind_of(records).name == "images" and records.shape[3:] == (3,) else []
        for base, shape in starts:
            start = copy.copy(self)
            start.encoding_, start.shape_ = base.encoding_, shape
            yield start

    def _trained(self, records: Records, comparisons: np.ndarray) -> Self:
        points = self._shaped(self._points(records))
        self.mean_ = points.mean(axis=0)
        points = points - self.mean_
        self.axes_ = sklearn.utils.extmath.randomized_svd(points, min(COMPONENTS, *points.shape), random_state=0)[2]
        along = points @ self.axes_.T
        self.spread_ = float(np.sqrt(np.square(along).sum(axis=1).mean())) or 1.0
        a, b, c, d = along[comparisons.T] / self.spread_
        self.map_ = _linear_map(a - b, c - d, max(PENALTY, 0.5 / len(points)))
        gains = np.square(self.axes_.T @ self.map_).sum(axis=1) + REST**2 * (1 - np.square(self.axes_).sum(axis=0))
        shares = dict.fromkeys(names := self._feature_names(records, len(gains)), 0.0)
        for name, weight in zip(names, gains * points.var(axis=0), strict=True):
            shares[name] += float(weight)
        total = sum(shares.values()) or 1
        self.importances_ = {name: weight / total for name, weight in shares.items()}
        return self

    def _feature_names(self, records: Records, width: int) -> list[Hashable]:
        """One for each coordinate. A category has several, and so has a pixel in colour."""
        if self.encoding_:
            columns = self.encoding_.columns(kind_of(records).select(records, np.arange(1)))
            return [name for name, it in zip(self.encoding_.coders, columns, strict=True) for _ in range(it.size)]
        if kind_of(records).name == "images":
            return [f"pixel ({row}, {column})" for row, column, *_ in np.ndindex(records.shape[1:])]
        return [f"value {place}" for place in range(width)]

    def _shaped(self, points: np.ndarray) -> np.ndarray:
        points = np.sqrt(np.maximum(points, 0)) if self.shape_ == "roots" else points
        if self.shape_ == "grey":  # A pixel keeps its three coordinates.
            points = (points.reshape(-1, 3) * LUMA).sum(axis=1).repeat(3).reshape(points.shape)
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return points if self.shape_ == "plain" else points / np.where(lengths > 0, lengths, 1)

    def _prepared(self, points: np.ndarray) -> np.ndarray:
        if not self._has_been_fitted:
            raise InputError(NEEDS_JUDGEMENTS)
        # A matrix product rounds a row by its place, and copies must stay at exactly 0 from each other.
        centred = (self._shaped(points) - self.mean_) / self.spread_
        along, change = np.einsum("ij,kj->ik", centred, self.axes_), self.map_ - REST * np.eye(len(self.map_))
        return np.asarray(REST * centred + np.einsum("ik,kj->ij", along, change @ self.axes_))


def _linear_map(nearer: np.ndarray, farther: np.ndarray, penalty: float) -> np.ndarray:
    """The matrix that shortens each of the first differences against the second."""
    identity, n = np.eye(nearer.shape[1]), max(len(nearer), 1)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        matrix = flat.reshape(identity.shape)
        near, far, change = nearer @ matrix, farther @ matrix, matrix - identity
        excess = np.square(near).sum(axis=1) - np.square(far).sum(axis=1)
        slopes = scipy.special.expit(excess)[:, None] / n
        gradient = 2 * (nearer.T @ (slopes * near) - farther.T @ (slopes * far) + penalty * change)
        return np.logaddexp(0, excess).sum() / n + penalty * np.square(change).sum(), gradient.ravel()

    found = scipy.optimize.minimize(
        loss, identity.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    return np.asarray(found.x.reshape(identity.shape))
