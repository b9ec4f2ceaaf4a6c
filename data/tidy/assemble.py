"""From what readers give to a dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.kinds.kind import Kind, Records, kind_named, kind_of
from simlab.data.kinds.molecules import molecule, scaffolds
from simlab.data.options import ROW_NUMBERS, ReadOptions
from simlab.data.tidy import types
from simlab.data.tidy.checks import UNNAMED_LABEL, is_symmetric, not_a_dataset
from simlab.data.tidy.lists import with_vectors
from simlab.data.tidy.series_table import as_series_table, with_channels_of
from simlab.data.tidy.table import USUAL_LABELS, from_tables, matches, missing_label, stacked
from simlab.lib import InputError, count, listing

SCAFFOLD = "scaffold"
NOT_MEASURED = "The label {} is not measured."


def assemble(sets: Sequence[Contents], options: ReadOptions, keeps_columns: bool = False) -> Data:
    """Build a dataset from one set of records, or from two. Useless columns are left out unless it `keeps_columns`."""
    sets, options = with_vectors(sets, options)
    # Pixels and time points all count.
    prune = not (keeps_columns or options.shape) and options.kind in (None, "tables")
    if not options.labelled:
        sets = [_without_labels(each, options) for each in sets]
    if len(sets) > 2:
        raise InputError(f"Expected one training and one test set, not {len(sets)} sets. Leave out --test.")
    if len({isinstance(each.labels, np.ndarray) for each in sets}) > 1:
        raise InputError("Give the training and the test set their labels alike: both in a column, or both beside it.")
    if options.kind == "series" and all(map(_is_whole_table, sets)) and options.features:
        first, *others = (as_series_table(each, options) for each in sets)
        sets = [first, *(with_channels_of(first, each) for each in others)]
    if by_scaffold := options.kind == "molecules" and options.group == SCAFFOLD and _lacks(sets[0], SCAFFOLD):
        options = replace(options, group=None)
    in_tables = not isinstance(sets[0].labels, np.ndarray) if options.labelled else all(map(_is_whole_table, sets))
    data = _from_tables(sets, options, prune) if in_tables else _from_records(sets, options, prune)
    data = _parsed(data, by_scaffold, options.labelled) if data.kind.name == "molecules" else data
    data = _as_images(data, options.shape) if options.shape else data
    if options.kind and data.kind.name not in (options.kind, "ids"):
        records, notices = _of_kind(data.records, options)
        data = replace(data, records=records, notes=(*data.notes, *notices), units={})
    notes = *dict.fromkeys(note for each in sets for note in each.notes), *data.notes
    if not options.kind and _holds_distances(data):
        raise not_a_dataset("The dataset")
    if (index := _of_kept(data, [each.names for each in sets])) is not None and _names_better(index, data, options):
        data = replace(data, names=index, names_are_ids=True)
    if options.labelled or options.finds_groups:
        data = replace(data, unmeasured=_unmeasured(data, sets, options))
    ids = np.concatenate([found.places[rows] for found, rows in zip(sets, _kept_rows(data), strict=False)])
    given = tuple(len(each.records) + len(each.summaries) for each in sets)
    return replace(data, ids=ids, family=sets[0].family, indices=sets[0].indices, notes=notes, given=given)


def _kept_rows(data: Data) -> list[np.ndarray]:
    """Those of the first set, and those of any second."""
    return np.split(data.ids, [data.test_start or len(data)])


def _unmeasured(data: Data, sets: Sequence[Contents], options: ReadOptions) -> pd.DataFrame:
    parts, unused = [], set(data.unused)
    for found, rows in zip(sets, _kept_rows(data), strict=False):
        is_table = isinstance(found.records, pd.DataFrame)
        own = stacked([pd.DataFrame(found.records)]) if is_table else pd.DataFrame(index=range(len(found.records)))
        own = own[[name for name in own.columns if name in unused or not options.features]]
        beside = (
            [] if found.roles is None else [found.roles.drop(columns=own.columns, errors="ignore").set_axis(own.index)]
        )
        parts.append(pd.concat([own, *beside], axis=1).iloc[rows])
    measured = list(data.records.columns) if isinstance(data.records, pd.DataFrame) else []
    roles = list(filter(None, [data.label, data.grouped_by, data.timed_by]))
    return pd.concat(parts, ignore_index=True).drop(columns=[*measured, *roles], errors="ignore")


def _without_labels(found: Contents, options: ReadOptions) -> Contents:
    """Labels that are not the study's truth are still no part of a record."""
    if not len(found.records):
        raise InputError("There are no records to compare. Give some.")
    if not _is_whole_table(found):
        return replace(found, labels=None)
    table = stacked([pd.DataFrame(found.records)])
    if options.label and options.label not in options.shared and not matches(list(table.columns), options.label):
        raise missing_label(options.label, table.columns)
    labels = label_columns(list(table.columns), found, options)
    notes = (NOT_MEASURED.format(listing(labels)),) if labels else ()
    return replace(found, records=table.drop(columns=labels), labels=None, notes=(*notes, *found.notes))


def label_columns(names: list[str], found: Contents, options: ReadOptions) -> list[str]:
    """The one that the user or the file names, or else those with a usual name, unless the user asks to keep them."""
    named = options.label or (found.labels if isinstance(found.labels, str) else None)
    wanted = [named] if named else [name for name in USUAL_LABELS if name != "y"]
    kept = [
        name for it in (options.column, *options.numeric, *options.categorical) if it for name in matches(names, it)
    ]
    return [name for each in wanted for name in matches(names, each) if options.label or name not in kept]


def _is_whole_table(found: Contents) -> bool:
    """Whether it is a table that holds any labels of its own."""
    return isinstance(found.records, pd.DataFrame) and not isinstance(found.labels, np.ndarray)


def _lacks(found: Contents, column: str) -> bool:
    return not (isinstance(found.records, pd.DataFrame) and matches(list(map(str, found.records.columns)), column))


def _parsed(data: Data, by_scaffold: bool, is_split: bool) -> Data:
    """Without the SMILES that are no molecules."""
    if len(odd := np.flatnonzero([molecule(each) is None for each in np.asarray(data.records)])):
        named = listing([f"{data.record_name(int(row))} {np.asarray(data.records)[row][:30]!r}" for row in odd], 12)
        if 2 * len(odd) > len(data):
            raise InputError(f"Most records are no SMILES, such as {named[:80]}. Name the right one in --column.")
        lost = f"{count(len(odd), 'record')} whose SMILES RDKit cannot parse"
        data = data.only(np.delete(np.arange(len(data)), odd))
        data = data.dropping(lost).noted(f"Dropped {lost}: {named}.")
    if by_scaffold:
        return replace(data, groups=pd.factorize(scaffolds(data.records))[0], grouped_by=SCAFFOLD)
    hint = f"To score on scaffolds that training has not seen, add --group {SCAFFOLD}."
    return data.noted(hint) if is_split and not data.grouped_by else data


def _of_kept(data: Data, values: list[np.ndarray | None]) -> np.ndarray | None:
    """From a value for each record of each set, those of the records that the dataset kept."""
    kept = _kept_rows(data)
    parts = [each[rows] for each, rows in zip(values, kept, strict=False) if each is not None]
    return np.concatenate(parts) if len(parts) == len(values) else None


def _holds_distances(data: Data) -> bool:
    if not data.kind.has_columns or data.kind.width(data.records) != len(data):
        return False
    columns = list(data.kind.columns(data.records).values())
    return all(each.dtype == float for each in columns) and is_symmetric(np.array(columns))


def _names_better(index: np.ndarray, data: Data, options: ReadOptions) -> bool:
    """Whether the ids that came with the records serve better than any column's."""
    if options.id:
        return options.id in ROW_NUMBERS or data.names is None
    return data.names is None or len(options.ids.intersection(index)) > len(options.ids.intersection(data.names))


def _from_tables(sets: Sequence[Contents], options: ReadOptions, prune: bool) -> Data:
    """Tables that hold any labels in a column."""
    tables = [each.records for each in sets if isinstance(each.records, pd.DataFrame)]
    if len(tables) < len(sets):
        raise InputError(
            "An array of records needs labels, and cannot be mixed with a table that holds its own. "
            "For several datasets, give a dict of their names and records."
        )
    label, own = options.label, sets[0].labels
    if isinstance(own, str) and (
        not label or options.label_file or (label in options.shared and not matches(list(tables[0].columns), label))
    ):
        label = own
    options = replace(options, column=options.column or sets[0].column)
    known = [each.lines for each in sets if each.lines is not None]
    lines = np.concatenate(known) if len(known) == len(sets) else None
    return from_tables(tables, replace(options, label=label), sets[0].separator, prune, sets[0].aside, lines)


def _as_images(data: Data, shape: str) -> Data:
    """Each record's columns as the pixels of an image, row by row."""
    height, width = map(int, shape.split("x"))
    if (columns := data.kind.width(data.records)) != height * width:
        raise InputError(
            f"--shape {shape} needs {height * width:,} columns besides the label, not {columns:,}. "
            "Correct the shape, or --drop the columns that are not pixels."
        )
    if isinstance(table := data.records, pd.DataFrame):
        odd = (table.dtypes != np.dtype(float)) | table.isna().any()
        if odd.any():
            raise InputError(f"Pixels are numbers, but column {odd.idxmax()!r} has words or gaps. Correct it.")
    return replace(data, records=np.ascontiguousarray(data.records).reshape(-1, height, width), units={})


def _from_records(sets: Sequence[Contents], options: ReadOptions, prune: bool) -> Data:
    """Records with any labels in an array. Those go through the table reader, which drops and doubts as for any."""
    records, notices = zip(*(_of_kind(_native(each.records), options) for each in sets), strict=True)
    if options.labelled and not (sets[0].schema or options.label_file):
        _require_no_other_label(options)
    kind = kind_of(records[0])
    if (other := kind_of(records[-1])) is not kind:
        raise InputError(f"The two sets of records are {kind.name} and {other.name}. Give both in one form.")
    if len({each.shape[1:] for each in records}) > 1 or not all(each.size for each in records):
        raise InputError(f"Expected two sets of records of one shape, not {listing(x.shape for x in records)}.")
    labels = [
        {UNNAMED_LABEL: _one_each(np.asarray(it.labels), len(it.records))} if options.labelled else {} for it in sets
    ]
    if kind.name == "tables" or (kind.name == "vectors" and not options.bare_arrays):
        named = isinstance(records[0], pd.DataFrame)
        tables = [pd.DataFrame(x) if named else pd.DataFrame(x).add_prefix("x") for x in records]
        tables = [table.assign(**y) for table, y in zip(tables, labels, strict=True)]
        data = from_tables(tables, replace(options, label=UNNAMED_LABEL), prune=named and prune)
        names = tuple(name for name in data.schemas[0].names if name != UNNAMED_LABEL)
        return replace(data, label=None, schemas=(replace(data.schemas[0], names=names, label=None, is_named=named),))
    if not (sets[0].schema or options.label_file or any(isinstance(it.records, pd.DataFrame) for it in sets)):
        _require_no_columns(kind, options)
    data = _labelled_rows(sets, labels, kind, options) if options.labelled else Data.of(*records)
    kept = _kept_rows(data)
    joined = np.concatenate([kind.select(*pair) for pair in zip(records, kept, strict=False)])
    return replace(
        data,
        label=None,
        schemas=(sets[0].schema,) if sets[0].schema else (),
        records=kind.validated(joined) if len(sets) > 1 else joined,  # The two sets must agree with each other too.
        notes=(*data.notes, *dict.fromkeys(note for notes in notices for note in notes)),
        lines=_of_kept(data, [each.lines for each in sets]),
    )


def _require_no_other_label(options: ReadOptions) -> None:
    """A usual name, such as y, means the labels that came with the records."""
    if options.label and options.label not in options.shared and options.label.lower() not in USUAL_LABELS:
        raise InputError(
            f"These records come with their labels, and have no column {options.label!r}. "
            "Leave out --label, or give other labels in --label-file."
        )


def _require_no_columns(kind: Kind, options: ReadOptions) -> None:
    for flag in "drop", "numeric", "categorical":
        if set(getattr(options, flag)) - options.shared:
            raise InputError(f"--{flag} names columns of a table, and these records are {kind.name}. Leave it out.")


def _labelled_rows(
    sets: Sequence[Contents], labels: Sequence[dict[str, np.ndarray]], kind: Kind, options: ReadOptions
) -> Data:
    """The labels, groups and times of records that are no table. Each record is the number of its row."""
    roles = [pd.DataFrame() if each.roles is None else each.roles.reset_index(drop=True) for each in sets]
    wanted = options.group_column, options.time_column
    group, time = (it if it and matches(list(roles[0].columns), it) else None for it in wanted)
    if options.group_column and not group and options.group not in options.shared:
        raise InputError(f"--group names a column of a table, and these records are {kind.name}.")
    if options.time_column and not time and options.time_column not in options.shared:
        raise InputError(f"These records are {kind.name}, with no columns. Put them in order, and use --time row.")
    tables = [pd.DataFrame({"row": np.arange(len(y[UNNAMED_LABEL]), dtype=float), **y}) for y in labels]
    named = [name for it in (group, time) if it for name in matches(list(roles[0].columns), it)]
    tables = [table.join(more[named]) for table, more in zip(tables, roles, strict=True)]
    spelling = {name: getattr(options, name) for name in ("continuous", "missing", "decimal", "dates")}
    reading = ReadOptions(label=UNNAMED_LABEL, group=group, time=time, **spelling)
    return from_tables(tables, reading, prune=False)


def _of_kind(records: Records, options: ReadOptions) -> tuple[Records, list[str]]:
    """The records as the kind that the user named, or else as the one that they seem to be, and its notices."""
    if isinstance(records, pd.DataFrame) and options.kind and kind_named(options.kind).in_one_column:
        return records, []  # The table's reader finds the column.
    if options.kind == "series" and records.shape[2:] == (1,):  # One channel, which comes last.
        records = np.asarray(records)[..., 0]
    records = kind_named(options.kind).adopted(records) if options.kind and not options.shape else records
    kind = kind_of(records)
    if kind.name == "series" and options.missing:
        records = np.fromiter((types.without_codes(each, options.missing) for each in np.asarray(records)), object)
    return kind.validated(records), kind.notices(records, declared=bool(options.kind))


def _native(records: Records) -> Records:
    """pandas and numba take only this machine's byte order."""
    return records.astype(records.dtype.newbyteorder("="), copy=False) if isinstance(records, np.ndarray) else records


def _one_each(labels: np.ndarray, n: int) -> np.ndarray:
    if labels.shape not in ((n,), (n, 1)):
        raise InputError(f"There are {n:,} records, but the labels have shape {labels.shape}. Give one label a record.")
    return labels.ravel().astype(str if labels.dtype.kind == "S" else labels.dtype.newbyteorder("="))
