"""From raw tables to a dataset: find the label, type each column, and leave out what cannot help."""

import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from simlab.data.data import Data, Strata
from simlab.data.kinds.ids import as_ids
from simlab.data.options import ReadOptions
from simlab.data.schema import Schema
from simlab.data.tidy import cells, checks, columns, order, types
from simlab.data.tidy.groups import read_groups
from simlab.data.tidy.ids import IdIndex, counts_rows
from simlab.data.tidy.labels import read_labels
from simlab.lib import InputError, count, listing, unknown

USUAL_LABELS = ("label", "class", "target", "y")
NO_LABELS = "If there are none, add --unlabelled or, to find duplicates, --ask 50."


def missing_label(label: str | None, names: Iterable[str]) -> InputError:
    if label is None:
        return InputError(f"Name the column that holds the classes with --label: {listing(names, 20)}. {NO_LABELS}")
    return unknown("label column", label, names)


def from_tables(
    tables: Sequence[pd.DataFrame],
    options: ReadOptions,
    separator: str | None = None,
    prune: bool = True,
    aside: Sequence[str] = (),
    lines: np.ndarray | None = None,
) -> Data:
    """Build a dataset from one table, or from a training and a test table.

    With `prune`, columns that are empty, constant or like identifiers are left out.
    So are those `aside`, unless the options name them.
    """
    table = types.without_words(stacked(tables, every_column=not options.labelled), options.missing)
    names = list(table.columns)
    label = find_label(names, options.label) if options.labelled else None
    labels = [label] if label else []
    notes: list[str] = []
    drop, numeric, categorical = (
        _select(names, patterns, options, notes) for patterns in (options.drop, options.numeric, options.categorical)
    )
    if options.continuous or options.time_column:
        options = types.with_comma_if_proven(table.drop(columns=list(drop - {label})), options, separator)
    keep, values, strata, dropped = _rows(table, label, label in categorical, options, separator, notes)

    group = _find_role("--group", options.group_column, names, label, options, notes)
    time = _find_role("--time", options.time_column, names, label, options, notes)
    if marked := [name for name in aside if name in names and name not in {label, group, *numeric, *categorical}]:
        cure = "To keep one, name it in --numeric or --categorical."
        notes += [] if options.kind == "series" else [f"Left out as the file asks: {listing(marked)}. {cure}"]
    table = table[keep]
    key = _find_role("id=", options.id_column, names, label, options, notes)
    key = key if options.id else _id_column(table.drop(columns=labels), options.ids)
    unmeasured = {*filter(None, (label, group, time, key)), *drop, *marked} if options.features else names
    features = table.drop(columns=list(unmeasured))
    named = _find_column(list(features.columns), options.column if options.features else None)
    held, hints = None, list[str]()
    if options.features:
        held = cells.record_column(features[named], options, numeric | categorical, separator, hints)
        notes += hints
    if held:
        table, features, column = table.drop(columns=held[0]), features[[]], features[held[0]]
    form = held[1].form_of(column) if held else None
    typed, spelling = types.type_columns(features, numeric, categorical, options, separator, notes)
    units = spelling.units
    dates = [name for name, unit in units.items() if unit == "date"]
    faults = checks.useless_columns(typed, numeric | categorical, notes, dates) if prune else {}
    typed = {name: column for name, column in typed.items() if name not in faults}
    in_each = set.intersection(*({name.casefold() for name in _column_names(it)} for it in tables))
    if unshared := [name for name in typed if name.casefold() not in in_each]:
        raise InputError(f"Only one of the two sets has {listing(unshared)}. Give it to both, or name it in --drop.")
    identifiers = [name for name, fault in faults.items() if fault in (checks.IDENTIFIER, checks.DAILY)]
    identifiers += [
        name
        for name in names
        if name in marked or (name in unmeasured and name != label and checks.ID_NAME.search(name))
    ]
    if held:
        identifiers += [name for name in table.columns if checks.ID_NAME.search(name) and name not in identifiers]
    named_by = key or _naming_column(table[identifiers])
    own = columns.as_text(table[named_by]).to_numpy(str) if named_by else None
    if options.row_numbers and not options.id:
        _require_one_join(table.drop(columns=list({*labels, *drop})), own, options.row_numbers)
    if held:
        records = held[1].from_cells(column, form)
        notes += held[1].notices(records, declared=bool(options.kind))
    elif not options.features:
        records = as_ids(features.index if own is None else own)
    elif typed:
        records = pd.DataFrame({name: it if isinstance(it, np.ndarray) else it.array for name, it in typed.items()})
    else:
        cure = "Keep some with --numeric or --categorical, or name one of text in --column."
        cures = hints or [cure]
        raise InputError(" ".join(["No column is left to measure.", *cures, *(it for it in notes if it not in cures)]))
    test_start = int(keep[: len(tables[0])].sum()) if len(tables) > 1 else None
    if test_start in (0, len(table)):
        raise InputError("The training and the test set each need records with labels.")
    groups = read_groups(table[group], notes) if group else None
    schema = Schema(
        names=tuple(names),
        measured=(held[0],) if held else tuple(typed),
        label=label,
        id_column=named_by,
        spelling=spelling,
        form=form,
    )
    return Data(
        schemas=(schema,),
        records=records,
        ids=features.index.to_numpy(),
        strata=strata,
        labels=values,
        test_start=test_start,
        notes=tuple(notes),
        groups=groups,
        grouped_by=group,
        label=label,
        units={name: unit for name, unit in units.items() if name in typed},
        names=own,
        names_are_ids=not named_by or named_by == key or bool(checks.ID_NAME.search(named_by)),
        lines=None if lines is None else lines[keep],
        continuous=options.continuous,
        dropped=tuple(dropped),
        times=order.read_times(table[[time]], options, separator) if time else None,
        timed_by=time,
        moments=order.as_written(table[time]) if time else None,
        has_named_columns=prune and bool(typed) and options.features,
        faults=tuple(faults.items()),
        unused=tuple(
            it for it in names if options.features and it not in {*typed, label, group, time, held and held[0]}
        ),
    )


def _rows(
    table: pd.DataFrame,
    label: str | None,
    as_classes: bool,
    options: ReadOptions,
    separator: str | None,
    notes: list[str],
) -> tuple[np.ndarray, np.ndarray | None, Strata, list[str]]:
    """Which rows are kept, their labels and strata, and what was dropped."""
    keep, dropped, labels = np.ones(len(table), bool), [], None
    if label and options.continuous:
        labels = quantity(table[[label]], options, separator, notes)
    elif label:
        labels = read_labels(table[label], as_classes, notes)
    if labels is not None and not (keep := labels.notna().to_numpy()).all():
        marks = sorted(set(columns.as_text(table[str(label)][~keep])) - columns.BLANK)
        doubt = f" If {listing(marks)} is a class, name the label in --categorical." if marks else ""
        notes.append(f"Dropped {count((~keep).sum(), 'row')} without a label.{doubt}")
        dropped.append(f"{count((~keep).sum(), 'record')} without a label")
    if options.complete:
        gaps = types.incomplete(table.drop(columns=label or []))
        notes.append(f"Dropped {count((keep & gaps).sum(), 'incomplete row')}.")
        if (keep & gaps).any():
            dropped.append(f"{count((keep & gaps).sum(), 'record')} with missing values")
        keep = keep & ~gaps
    if labels is None:
        return keep, None, Strata.one(keep.sum()), dropped
    if options.continuous:
        values = labels[keep].to_numpy(float)
        return keep, values, _quartiles(values), dropped
    values = checks.class_labels(labels[keep], as_classes, notes)
    return keep, values, Strata.of(values), dropped


def quantity(label: pd.DataFrame, options: ReadOptions, separator: str | None, notes: list[str]) -> pd.Series:
    """A label that is a quantity is read as any column of numbers is."""
    ((name, values),) = types.type_columns(label, set(), set(), options, separator, notes)[0].items()
    if not isinstance(values, np.ndarray) or pd.Series(values).nunique() < 2:
        raise InputError(
            f"The label {name!r} must hold numbers that differ, to be estimated. Check --label and --score."
        )
    return pd.Series(values, label.index, name=name)


def _quartiles(values: np.ndarray) -> Strata:
    bands = pd.Series(values).groupby(np.searchsorted(np.quantile(values, [0.25, 0.5, 0.75]), values), sort=True)
    names = np.array([f"{i}: {band.min():.4g} to {band.max():.4g}" for i, (_, band) in enumerate(bands, 1)])
    return Strata(names, bands.ngroup().to_numpy())


def _id_column(table: pd.DataFrame, ids: frozenset[str]) -> str | None:
    """The column that holds the most of these ids, if that is over half."""
    if not ids:
        return None
    shared, index = {}, IdIndex(sorted(ids))
    for name, column in table.items():
        with suppress(InputError):  # It holds objects.
            shared[str(name)] = int((index.find(np.asarray(columns.as_text(column).cat.categories)) >= 0).sum())
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] > min(len(table), len(ids)) / 2 else None


def _require_one_join(table: pd.DataFrame, names: np.ndarray | None, numbers: frozenset[str]) -> None:
    """A matrix whose ids count its rows could stand in the records' order, or in that of a column of such numbers."""
    if len(table) != len(numbers) or (names is not None and _shuffled(names, numbers)):
        return
    for name, column in table.items():
        if _shuffled(column.astype(str).str.strip().to_numpy(str), numbers):
            raise InputError(
                f"The matrix's ids are numbers, which could count the dataset's rows or be its column {name!r}. "
                f"For the first, add --drop {shlex.quote(str(name))}. "
                f"For the second, write {shlex.quote(f':id={name}')} after the dataset's name."
            )


def _shuffled(ids: np.ndarray, numbers: frozenset[str]) -> bool:
    return set(ids) == numbers and list(ids) != sorted(ids, key=lambda it: (len(it), it))


def _naming_column(table: pd.DataFrame) -> str | None:
    """The first that tells all records apart. One that merely counts them comes last."""
    texts = {str(name): columns.as_text(column).to_numpy(str) for name, column in table.items()}
    distinct = [name for name, text in texts.items() if len(set(text) - {""}) == len(text)]
    return min(distinct, key=lambda name: counts_rows(texts[name]), default=None)


def _find_column(features: list[str], column: str | None) -> list[str]:
    """The one that --column names, or else all."""
    found = matches(features, column) if column else features
    if column and len(found) != 1:
        raise unknown("column to measure", column, features)
    return found


def _find_role(
    role: str, wanted: str | None, names: list[str], label: str | None, options: ReadOptions, notes: list[str]
) -> str | None:
    found = _select(names, [wanted] if wanted else [], options, notes)
    if len(found) > 1 or label in found:
        raise InputError(f"{role} takes one column other than the label, not {listing(sorted(found))}.")
    return found.pop() if found else None


def _column_names(table: pd.DataFrame) -> list[str]:
    return [" ".join(str(name).split()) or f"column {i}" for i, name in enumerate(table.columns, 1)]


def stacked(tables: Sequence[pd.DataFrame], every_column: bool = False) -> pd.DataFrame:
    """One table with the first one's columns, or with `every_column`. Each row is indexed by its place in its own."""
    tidy: list[pd.DataFrame] = []
    for table in tables:
        names = _column_names(table)
        if tidy:
            spelling = {name.casefold(): name for name in tidy[0].columns}
            names = [name if name in tidy[0] else spelling.get(name.casefold(), name) for name in names]
            if not every_column and (absent := [name for name in tidy[0].columns if name not in names]):
                raise InputError(f"The test table lacks {listing(absent)}. Give it the training table's columns.")
        if repeated := list(pd.Index(names)[pd.Index(names).duplicated()]):
            raise InputError(f"Two columns are called {repeated[0]!r}. Rename one.")
        tidy.append(table.set_axis(names, axis=1).reset_index(drop=True))
    declared = [name for name, dtype in tidy[0].dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    whole = pd.concat(tidy if every_column else [table[tidy[0].columns] for table in tidy])
    return whole.astype(dict.fromkeys(declared, "category")) if declared and len(tidy) > 1 else whole


def matches(names: list[str], pattern: str) -> list[str]:
    pattern = " ".join(pattern.split())
    return (
        [name for name in names if name == pattern]
        or [name for name in names if name.casefold() == pattern.casefold()]
        or [name for name in names if fnmatchcase(name.casefold(), pattern.casefold())]
    )


def find_label(names: list[str], label: str | None) -> str:
    found = [name for wanted in ([label] if label else USUAL_LABELS) for name in matches(names, wanted)]
    if len(found) != 1:
        raise missing_label(label, names)
    return found[0]


def _select(names: list[str], patterns: Sequence[str], options: ReadOptions, notes: list[str]) -> set[str]:
    for pattern in patterns:
        if not matches(names, pattern):
            if pattern not in options.shared:
                raise unknown("column", pattern, names)
            notes.append(f"It has no column {pattern!r}.")
    return {name for pattern in patterns for name in matches(names, pattern)}
