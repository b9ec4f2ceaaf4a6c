"""The sum of several built-in measures."""

import copy
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import InputError
from simlab.similarities.build import Options, build
from simlab.similarities.encoding import Encoded
from simlab.similarities.engine.space import Space, encoded
from simlab.similarities.measure import Measure, Side
from simlab.similarities.spec import Spec

SPREAD_RECORDS = 200


class Sum(Measure):
    """A weighted sum of fitted measures. With one part, it is that measure."""

    parts_: Sequence[Measure] = ()
    weights_: Sequence[float] = ()

    def holding(self, parts: Sequence[Measure], weights: Sequence[float]) -> Self:
        self.parts_, self.weights_ = parts, weights
        return self

    @property
    def importances_(self) -> dict[Hashable, float]:
        """The mean over the parts that have them."""
        found = [part.importances_ for part in self.parts_ if hasattr(part, "importances_")]
        if not found:
            raise AttributeError(f"{self!r} has no importances_: none of its parts weights columns.")
        totals: Counter[Hashable] = Counter()
        for each in found:
            totals.update(each)
        return {name: total / len(found) for name, total in totals.items()}

    def encode(self, records: Records) -> np.ndarray:
        if not self.parts_:
            raise ValueError(f"{self!r} learns from records first. Call its fit(records, labels).")
        return joined([part.encode(records) for part in self.parts_])

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if len(self.parts_) == 1:
            return self.parts_[0].pairwise(a, b)
        if not (a.dtype.names and b.dtype.names):
            raise ValueError("pairwise takes the rows that encode gives. Call simlab.distances(X, Y, measure).")
        total = np.zeros((len(a), len(b)))
        for field, part, weight in zip(a.dtype.names, self.parts_, self.weights_, strict=True):
            total += weight * part.pairwise(*(np.ascontiguousarray(rows[field]).view(Encoded) for rows in (a, b)))
        return total

    def _learns(self, records: Records) -> bool:
        return super()._learns(records) or any(part._learns(records) for part in self.parts_)

    def _on_side(self, side: Side) -> Measure:
        parts = [part._on_side(side) for part in self.parts_]
        return self if parts == list(self.parts_) else copy.copy(self).holding(parts, self.weights_)

    @property
    def _identity(self) -> object:
        return [part._identity for part in self.parts_], list(self.weights_), self._fitted_on

    @property
    def _low_memory(self) -> bool:
        return all(part._low_memory for part in self.parts_)

    @property
    def _power(self) -> float | None:
        return self.parts_[0]._power if len(self.parts_) == 1 else None

    def _triangle(self, rows: np.ndarray) -> np.ndarray:
        return self.parts_[0]._triangle(rows) if len(self.parts_) == 1 else self.pairwise(rows, rows)


class Blend(Sum):
    """The sum of built-in measures, each divided by its standard deviation over pairs of training records

    Parameters:
        of: Their names, joined by "+". Each option follows a slash, as in "forest+manhattan/scale=rank".
        scale: That of a table's numbers, for the parts that take a scale and name none.
    """

    title = "blend"
    formula = r"\sum_j \frac{d_j(a, b)}{\sigma_j}"
    _legend = (
        r"Here $d_j$ is one of its parts, and $\sigma_j$ is the standard deviation of $d_j$ over the pairs of up to "
        "200 fitting records."
    )
    uses_labels = needs_classes = True
    in_all = False

    def __init__(self, of: str = "forest+discriminant", scale: str | None = None) -> None:
        self.of, self.scale = of, scale
        parts = self._parts()
        if any(part._only_searches for part in parts):
            raise InputError("blend cannot hold bm25 or local scaling. Give simlab.nearest a list of measures.")
        self.uses_labels = any(part.uses_labels for part in parts)
        self.needs_classes = any(part.needs_classes for part in parts)

    @property
    def specs(self) -> list[Spec]:
        """Those of its parts."""
        return [Spec.of(part.replace("/", ":", 1).replace("/", ",")) for part in str(self.of).split("+")]

    def _parts(self) -> list[Measure]:
        if any(spec.origin != "builtin" for spec in self.specs):
            raise InputError(f"blend takes built-in measures, as in blend:of=forest+gower, not {self.of!r}.")
        return [build(spec, Options(scale=self.scale)) for spec in self.specs]

    def _copy_on_scale(self, scale: str) -> Measure:
        takes_one = any(part._copy_on_scale(scale) is not part for part in self._parts())
        return copy.deepcopy(self).set_params(scale=scale) if takes_one else self

    @property
    def _files_digest(self) -> str:
        return "".join(part._files_digest for part in self._parts())

    def unsuited(self, records: Records) -> str | None:
        return next(filter(None, (part.unsuited(records) for part in self._parts())), None)

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        records = as_records(records)
        parts = [part.fit(records, labels) for part in self._parts()]
        return self.holding(parts, weights_on(parts, records))

    def _learns(self, records: Records) -> bool:
        first, *others = self._parts()
        return self._overrides_fit(Blend.fit) or bool(others) or first._learns(records)


def blend_name(names: Sequence[str]) -> str:
    """The text that builds a blend of the measures that these texts build."""
    parts = "+".join(name.replace(":", "/").replace(",", "/") for name in names)
    return names[0] if len(names) == 1 else f"blend:of={parts}"


def weights_on(parts: Sequence[Measure], records: Records) -> list[float]:
    """What gives each fitted measure's distances a standard deviation of 1."""
    if len(parts) == 1:
        return [1.0]
    few = kind_of(records).select(records, np.random.default_rng(0).permutation(len(records))[:SPREAD_RECORDS])
    return [weight_in(Space(part, encoded(part, few))) for part in parts]


def weight_in(space: Space) -> float:
    distances = space.condensed()
    return 1 / float(distances.std()) if len(distances) and np.ptp(distances) else 1.0


def joined(rows: Sequence[np.ndarray]) -> np.ndarray:
    """Each part's rows, whatever their shape and type, as the fields of one array."""
    if len(rows) == 1:
        return rows[0]
    out = np.empty(len(rows[0]), [(f"part{i}", each.dtype, each.shape[1:]) for i, each in enumerate(rows)])
    for i, each in enumerate(rows):
        out[f"part{i}"] = each
    return out
