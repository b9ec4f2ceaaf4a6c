"""k nearest neighbours."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.validation import check_is_fitted

from simlab.lib import Skip, unknown
from simlab.model.base import Input
from simlab.model.model import Classifier
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.kernels import floats
from simlab.similarities.engine.space import Space
from simlab.similarities.lookup import Metric


class KNN(Classifier):
    """A vote among the k nearest training records.

    With `ties="share"`, all records tied for the last places share the remaining votes, and a tied vote
    goes to the class with the nearest record, then to the nearest on average, then to the largest. Row
    order and class names then do not matter. `ties="lowest"` votes as scikit-learn does: the lowest label wins.

    Parameters:
        k: The number of neighbours that vote.
        ties: "share" or "lowest".
        metric: The measure: a name such as "gower", a function of two records, or a Measure.

    Examples:
        >>> from simlab import KNN
        >>> knn = KNN(k=4, metric="manhattan").fit([[0], [1], [2], [8], [9]], ["low", "low", "low", "high", "high"])
        >>> knn.predict([[3]]).tolist(), knn.predict_proba([[3]]).tolist()
        (['low'], [[0.25, 0.75]])
    """

    title = "KNN"

    def __init__(self, k: int = 5, ties: str = "share", metric: Metric = "euclidean"):
        self.k = k
        self.ties = ties
        self.metric = metric

    def learn(self, space: Space) -> None:
        _check(self.ties, [self.k], len(space))

    def classify(self, space: Space) -> np.ndarray:
        return np.asarray(self.shares(space).argmax(axis=1))

    def shares(self, space: Space) -> np.ndarray:
        return np.asarray(shares_by_k(space, self.targets_, [self.k], self.ties)[0])

    def kneighbors(
        self, X: Input | None = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[np.ndarray, np.ndarray] | np.ndarray:
        """The distances to each record's nearest training records, and their row numbers, from near to far.

        With no X, it gives the neighbours of the training records, and none is its own.
        """
        check_is_fitted(self, "rows_")
        space = Space(self.measure_, self.rows_) if X is None else self._new_space(X)
        k = self.k if n_neighbors is None else n_neighbors
        _check(self.ties, [k], space.most_neighbours)
        distances, indices = (found.copy() for found in space.nearest(int(k)))
        return (distances, indices) if return_distance else indices


def shares_by_k(space: Space, targets: np.ndarray, ks: Sequence[int], ties: str = "share") -> np.ndarray:
    """Each class's share of each row's vote, for each k, from one search: shape (len(ks), rows, classes).

    `targets` are the classes of the columns, from 0. In a square space a row does not vote for itself.
    The largest share is always the winner's: in a tied vote, its share is raised by the least step a float can take.
    """
    _check(ties, ks, space.most_neighbours)
    ks, classes = [int(k) for k in ks], int(targets.max()) + 1
    distances, indices = space.nearest(max(ks) + 3)  # The spare ones settle most ties without a second look.
    voters = targets[indices]
    if ties == "lowest":
        return np.array([[np.bincount(row[:k], minlength=classes) / k for row in voters] for k in ks])
    edges, counts = distances[:, np.subtract(ks, 1)], np.array(ks)
    shares, close = votes(distances, voters, edges, counts, classes, np.full(len(space), -1))
    # A tie that runs past the list, or a tied vote, needs the distances to all training records.
    again = np.flatnonzero(close | (distances[:, -1] == edges.max(axis=1)))
    for part, block in space.blocks(again):
        rows = again[part]
        itself = rows if space.square else np.full(len(rows), -1)
        shares[:, rows] = votes(block, targets[None], edges[rows], counts, classes, itself)[0]
    return shares


def _check(ties: str, ks: Sequence[int], voters: int) -> None:
    if ties not in ("share", "lowest"):
        raise unknown("tie rule", ties, ["share", "lowest"])
    for k in ks:
        check_k(k, voters)


def check_k(k: int, records: int) -> None:
    if not 1 <= k <= records:
        raise Skip(f"k must be from 1 to the {records} training records, not {k} (n_samples={records}).")


def votes(
    distances: np.ndarray, voters: np.ndarray, edges: np.ndarray, ks: np.ndarray, classes: int, itself: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The vote shares by (k, row, class), and whether a row took the mean distances to decide.

    `voters` has a row of classes for each row of distances, or one for all. `edges` are each row's k-th distances,
    and `itself` its own column, or −1.
    """
    voters, ks, itself = (np.require(each, np.int64, ["C", "W"]) for each in (voters, ks, itself))
    return _votes(floats(distances), voters, floats(edges), ks, classes, itself)


@compiled
def _votes(
    distances: np.ndarray, voters: np.ndarray, edges: np.ndarray, ks: np.ndarray, classes: int, itself: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    shares, close = np.zeros((len(ks), len(edges), classes)), np.zeros(len(edges), np.bool_)
    inside, tied = np.empty((len(ks), classes)), np.empty((len(ks), classes))
    sizes, sums, nearest = np.empty(classes), np.empty(classes), np.empty(classes)
    for i in range(len(edges)):
        inside[:] = tied[:] = sizes[:] = sums[:] = 0
        nearest[:] = np.inf
        row, farthest = voters[i % len(voters)], edges[i].max()
        for j in range(len(row)):
            voter, distance = row[j], distances[i, j]
            if j == itself[i]:
                continue
            sizes[voter], sums[voter] = sizes[voter] + 1, sums[voter] + distance
            if distance <= farthest:
                nearest[voter] = min(nearest[voter], distance)
                for place in range(len(ks)):
                    inside[place, voter] += distance < edges[i, place]
                    tied[place, voter] += distance == edges[i, place]
        for place in range(len(ks)):
            close[i] |= _share(inside[place], tied[place], nearest, sums, sizes, ks[place], shares[place, i])
    return shares, close


@compiled
def _share(
    inside: np.ndarray,
    tied: np.ndarray,
    nearest: np.ndarray,
    sums: np.ndarray,
    sizes: np.ndarray,
    k: int,
    out: np.ndarray,
) -> bool:
    """Fill in one row's shares, and tell whether it took the mean distances to decide."""
    # Votes are multiplied by the number of tied records, to stay whole.
    whole_vote, votes_left, best, winner, close = tied.sum(), k - inside.sum(), (-1.0, 0.0, 0.0, 0.0), 0, False
    for c in range(len(out)):
        standing = (inside[c] * whole_vote + tied[c] * votes_left, -nearest[c], -sums[c] / max(sizes[c], 1), sizes[c])
        if standing[:2] >= best[:2]:
            close = standing[:2] == best[:2]
        if standing > best:
            winner, best = c, standing
        out[c] = standing[0] / (whole_vote * k)
    for c in range(len(out)):
        if c != winner and out[c] == out[winner]:
            out[winner] = np.nextafter(out[winner], 1.0)
    return close
