"""Measures on which features two records have.

In the formulas, `both`, `only_a`, `only_b` and `neither` count features, and `differ` is only_a + only_b.
"""

from abc import abstractmethod
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from typing import ClassVar, Self, TypeAlias

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.similarities.encoding import Encoded, Encoding, Rescale, one_hot, table_columns
from simlab.similarities.engine import sparse
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads
from simlab.similarities.options import switch
from simlab.similarities.shapes import Compiled

Ratio: TypeAlias = Callable[[float, float, float, float], tuple[float, float]]


class Binary(Compiled):
    """A ratio of the four counts, with 0 / 0 taken as 0. It suits columns of 0 and 1, without gaps, and categories.

    Each category is a feature, and so is "missing" among categories. An unseen category is none.
    With `presence`, it takes any numbers, such as counts, and a record has those that are neither 0 nor missing.
    """

    _notation = (
        "Here $A$ and $B$ are the sets of features present in $a$ and in $b$. If both are empty, the distance is 0."
    )
    _switches: ClassVar = {"presence": ("on presences", "A feature is present if its value is neither 0 nor missing.")}
    kinds: ClassVar[Collection[str]] = ("tables", "images", "vectors")

    def __init__(self, presence: bool = False) -> None:
        self.presence = switch("presence", presence)

    @staticmethod
    @abstractmethod
    def ratio(both: float, only_a: float, only_b: float, neither: float) -> tuple[float, float]:
        """The numerator and the denominator."""

    def unsuited(self, records: Records) -> str | None:
        if (reason := super().unsuited(records)) or self.presence:
            return reason
        cure = f"To compare which values are not 0, use {type(self).__name__.lower()}:presence=true."
        if (kind := kind_of(records)).is_sparse:
            odd = np.concatenate([row.values[row.values != 1][:1] for row in kind.entries(records)])
            return f"It needs values of 0 and 1, and one is {odd[0]:g}. {cure}" if len(odd) else None
        for name, values in table_columns(records).items():
            if values.dtype != object and len(odd := values[(values != 0) & (values != 1)]):
                found = "a gap" if np.isnan(odd[0]) else f"{odd[0]:g}"
                return f"It needs columns of 0 and 1, or of categories, and column {name!r} has {found}. {cure}"
        return None

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        has_columns = kind_of(as_records(records)).has_columns
        self.encoding_ = Encoding.learn(records, lambda _: Rescale(0.0), one_hot) if has_columns else None
        return self

    def _learns(self, records: Records) -> bool:
        return self._overrides_fit(Binary.fit) or kind_of(records).has_columns

    def encode(self, records: Records) -> np.ndarray:
        records = as_records(records)
        if (kind := kind_of(records)).is_sparse and kind.name in self.kinds:
            rows = kind.entries(records)
            return np.fromiter((replace(row, values=np.ones(len(row.values))) for row in rows), object)
        points = self.encoding_(records) if self.encoding_ else kind_of(records).vectors(records)
        return np.asarray(np.abs(points) > 0, np.float32).view(Encoded)  # Exact for counts of up to 16 million.

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        out, finish = np.empty((len(a), len(b))), _finisher(self.ratio)
        if sparse.is_sparse(a):
            in_a, in_b = (np.array([len(row.values) for row in side], float) for side in (a, b))
            finish((in_a[:, None] + in_b - sparse.powers(a, b, 1)) / 2, in_a, in_b, a[0].features, out)
            return out
        in_a, in_b = a.sum(axis=1, dtype=float), b.sum(axis=1, dtype=float)
        in_threads(lambda part: finish(a[part] @ b.T, in_a[part], in_b, a.shape[1], out[part]), len(a), 128)
        return out


@cache
def _finisher(formula: Ratio) -> Callable[[np.ndarray, np.ndarray, np.ndarray, int, np.ndarray], None]:
    """A compiled loop from the features in common, and those in each record, to the distances."""
    ratio = compiled(formula)

    def finish(common: np.ndarray, in_a: np.ndarray, in_b: np.ndarray, features: int, out: np.ndarray) -> None:
        for i in range(len(in_a)):
            for j in range(len(in_b)):
                both, mine, theirs = common[i, j], in_a[i], in_b[j]
                above, below = ratio(both, mine - both, theirs - both, features - mine - theirs + both)
                out[i, j] = above / below if above else 0.0

    return compiled(finish, around=formula)


class Jaccard(Binary):
    """differ / (both + differ), counting the features that one or both records have"""

    title = "Jaccard distance"
    formula = r"1 - \frac{|A \cap B|}{|A \cup B|}"
    kinds = (*Binary.kinds, "sets", "sparse")
    citation = "jaccard1912"

    @staticmethod
    def ratio(both: float, only_a: float, only_b: float, neither: float) -> tuple[float, float]:
        return only_a + only_b, both + only_a + only_b


class Dice(Binary):
    """differ / (2 both + differ), counting the features that one or both records have"""

    title = "Dice distance"
    formula = r"1 - \frac{2 \, |A \cap B|}{|A| + |B|}"
    kinds = Jaccard.kinds
    citation = "dice1945"
    orders_like = "jaccard"

    @staticmethod
    def ratio(both: float, only_a: float, only_b: float, neither: float) -> tuple[float, float]:
        return only_a + only_b, 2 * both + only_a + only_b


class Overlap(Binary):
    """1 − both / the size of the smaller set

    It is 0 whenever one set holds the other. An empty set is at 1 from all but another empty set.
    """

    title = "overlap distance"
    formula = r"1 - \frac{|A \cap B|}{\min(|A|, |B|)}"
    _legend = "An empty set is at 1 from any other set."
    kinds = ("sets", "sparse")
    citation = "deza2009"

    @staticmethod
    def ratio(both: float, only_a: float, only_b: float, neither: float) -> tuple[float, float]:
        missed = min(only_a, only_b) if both else only_a + only_b
        return missed, both + missed


class SokalSneath(Binary):
    """2 differ / (both + 2 differ), counting the features that one or both records have"""

    title = "Sokal–Sneath distance"
    formula = r"\frac{2u}{|A \cap B| + 2u}"
    _legend = "Here $u$ counts the features that just one of the records has."
    citation = "sokal1963"
    orders_like = "jaccard"

    @staticmethod
    def ratio(both: float, only_a: float, only_b: float, neither: float) -> tuple[float, float]:
        return 2 * (only_a + only_b), both + 2 * (only_a + only_b)


class RogersTanimoto(Binary):
    """2 differ / (agree + 2 differ), counting all features"""

    title = "Rogers–Tanimoto distance"
    formula = r"\frac{2u}{m + u}"
    _legend = "Here $u$ counts the features that just one of the records has, of $m$ in all."
    citation = "rogers1960"
    orders_like = "l0"

    @staticmethod
    def ratio(both: float, only_a: float, only_b: float, neither: float) -> tuple[float, float]:
        return 2 * (only_a + only_b), both + neither + 2 * (only_a + only_b)


class Yule(Binary):
    """2 only_a·only_b / (both·neither + only_a·only_b), counting features

    It is 0 whenever one record has every feature of the other.
    """

    title = "Yule distance"
    formula = r"\frac{2 \, |A \setminus B| \, |B \setminus A|}{|A \cap B| \, z + |A \setminus B| \, |B \setminus A|}"
    _legend = "Here $z$ counts the features that neither record has, and $0/0$ counts as 0."
    for_auto = False
    citation = "yule1900"

    @staticmethod
    def ratio(both: float, only_a: float, only_b: float, neither: float) -> tuple[float, float]:
        return 2 * only_a * only_b, both * neither + only_a * only_b
