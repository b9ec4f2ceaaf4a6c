"""Measures on series, and among them those that align two series by a recurrence."""

import inspect
from collections.abc import Callable, Iterator
from numbers import Real
from typing import ClassVar, Self

import numba
import numpy as np
from numpy.typing import ArrayLike

from simlab.data.kinds.kind import Records, kind_of
from simlab.data.kinds.series import as_series
from simlab.lib import InputError
from simlab.similarities.engine import elastic
from simlab.similarities.engine.elastic import OFFERED, VALUES, Packed, Recurrence, Rule
from simlab.similarities.engine.resources import require_memory
from simlab.similarities.measure import Measure
from simlab.similarities.options import switch, within

MOVES = {"diagonal": (1, 1), "above": (1, 0), "left": (0, 1)}


class OnSeries(Measure):
    """A measure whose rows are series, each of shape (channels, length)."""

    _notation = "The series $a$ and $b$ have $n$ and $m$ points, $a_i$ and $b_j$."
    _switches: ClassVar = {
        "normalise": (
            "on normalised series",
            "Each channel of each series is first given mean 0 and standard deviation 1.",
        )
    }
    kinds = ("series",)
    normalise: bool = False
    _low_memory = True

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        as_series(records)
        return super().fit(records, labels)

    def _learns(self, records: Records) -> bool:
        return self._overrides_fit(OnSeries.fit)

    def encode(self, records: Records) -> np.ndarray:
        rows = as_series(records).copy()
        for i, series in enumerate(rows):
            rows[i] = self._prepared(_normalised(series) if self.normalise else series)
        return rows

    def __call__(self, a: ArrayLike, b: ArrayLike) -> float:  # type: ignore[override]
        rows = self.encode(as_series([a, b]))
        return float(self.pairwise(rows[:1], rows[1:])[0, 0])

    def _prepared(self, series: np.ndarray) -> np.ndarray:
        return series


def _normalised(series: np.ndarray) -> np.ndarray:
    """Each channel with mean 0 and deviation 1. A flat one becomes zeros."""
    shifted = series - series[:, :1]  # So that rounding in the mean cannot give a flat channel a deviation.
    deviation = shifted.std(axis=1, keepdims=True)
    return np.asarray((shifted - shifted.mean(axis=1, keepdims=True)) / np.where(deviation > 0, deviation, 1))


def channels(a: np.ndarray, b: np.ndarray) -> int:
    """The number of channels that two sets of rows share."""
    if not all(isinstance(rows, np.ndarray) and rows.dtype == object for rows in (a, b)):
        raise InputError("pairwise takes the rows that encode gives. For series, call simlab.distances(X, Y, measure).")
    if len(a[0]) != len(b[0]):
        raise InputError(f"Series of {len(a[0])} and of {len(b[0])} channels cannot be compared.")
    return len(a[0])


class Elastic(OnSeries):
    """The cost of the best alignment of two series, on a compiled kernel. A subclass gives the static method `cell`.

    Cell (i, j) of a table is the cost of aligning the first i points of one series with the first j of the other.
    The distance is the last cell. `cell` works out one cell, from whichever of these it names as arguments:

        diagonal, above, left   cells (i − 1, j − 1), (i − 1, j) and (i, j − 1); infinite outside the table
        gap, squared            the Euclidean distance between points i and j, and its square
        last_gap                that between points i − 1 and j − 1; the point before a series' first is 0
        x_step, y_step          how far each of the two points is from the one before it
        x_size, y_size          how far each is from 0
        lag, weight             |i − j|, and what the method `weights` makes of it
        x, y, last_x, last_y    the values themselves; channels are then aligned one by one, and their costs added

    Any other argument is the measure's attribute of that name, which must be a number. numba compiles `cell` on first
    use, with the values that any global variables in it have then. It must never make NaN, as 0 × infinity does.

    Parameters:
        window: How far an alignment may stray from the diagonal, as a share of the shorter length, rounded up.
        normalise: Whether to give each channel of each series mean 0 and deviation 1 first.

    Examples:
        >>> import simlab
        >>> class Toll(simlab.Elastic):
        ...     def __init__(self, toll=0.5):
        ...         self.toll = toll
        ...
        ...     @staticmethod
        ...     def cell(diagonal, above, left, gap, toll):
        ...         return gap + min(diagonal, above + toll, left + toll)
        >>> Toll()([0, 3, 0], [0, 0, 3, 1])
        1.5
        >>> Toll().alignment([0, 3, 0], [0, 0, 3, 1])
        [(0, 0), (0, 1), (1, 2), (2, 3)]
    """

    _notation = (
        "The window is how far an alignment may stray from the diagonal, as a share of the shorter length, rounded "
        "up to whole points. A window of 1 sets no limit."
    )
    cell: ClassVar[Recurrence]
    window: float = 1.0
    _skips: ClassVar[bool] = False  # Whether a step down or across leaves a point out, instead of matching it again.

    def __init__(self, window: float = 1.0, normalise: bool = False) -> None:
        self.window, self.normalise = within("window", window, 1), switch("normalise", normalise)

    def _rough_seconds(self, records: Records) -> float:
        return 1e-9 * self.window * kind_of(records).width(records) ** 2

    def edge(self, series: np.ndarray) -> np.ndarray | float:
        """The table's border: the cost of leaving out a series' first point, its first two, and so on."""
        return np.inf

    def weights(self, excess: np.ndarray) -> np.ndarray:
        """`weight`, for each amount by which the lag exceeds half of the longer length."""
        return np.ones_like(excess)

    def finish(self, total: np.ndarray, n: np.ndarray, m: np.ndarray) -> np.ndarray:
        """The distances, from an array of last cells and those of the two lengths. By default the cells themselves."""
        return total

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._matrix(a, b, triangle=False)

    def alignment(self, a: ArrayLike, b: ArrayLike) -> list[tuple[int, int]]:
        """The points of two series that the best alignment matches, as pairs of positions from 0.

        Where channels are aligned one by one, it is the first channel's.
        """
        rows = self.encode(as_series([a, b]))
        table, offered = self._table(*rows)
        path, (i, j) = [], (each.shape[1] for each in rows)
        while i and j:
            # The move that was taken is the one that costs least when the other two are barred.
            barred = offered(i, j) | dict.fromkeys(MOVES, np.inf)
            costs = {move: self._cell(barred | {move: table[i - di, j - dj]}) for move, (di, dj) in MOVES.items()}
            move = min(costs, key=costs.__getitem__)
            if move == "diagonal" or not self._skips:
                path.append((i - 1, j - 1))
            i, j = i - MOVES[move][0], j - MOVES[move][1]
        return path[::-1]

    def _table(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, Callable[[int, int], dict[str, float]]]:
        """The whole table of two encoded series, and what `cell` is offered at each place in it."""
        (p, q), n, m = next(self._packed(as_series([a]), as_series([b]))), a.shape[1], b.shape[1]
        require_memory(8 * n * m, f"Aligning series of {n:,} and {m:,} points", "use shorter series")
        table, rule = np.full((n + 1, m + 1), np.inf), self._rule(max(n, m))
        a, b = p.values[: p.channels], q.values[: q.channels]
        table[0, 0], table[1:, 0], table[0, 1:] = 0, self.edge(a), self.edge(b)
        self._totals(rule, p, q, np.zeros((2, 1), int), table)
        xs, ys = (np.pad(each.T, ((1, 0), (0, 0))) for each in (a, b))

        def offered(i: int, j: int) -> dict[str, float]:
            x, y, last_x, last_y = points = xs[i], ys[j], xs[i - 1], ys[j - 1]
            gaps = np.linalg.norm([x - y, last_x - last_y, x - last_x, y - last_y, x, y], axis=1)
            cells = (table[i - down, j - across] for down, across in MOVES.values())
            weight = rule.curve[len(rule.curve) // 2 + 2 * abs(i - j) - max(n, m)]
            values = *cells, *(point[0] for point in points), np.square(x - y).sum(), *gaps, abs(i - j), weight
            return dict(zip(OFFERED, values, strict=True))

        return table, offered

    def _check(self, a: np.ndarray, b: np.ndarray) -> None:
        """Work out a small table in Python too, since the compiled loop can hide a NaN."""
        table, offered = self._table(a, b)
        for i, j in np.argwhere(table[1:, 1:] != np.inf) + 1:
            try:
                with np.errstate(invalid="raise"):
                    expected = self._cell(offered(i, j))
            except (FloatingPointError, ValueError):
                expected = np.nan
            if not np.isclose(expected, table[i, j]):
                raise InputError(
                    f"{type(self).__name__}.cell gives {expected:g} in Python, but {table[i, j]:g} once compiled. "
                    "It must not make NaN, as 0 × an infinite cell does, nor read a global variable that changes."
                )

    def _triangle(self, rows: np.ndarray) -> np.ndarray:
        return self._matrix(rows, rows, triangle=True)

    def _matrix(self, a: np.ndarray, b: np.ndarray, triangle: bool) -> np.ndarray:
        out = np.zeros((len(a), len(b)))
        if out.size:
            parts = list(self._packed(a, b))
            if not type(self).__module__.startswith("simlab."):
                self._check(a[0][:, :8], b[-1][:, :8])
            pairs = elastic.all_pairs(*parts[0])
            pairs = pairs[:, pairs[0] < pairs[1]] if triangle else pairs
            out[*pairs] = self._between(parts, pairs)
        return out

    def _between(self, parts: list[tuple[Packed, Packed]], pairs: np.ndarray) -> np.ndarray:
        n, m = (each.lengths for each in parts[0])
        rule = self._rule(max(n.max(), m.max()))
        total = np.sum([self._totals(rule, p, q, pairs) for p, q in parts], axis=0)
        return self.finish(total, n[pairs[0]], m[pairs[1]])

    def _packed(self, a: np.ndarray, b: np.ndarray) -> Iterator[tuple[Packed, Packed]]:
        """Both sets of series, once for each group of channels that is aligned together."""
        count, alone = channels(a, b), not set(VALUES).isdisjoint(self._names)
        for group in [slice(c, c + 1) for c in range(count)] if alone else [slice(None)]:
            yield Packed.of([each[group] for each in a], self.edge), Packed.of([each[group] for each in b], self.edge)

    @property
    def _names(self) -> list[str]:
        if not isinstance(inspect.getattr_static(self, "cell", None), staticmethod):
            raise InputError(f"{type(self).__name__} needs a static method such as cell(diagonal, above, left, gap).")
        return list(inspect.signature(type(self).cell).parameters)

    def _rule(self, longest: int) -> Rule:
        options = {name: getattr(self, name, None) for name in self._names if name not in OFFERED}
        for name, value in options.items():
            if not (isinstance(value, Real) and not np.isnan(float(value))):
                raise InputError(
                    f"{type(self).__name__}.cell takes {name}, but self.{name} is not a number. "
                    f"Set it, or take one of: {', '.join(OFFERED)}."
                )
        curve = np.ascontiguousarray(self.weights(np.arange(-2 * longest, 2 * longest + 1) / 2), float)
        numbers = tuple(float(getattr(self, name)) for name in options)
        return Rule(type(self).cell, numbers, float(within("window", self.window, 1)), curve)

    def _totals(
        self, rule: Rule, a: Packed, b: Packed, pairs: np.ndarray, table: np.ndarray | None = None
    ) -> np.ndarray:
        try:
            return elastic.totals(rule, a, b, pairs, table)
        except numba.core.errors.NumbaError as error:
            raise InputError(
                f"numba cannot compile {type(self).__name__}.cell. It gives one number, and may use arithmetic, "
                "comparisons, math, numpy and functions marked @numba.njit. For anything else, write f(a, b)."
            ) from error

    def _cell(self, given: dict[str, float]) -> float:
        return type(self).cell(*(given[name] if name in given else getattr(self, name) for name in self._names))
