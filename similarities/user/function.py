"""A plain function of two records, as a Measure."""

import copy
import inspect
import math
import timeit
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Records, as_records, kind_of
from simlab.lib import Skip
from simlab.similarities.encoding import (
    SCALES,
    Coder,
    Encoding,
    KeepingGaps,
    has_categories,
    has_gaps,
    one_hot,
    places_of,
    table_columns,
)
from simlab.similarities.engine.resources import can_share, in_processes, resources, slices
from simlab.similarities.faults import MeasureError
from simlab.similarities.measure import Measure
from simlab.similarities.user.compiled import CompiledFunction, alike, refusal
from simlab.similarities.user.loops import interpreted, seconds_a_pair

COMPILE_SECONDS = 3.0  # About what numba takes over a small function.
TIMING_NOISE = 2e-6  # Of a pair's seconds, on a busy machine.
SPREAD_SECONDS = 0.5  # A block that takes less is not worth sending to other processes.


class Function(Measure):
    """Runs f(a, b) on float vectors or, if `named`, on records whose fields are the table's columns.

    Numbers keep their units. In a vector, categories are one-hot encoded; by name, they are strings.
    A missing number is NaN unless `filled`, when it takes the training mean. `choose_form`, or else the
    first `fit`, finds out which of these forms the function can use.
    """

    encoding_: Encoding | None = None
    _may_round_below_zero = True
    _low_memory = True

    def __init__(self, function: Callable[..., object], /, **options: object) -> None:
        self.function, self.options = function, options
        self.citation = getattr(function, "citation", "")
        self.named: bool | None = None
        self.filled = False
        self.scale: str | None = None
        """The scale of a table's numbers, if the function takes vectors. By name they keep their units."""
        self.form = ""
        """What the function gets from a table, in words."""
        self._layouts: dict[Hashable, dict[Hashable, int]] = {}
        self._seconds_a_pair = 0.0
        self._compiled: CompiledFunction | None = None

    @property
    def _pair(self) -> Callable[..., object]:
        return partial(self.function, **self.options) if self.options else self.function

    def get_params(self, deep: bool = True) -> dict[str, object]:
        """The function's own options: those given, and those with a default."""
        with suppress(ValueError):  # A function written in C may have no signature.
            parameters = list(inspect.signature(self.function).parameters.values())[2:]
            return {each.name: each.default for each in parameters if each.default is not each.empty} | self.options
        return dict(self.options)

    def set_params(self, **params: object) -> Self:
        self.options = self.options | params
        if self._compiled:
            self._compiled = CompiledFunction(self.function, self.options)
        return self

    def __repr__(self) -> str:
        return f"Function({self._pair!r})"

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        if self._codes_columns(records := as_records(records)):
            if self.named is None:
                self.choose_form(records)
            coders = {name: self._coder(name, values) for name, values in table_columns(records).items()}
            self.encoding_ = Encoding(coders, frozenset(self._layouts))
        return super().fit(records, labels)

    def _codes_columns(self, records: Records) -> bool:
        """A bare array is passed on as it is, unless it is to be rescaled."""
        kind = kind_of(records)
        return kind.has_columns or bool(kind.scale and self.rescales)

    def _copy_on_scale(self, scale: str) -> Measure:
        if self.scale is not None:
            return self
        scaled = copy.deepcopy(self)
        scaled.scale = scale  # Its parameters are the function's own.
        scaled.__dict__ = {name: value for name, value in vars(scaled).items() if not name.endswith("_")}
        return scaled

    def _takes_scale(self, records: Records) -> bool:
        """It is not run to find out. Until its form is chosen, it is taken for a function of vectors."""
        return not self.named and super()._takes_scale(records)

    def _declared_grid(self, records: Records | None) -> dict[str, Sequence[object]]:
        declared = getattr(self.function, "param_grid", {})
        return {name: values for name, values in declared.items() if name not in self.options}

    def _adapt_to_dataset(self, records: Records) -> None:
        if self._codes_columns(records):
            self.choose_form(records)

    def _prepare_for_pairs(self, rows: np.ndarray, pairs: float) -> None:
        if not self._compiled:
            self.accelerate(rows, pairs)

    def _learns(self, records: Records) -> bool:
        if self._overrides_fit(Function.fit) or not self._codes_columns(records):
            return self._overrides_fit(Function.fit)
        return self.rescales or (not self.named and has_categories(records)) or (self.filled and has_gaps(records))

    def encode(self, records: Records) -> np.ndarray:
        if self.encoding_ is None:
            return super().encode(records)
        if not self.named:
            return self.encoding_(records)
        fields = self.encoding_.columns(records)
        layout = [(str(name), field.dtype) for name, field in zip(self.encoding_.coders, fields, strict=True)]
        return np.asarray(np.rec.fromarrays(fields, np.dtype(layout)))

    def pairwise(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._block(a, b, triangle=False)

    def _triangle(self, rows: np.ndarray) -> np.ndarray:
        return self._block(rows, rows, triangle=True)

    def accelerate(self, rows: np.ndarray, pairs: float) -> tuple[float, str]:
        """Compile, if that works, agrees on these rows and repays the wait for so many pairs.

        Gives the seconds that a pair now takes, and a few words on how it runs.
        """
        self._seconds_a_pair, self._compiled = seconds_a_pair(self._pair, rows), None
        if pairs * self._seconds_a_pair < COMPILE_SECONDS * resources().threads:
            return self._seconds_a_pair, "runs as plain Python, since the job is too small to repay compiling"
        some = rows[: max(3, int(self._seconds_a_pair**-0.5))]  # About a second's worth of pairs.
        try:
            compiled = CompiledFunction(self.function, self.options)
            actual = compiled.block(some, some, triangle=False)
        except Exception as error:  # numba refuses in many ways.
            return self._seconds_a_pair, f"runs as plain Python, since numba cannot compile it: {refusal(error)}"
        if not alike(actual, interpreted(self._pair, some, some, -len(some))):
            return self._seconds_a_pair, "runs as plain Python, since numba changes its values"
        self._compiled = compiled
        if (seconds := self.seconds_a_call(rows)) > self._seconds_a_pair + TIMING_NOISE:
            self._compiled = None
            return self._seconds_a_pair, "runs as plain Python, since numba makes it slower"
        return seconds, "is compiled with numba"

    def seconds_a_call(self, rows: np.ndarray) -> float:
        """On one core, as it now runs: compiled, or as plain Python."""
        if not (compiled := self._compiled):
            return seconds_a_pair(self._pair, rows)
        many = rows[np.arange(int(np.clip(0.5 / self._seconds_a_pair / 64, 8, 2048))) % len(rows)]
        seconds = min(timeit.repeat(lambda: compiled.block(many[:64], many, triangle=False), number=1, repeat=2))
        return seconds / len(many[:64]) / len(many)

    @property
    def rescales(self) -> bool:
        return not self.named and self.scale not in (None, "none")

    @property
    def one_hot(self) -> bool:
        """Whether it gets a table's categories as coordinates."""
        return bool(self._layouts) and not self.named

    def _block(self, a: np.ndarray, b: np.ndarray, triangle: bool) -> np.ndarray:
        def skip(part: slice) -> int:
            return int(part.start + 1 if triangle else -len(a))

        if compiled := self._compiled:
            with suppress(Exception):  # Python has the last word, and its traceback names the line.
                if compiled.agrees(a, b, triangle, out := compiled.block(a, b, triangle)):
                    return out
            self._compiled = None
        is_quick = len(a) * len(b) * self._seconds_a_pair < SPREAD_SECONDS
        if resources().threads == 1 or is_quick or not can_share(self._pair):
            return interpreted(self._pair, a, b, skip(slice(0, len(a))))
        parts = slices(len(a), math.ceil(len(a) / (4 * resources().threads)))
        jobs = (partial(interpreted, self._pair, a[part], b, skip(part)) for part in parts)
        return np.vstack(list(in_processes(jobs, resources().threads)))

    def choose_form(self, records: Records, first: int = 6) -> None:
        """Try the function on a few records, with every column's missing values among them.

        This also fixes the place of each category in a vector, so that it is the same in every sample.
        """
        records = pd.DataFrame(records)
        columns, gaps = table_columns(records).items(), records.isna().to_numpy()
        self._layouts = {name: places_of(values) for name, values in columns if values.dtype == object}
        few = records.iloc[np.unique(np.r_[np.arange(min(first, len(records))), gaps.argmax(axis=0)])[:30]]

        def attempt(named: bool, filled: bool) -> np.ndarray | ValueError:
            self.named, self.filled = named, filled
            try:
                rows = self.fit(few).encode(few)
                return self.pairwise(rows, rows)
            except (MeasureError, Skip) as error:
                return error

        named = isinstance(attempt(named=False, filled=True), ValueError) and (
            # Where both forms fail, the fault to show is the one in the form that the author meant.
            isinstance(attempt(named=True, filled=True), np.ndarray) or bool(self.fields_read(few))
        )
        outcome = attempt(named, filled=False)
        self.filled = not gaps.any() or isinstance(outcome, ValueError) or bool(np.isnan(outcome).any())
        self.form = "records by name" if named else "vectors in column order"
        if self.one_hot:
            self.form += ", categories one-hot"
        if self.rescales:
            self.form += f", numbers on the {self.scale} scale"
        if gaps.any():
            self.form += "; missing numbers " + ("take the training mean" if self.filled else "are NaN")

    def fields_read(self, records: Records) -> list[str]:
        """The fields that the function asks for by name on the first record, up to any that the record lacks."""
        record = _FieldRecorder({str(name): values[0] for name, values in table_columns(records).items()})
        with suppress(Exception, SystemExit), np.errstate(all="ignore"):
            self._pair(record, record)
        return record.asked

    def _coder(self, name: Hashable, values: np.ndarray) -> Coder:
        if name in self._layouts:
            return _as_strings if self.named else one_hot(values, self._layouts[name])
        coder = SCALES[self.scale if self.scale and not self.named else "none"](values)
        return coder if self.filled else KeepingGaps(coder)


class _FieldRecorder(dict[str, object]):
    """A record that notes the names that it is asked for."""

    def __init__(self, fields: dict[str, object]) -> None:
        super().__init__(fields)
        self.asked: list[str] = []

    def __getitem__(self, name: str) -> object:
        if isinstance(name, str):
            self.asked.append(name)
        return super().__getitem__(name)


def _as_strings(values: np.ndarray) -> np.ndarray:
    """Text of one of a few widths, since numba compiles anew for each."""
    text = values.astype(str)
    return text.astype(f"U{max(32, 1 << (text.itemsize // 4).bit_length())}")
