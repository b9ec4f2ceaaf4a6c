"""New records, read as those of a dataset were. Users' pickles hold the reader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np
import pandas as pd

from simlab.data.collection import id_columns_of, key_of
from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.kinds.kind import Kind, Records, kind_named, lengths
from simlab.data.kinds.molecules import molecule
from simlab.data.new_file import open_file
from simlab.data.options import ReadOptions
from simlab.data.record_set import RecordSet
from simlab.data.schema import Schema
from simlab.data.side.keys import Keys
from simlab.data.source import Source
from simlab.data.tidy import types
from simlab.data.tidy.assemble import assemble
from simlab.data.tidy.by_name import NO_HEADER, columns_like
from simlab.data.tidy.lists import with_vectors
from simlab.data.tidy.retyping import typed_like
from simlab.data.tidy.series_table import gathered
from simlab.data.tidy.table import matches
from simlab.lib import InputError, listing

AS_OPTIONS = (
    "New records take only id, column, header, encoding, decimal, dates, missing and drop, "
    "and after their file's name, as in new.csv:decimal=comma."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Reader:
    """It needs none of the dataset's files."""

    kind: str
    schema: Schema | None
    options: dict[str, object]
    """Those of ReadOptions that say how a file is written."""
    categories: dict[str, pd.CategoricalDtype]
    shape: tuple[int, ...] = ()
    """That of an image or a sparse row. For series it is the channels, and any length that they all have."""
    brightest: float = 0

    @classmethod
    def of(cls, data: Data, source: Source, side: int = 0) -> "Reader":
        """In a search, side 1 is the collection."""
        records, kind, options = data.records, data.kind.name, source.options
        schema, categories = data.schemas[side] if data.schemas else None, {}
        if schema and isinstance(records, pd.DataFrame):  # A column may since have become the groups or the times.
            schema = replace(schema, measured=tuple(records.columns))
            categories = {str(name): it for name, it in records.dtypes.items() if isinstance(it, pd.CategoricalDtype)}
        shape = np.asarray(records)[0].shape if kind in ("images", "sparse", "series") else ()
        is_uneven = kind == "series" and data.kind.why_no_vectors(records)
        return cls(
            kind=kind,
            schema=schema,
            options={name: getattr(options, name) for name in ("header", "encoding", "missing", "transpose")}
            | {"indices": data.indices},
            categories=categories,
            shape=shape[:1] if is_uneven else shape,
            brightest=float(np.max(records)) if kind == "images" else 0,
        )

    def open(self, given: object, every_row: bool = False) -> tuple[Source, Contents]:
        """`given` is a path, with any options after it, or the records themselves.

        A file's rows of units or totals are no records, as in a study, unless `every_row` is asked for.
        """
        measured = self.schema.measured if self.schema else ()
        options = replace(
            ReadOptions(**self.options),  # type: ignore[arg-type]
            labelled=False,
            every_row=every_row or not isinstance(given, str | PathLike),
            column=next(iter(measured), None),
            kind="text" if len(measured) < 2 and self.kind == "text" else None,
        )
        if not isinstance(given, str | PathLike):
            contents = self._in_memory(given)
            if options.transpose and isinstance(table := contents.records, pd.DataFrame):
                contents = Contents.in_memory(table.T) if options.column in table.index else contents
            is_upright = not isinstance(contents.records, pd.DataFrame) or options.column in contents.records
            source = Source(
                "the new records", replace(options, transpose=options.transpose and not is_upright), [contents]
            )
            return source, source.read()[0]
        return open_file(str(given), options, self.schema)

    def _in_memory(self, given: object) -> Contents:
        if self.kind == "objects":
            return replace(Contents.in_memory(given), records=kind_named(self.kind).gathered(given))
        is_row = isinstance(given, pd.Series) and self.schema and self.schema.measured[0] in given.index
        rows = [dict(given)] if isinstance(given, Mapping) or is_row else given  # type: ignore[call-overload]
        if isinstance(given, Mapping) and all(isinstance(it, list | np.ndarray | pd.Series) for it in given.values()):
            rows = pd.DataFrame(given)
        elif isinstance(rows, Sequence) and rows and isinstance(rows[0], Mapping):
            rows = pd.DataFrame(list(rows))
        if not hasattr(rows, "__iter__"):
            raise InputError(f"Give the new records as a path, a DataFrame, an array or a list, not as {given!r}.")
        return Contents.in_memory(rows)

    def typed(self, source: Source, found: Contents, notes: list[str]) -> RecordSet:
        """No record is dropped."""
        if not len(found.records):
            raise InputError(f"There are no records in {source.location}.{'' if source.contents else NO_HEADER}")
        try:
            return self._typed(source, found, notes)
        except InputError as error:
            if " --" not in str(error):
                raise
            raise InputError(f"{error} {AS_OPTIONS}") from error

    def _typed(self, source: Source, found: Contents, notes: list[str]) -> RecordSet:
        notes += found.notes
        keys, kind, schema = source.keys(found), kind_named(self.kind), self.schema
        is_table = isinstance(found.records, pd.DataFrame)
        if schema and schema.is_joined and found.records.ndim == 1:  # Whole texts have no fields of their own.
            texts = RecordSet.of_fields(pd.DataFrame({schema.measured[0]: found.records}), self._ids(keys))
            return replace(texts, fields=pd.DataFrame(index=range(len(texts)))) if schema.measured[1:] else texts
        if not (schema and (is_table or schema.is_joined or kind.has_columns)):
            return self._checked(self._as_kind(found, keys, source.options), is_table)
        table = columns_like(self._table(found, schema), schema, self._is_uneven)
        table = types.without_words(table, source.options.missing)

        def typed(cells: pd.DataFrame) -> pd.DataFrame:
            return typed_like(cells, schema.spelling, self.categories, source.options, found.separator, notes)

        if schema.time_column:
            numbers = typed(table.drop(columns=schema.id_column))
            series, names, *_ = gathered(
                table[str(schema.id_column)], numbers, schema.time_column, list(schema.measured)
            )
            return RecordSet(kind.validated(series), pd.Index(names))
        ids = self._ids(keys)[len(found.records) - len(table) :]  # The first row may have been the header.
        if schema.is_joined:
            return RecordSet.of_fields(table, ids)
        records = _from_cells(table, schema, kind) if kind.in_one_column else typed(table)
        if self.kind in ("images", "series"):
            records = kind.validated(np.asarray(records).reshape(-1, *self.shape) if self.kind == "images" else records)
        return self._checked(RecordSet(records, ids), False)

    @property
    def _is_uneven(self) -> bool:
        return self.kind == "series" and len(self.shape) == 1

    def _table(self, found: Contents, schema: Schema) -> pd.DataFrame:
        if isinstance(table := found.records, pd.DataFrame) and found.column and not schema.measured[1:]:
            return table[[found.column]].set_axis(list(schema.measured), axis=1)
        if isinstance(found.records, pd.DataFrame):
            return pd.DataFrame(with_vectors([found], ReadOptions(kind=self.kind))[0][0].records)
        if found.records.ndim != 2:
            raise InputError(f"Give a table with the columns {listing(schema.measured)}, and a row for each record.")
        return pd.DataFrame(found.records).rename(columns=lambda place: str(place + 1)).infer_objects()

    def _as_kind(self, found: Contents, keys: Keys, options: ReadOptions) -> RecordSet:
        """As a study with no truth reads them."""
        if self.kind in ("vectors", "objects"):
            return RecordSet(found.records, self._ids(keys))
        is_flat = self.kind == "images" and len(self.shape) == 2 and found.records.ndim == 2
        shape = "x".join(map(str, self.shape)) if is_flat else None
        data = assemble([found], replace(options, kind=self.kind, shape=shape, column=None, id=None))
        if data.dropped:
            raise data.unreadable()
        has_row_a_point = len(data) < len(found.records)
        return RecordSet(data.records, pd.Index(np.asarray(data.names)) if has_row_a_point else self._ids(keys))

    def _checked(self, new: RecordSet, from_table: bool) -> RecordSet:
        records = np.asarray(new.records) if self.shape else np.empty(0)
        if self.kind == "images":
            return replace(new, records=self._checked_images(records))
        odd = [each for each in new.records if molecule(each) is None] if self.kind == "molecules" else []  # type: ignore[arg-type]
        if odd:
            raise InputError(
                f"RDKit cannot parse the SMILES {listing(map(repr, odd))}. Correct them, or take them out."
            )
        if self.kind == "sparse" and records[0].shape[-1] != self.shape[-1]:
            raise InputError(
                f"The records have {records[0].shape[-1]:,} columns, not {self.shape[-1]:,}. Give them all."
            )
        if self.kind == "series" and lengths(records)[0] != self.shape[0]:
            raise InputError(f"The series have {len(records[0])} channels, and the dataset's have {self.shape[0]}.")
        if self.kind == "series" and from_table and self.shape[1:] == (records[0].shape[1] - 1,):
            raise InputError("Each row has one number more than the dataset's series. If that is a label, take it out.")
        return new

    def _checked_images(self, images: np.ndarray) -> np.ndarray:
        images = np.stack([images] * 3, axis=-1) if images.ndim == len(self.shape) == 3 else images
        if images.shape[1:] != self.shape:
            ours, theirs = (" × ".join(map(str, each)) for each in (images.shape[1:], self.shape))
            raise InputError(f"The images are {ours}, and the dataset's are {theirs}. Give them that size and colour.")
        dim, bright = sorted([float(images.max()), self.brightest])
        if 0 < dim <= 1 and bright > 100:
            raise InputError(
                f"The pixels reach {images.max():g}, and the dataset's {self.brightest:g}. Scale them alike."
            )
        return images

    def _ids(self, keys: Keys) -> pd.Index:
        names, schema = list(keys.table.columns), self.schema
        same = matches(names, schema.id_column) if schema and schema.id_column else []
        measured = {name.casefold() for name in schema.measured} if schema else set()
        others = keys.table[[name for name in names if name.casefold() not in measured]]
        # If the dataset had no ids, a column such as person_id may be its entities or its groups.
        likely = [name for name in id_columns_of(others) if (schema and schema.id_column) or others[name].is_unique]
        return key_of(keys, same or likely)[1]


def _from_cells(table: pd.DataFrame, schema: Schema, kind: Kind) -> Records:
    return kind.from_cells(table.iloc[:, 0].astype(object), schema.form)
