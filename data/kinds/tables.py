"""Rows of a DataFrame, whose columns are numbers or categories."""

from collections.abc import Hashable
from itertools import filterfalse

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Kind, Records, kind_of
from simlab.data.kinds.vectors import Vectors
from simlab.lib import listing

MOST_DESCRIBED = 10


def is_number(column: pd.Series) -> bool:
    """Whether a column holds quantities, as opposed to categories. True and False are 1 and 0."""
    return pd.api.types.is_numeric_dtype(column)


class Tables(Kind):
    name = "tables"
    could_be = Vectors.could_be
    has_columns = True
    scale = "standard"

    def holds(self, records: Records) -> bool:
        return isinstance(records, pd.DataFrame) or (records.ndim == 2 and records.dtype.kind in "OU")

    def adopted(self, records: Records) -> Records:
        return records if self.holds(records) else kind_of(records).vectors(records)

    def select(self, records: Records, rows: np.ndarray) -> Records:
        return _table(records).take(rows).reset_index(drop=True)

    def rows(self, records: Records) -> np.ndarray:
        return self.vectors(records)

    def vectors(self, records: Records) -> np.ndarray:
        return np.asarray(records, dtype=float)

    def columns(self, records: Records) -> dict[Hashable, np.ndarray]:
        table = _table(records)
        if all(dtype == np.float64 for dtype in table.dtypes):
            return dict(zip(table.columns, table.to_numpy().T, strict=True))
        return {name: _values(column) for name, column in table.items()}

    def levels(self, records: Records) -> dict[Hashable, list[Hashable]]:
        types = _table(records).dtypes.items()
        return {name: list(it.categories) for name, it in types if isinstance(it, pd.CategoricalDtype) and it.ordered}

    def why_no_vectors(self, records: Records) -> str | None:
        return None

    def hashes(self, records: Records) -> np.ndarray:
        table = _table(records)
        if all(dtype == np.float64 for dtype in table.dtypes):  # Far sooner than by columns, if there are thousands.
            return Vectors().hashes(np.nan_to_num(table.to_numpy(), nan=np.inf) + 0.0)
        return pd.util.hash_pandas_object(table, index=False).to_numpy()

    def content(self, records: Records) -> tuple[str, bytes]:
        layout = [(name, str(dtype)) for name, dtype in pd.DataFrame(records).dtypes.items()]
        layout += [(name, repr(levels)) for name, levels in self.levels(records).items()]
        return repr(layout), pd.util.hash_pandas_object(_table(records), index=False).to_numpy().tobytes()

    def width(self, records: Records, encoded: bool = False) -> int:
        if not encoded:
            return int(records.shape[1])
        return sum(len(it.categories) if isinstance(it, pd.CategoricalDtype) else 1 for it in _table(records).dtypes)

    def edge_cases(self, records: Records) -> list[int]:
        """Those with missing values, rare categories or extreme numbers."""
        columns = [column for _, column in pd.DataFrame(records).items()]
        places = [int(column.isna().argmax()) for column in columns if column.hasnans]
        for column in filterfalse(is_number, columns):
            rarest = column.value_counts()[lambda n: n > 0].index[-2:]
            places += [int((column == value).argmax()) for value in rarest]
        numbers = [column for column in columns if is_number(column) and column.notna().any()]
        return places + [int(place) for column in numbers for place in (column.argmin(), column.argmax())]

    def headline(self, records: Records) -> str:
        return f"{records.shape[1]:,} columns"

    def outline(self, records: Records) -> list[str]:
        table = pd.DataFrame(records)
        types = pd.Series([_type(column) for _, column in table.items()], table.columns)
        return [f"{name}: {listing(same.index, 20)}" for name, same in types.groupby(types, sort=False)]

    def details(self, records: Records) -> list[str]:
        table = pd.DataFrame(records)
        if table.shape[1] <= MOST_DESCRIBED:
            width = min(30, max(map(len, table.columns)))
            return [f"{name:{width}}  {_describe(table[name])}" for name in table.columns]
        numbers = [name for name, dtype in table.dtypes.items() if pd.api.types.is_numeric_dtype(dtype)]
        times = [name for name, dtype in table.dtypes.items() if dtype.kind in "mM"]
        kinds: dict[str, list[Hashable]] = {"numbers": numbers, "categories": list(table.columns.drop(numbers + times))}
        lines = [f"{len(names):,} of {kind}: {listing(names, 20)}" for kind, names in kinds.items() if names]
        lines += [f"{name}  {_describe(table[name])}" for name in times[:MOST_DESCRIBED]]
        return [*lines, f"{table.isna().to_numpy().sum():,} cells are missing"]

    def sketch(self, records: Records) -> list[str]:
        return [f"{name}: {column.iloc[0]}; {_describe(column)}" for name, column in pd.DataFrame(records).items()]

    def describe_input(self, records: Records, to_function: bool) -> str:
        names = listing(map(repr, pd.DataFrame(records).columns), 20)
        return f"records with the fields {names}" if to_function else f"a DataFrame with {names}"


def _table(records: Records) -> pd.DataFrame:
    return records if isinstance(records, pd.DataFrame) else pd.DataFrame(records)


def _values(column: pd.Series) -> np.ndarray:
    if isinstance(held := column.array, pd.Categorical):  # By its codes, or a gap would turn the category 1 into 1.0.
        return np.asarray(np.array([*held.categories.tolist(), ""], object)[held.codes])
    column = column.infer_objects() if column.dtype == object else column
    if is_number(column):
        return column.to_numpy(float, na_value=np.nan)
    return np.where(column.isna(), "", column.to_numpy(object))


def time_text(value: pd.Timestamp | pd.Timedelta) -> str:
    """2024-01-15, 2024-01-15 08:30 or 08:30, with seconds where there are any."""
    if isinstance(value, pd.Timedelta):
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return str(value).removesuffix(" 00:00:00").removesuffix(":00")


def _type(column: pd.Series) -> str:
    return {"M": "dates", "m": "times"}.get(column.dtype.kind, "numbers" if is_number(column) else "categories")


def _describe(column: pd.Series) -> str:
    missing = f"; {column.isna().sum():,} missing" if column.hasnans else ""
    if column.dtype.kind in "mM":
        kind = "date" if column.dtype.kind == "M" else "time"
        return f"{kind}      {time_text(column.min())} to {time_text(column.max())}, measured in days{missing}"
    if is_number(column):
        return f"number    {column.min():.10g} to {column.max():.10g}{missing}"
    return f"category  {listing([str(value)[:20] for value in column.dropna().unique()], 3)}{missing}"
