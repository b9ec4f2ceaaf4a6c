"""A reference: the true distances among records, as a matrix, a list of pairs or a table of variables."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.judgement_file import JudgementFile, Load, as_one, load_by
from simlab.data.judgements import Listed, rated_pairs
from simlab.data.options import InMemory, ReadOptions
from simlab.data.read.files import unpacked
from simlab.data.read.matrix import PHYLIP, lists_pairs, read_matrix
from simlab.data.side.by_record import join_by_record
from simlab.data.side.file import SideFile
from simlab.data.side.fit import Fit
from simlab.data.side.header import first_names
from simlab.data.side.keys import Key, Keys
from simlab.data.side.layouts import MARKS, PAIRS_OF_REFERENCE, is_called, marked
from simlab.data.side.table import Table, is_number, read_table, unmatched, without_totals
from simlab.data.source import Source
from simlab.data.stored_matrix import StoredMatrix, as_stored_matrix
from simlab.data.tidy import types
from simlab.data.tidy.assemble import assemble
from simlab.lib import InputError, count, listing

MOST_RECORDS, MOST_PAIRS = 5000, 500_000
FORM = PAIRS_OF_REFERENCE


def read_reference(source: Source, load: Load) -> Listed:
    assert source.judgements
    file = SideFile.of(FORM.flag, source.judgements, ["id", "similarity", *FORM.roles])
    keys = source.keys(as_one(source.read()))
    is_named = not file.said.keys().isdisjoint(FORM.roles)
    if not is_named and (matrix := _matrix(file, file.options(source.options))):
        data, distances = _from_matrix(source, load, file, keys, matrix)
    elif is_named or _holds_pairs(table := _table(source, file, keys), keys):
        found = JudgementFile.open(source, FORM, [keys.found], ["similarity"])
        grows = all(is_called(name, "grows") for name in found.reading["rating"])
        return rated_pairs(
            source, load, found, falls=not (file.switch("similarity") if "similarity" in file.said else grows)
        )
    elif "similarity" in file.said:
        raise InputError(f"{file} is a table of variables, and no matrix. Leave out similarity=.")
    else:
        data, distances = _from_variables(source, load, without_totals(table), keys)
    pairs = np.argwhere(np.triu(~np.isnan(distances), 1))
    if gaps := len(distances) * (len(distances) - 1) // 2 - len(pairs):
        data = data.dropping(lost := f"{count(gaps, 'pair')} with no true distance").noted(f"Left out {lost}.")
    if len(pairs) > MOST_PAIRS:
        pairs = pairs[np.random.default_rng(0).choice(len(pairs), MOST_PAIRS, replace=False)]
        data = data.noted(f"{MOST_PAIRS:,} of the pairs are drawn at random.")
    if len(pairs) and not np.ptp(distances[*pairs.T]):
        raise InputError("All the reference's distances are the same. Give one in which records differ.")
    return Listed(data, pairs, -distances[*pairs.T])


def _path(file: SideFile) -> Path:
    return Path(str(file)).expanduser()


def _matrix(file: SideFile, options: ReadOptions) -> StoredMatrix | None:
    """A square table is a matrix if it is about symmetric, or has the same ids on both its edges."""
    is_surely_one = not file.in_memory and unpacked(_path(file)).suffix.lower() in (".dist", *PHYLIP)
    try:
        if isinstance(file.location, InMemory):
            matrix = as_stored_matrix("reference", file.location.rows, has_gaps=True)
        elif lists_pairs(_path(file), options):
            return None
        else:
            matrix = read_matrix(_path(file), options, has_gaps=True)
    except InputError:
        if is_surely_one or (not file.in_memory and unpacked(_path(file)).suffix.lower() == ".npy"):
            raise
        return None
    values = matrix.values
    both = ~np.isnan(values) & ~np.isnan(values.T)
    is_triangle = not (np.nan_to_num(np.triu(values, 1)).any() and np.nan_to_num(np.tril(values, -1)).any())
    is_one = is_triangle or np.allclose(values[both], values.T[both]) or np.ptp(values.diagonal()) == 0
    return matrix if is_surely_one or is_one or matrix.has_ids_twice else None


def _from_matrix(
    source: Source, load: Load, file: SideFile, keys: Keys, matrix: StoredMatrix
) -> tuple[Data, np.ndarray]:
    notes, values = [f"The true distances are the matrix in {file}."], matrix.values.astype(float)
    for half in values, values.T:
        if not np.nan_to_num(np.triu(half, 1)).any():  # Zeros fill the triangle that was not given.
            half[np.triu_indices(len(half), 1)] = np.nan
    values = np.where(np.isnan(values), values.T, values)
    if not np.allclose(values, values.T, equal_nan=True):
        notes.append("It is not symmetric, so each pair gets the mean of its two values.")
    values = (values + values.T) / 2
    if file.switch("similarity") is None and matrix.has_diagonal and _holds_similarities(values):
        cure = (
            "Subtract them from the largest."
            if file.in_memory
            else f"Write {file.saying({'similarity': ['true']}).words}."
        )
        raise InputError(
            f"{file} holds similarities, since its diagonal has the largest values, and not distances. {cure}"
        )
    if file.switch("similarity"):
        values = np.nanmax(values) - values
        notes.append("Its similarities are subtracted from the largest.")
    has_ids = matrix.ids is not None and file.word("id") == ""
    ids = pd.DataFrame(
        {"column 1" if matrix.numbered else "id": matrix.ids} if has_ids else {}, pd.RangeIndex(len(matrix))
    )
    if has_ids and matrix.numbered:  # R's V1 and X1 are row 1.
        ids.iloc[:, 0] = [each.lstrip("VX") for each in ids.iloc[:, 0]]
    table = Table(file=file, cells=ids, has_header=True, options=ReadOptions())
    join = join_by_record(table, keys)
    data, rows = _covered(source, load, keys, join.ours, table, join.rows)
    return data.noted(" ".join([*notes, join.said(table)])), values[np.ix_(rows, rows)]


def _holds_similarities(values: np.ndarray) -> bool:
    others = values[~np.eye(len(values), dtype=bool)]
    return bool(values.diagonal().any() and np.nanmean(values.diagonal()) > np.nanmedian(others))


def _table(source: Source, file: SideFile, keys: Keys) -> Table:
    def header_row(rows: list[list[str]]) -> int | None:
        top = first_names(rows)
        cells = [cell.strip() for cell in rows[top] if cell.strip()] if rows else []
        is_record = any(is_number(cell) and not cell.isdecimal() for cell in cells)
        return top if (not is_record if file.has_header is None else file.has_header) else None

    return read_table(file, source.options, header_row, unmatched(source.options.drop, list(keys.table.columns)))


def _holds_pairs(table: Table, keys: Keys) -> bool:
    """Whole numbers may be ids or variables. As ids of pairs, they recur, or their names mark them as two sides."""
    ids = Fit(table, [keys]).columns
    if len(ids) < 2 or len(table) == len(keys.found.records):
        return False
    are_sides = any(marked(ids, marks) for marks in MARKS) or sum(not table.holds_numbers(name) for name in ids) > 1
    return are_sides or all(table.variety(name) < 0.8 * len(table) for name in ids)


def _from_variables(source: Source, load: Load, table: Table, keys: Keys) -> tuple[Data, np.ndarray]:
    table.require_even_rows()
    file = table.file
    join = join_by_record(table, keys)
    cells = join.cells(table)
    if cells.empty:
        raise InputError(f"{file} has ids and no variables. Add some, or give a matrix of distances.")
    cells = types.without_words(cells, table.options.missing) if table.options.missing else cells
    places = np.flatnonzero(join.rows >= 0)
    if len(places) > MOST_RECORDS:
        raise InputError(f"{file} has {len(places):,} rows of variables, and the most is {MOST_RECORDS:,}. Give fewer.")
    options = replace(table.options, missing=(), header_row=None)
    variables = pd.DataFrame(assemble([Contents(cells.iloc[places], separator=table.separator)], options).records)
    gaps = variables.isna().any(axis=1).to_numpy()
    if 2 * gaps.sum() > len(gaps):
        columns = listing(variables.columns[variables.isna().any()])
        raise InputError(f"Most rows of {file} have an empty cell, in {columns}. Fill them in, or use --drop.")
    rows = np.full(len(join.rows), -1)
    rows[places[~gaps]] = np.arange((~gaps).sum())
    data, rows = _covered(source, load, keys, join.ours, table, rows)
    variables = variables[~gaps]
    numbers = variables.select_dtypes("number")
    parts = [(numbers - numbers.mean()) / numbers.std().replace(0, 1)]
    parts += [pd.get_dummies(variables[name], dtype=float) for name in variables.columns.difference(numbers.columns)]
    notes = [f"The true distance is Euclidean on the standardised variables of {file}: {listing(variables.columns)}."]
    notes += ["Categories are one-hot encoded."] * bool(parts[1:])
    notes += [join.said(table), *([f"Left out {count(int(gaps.sum()), 'row')} with an empty cell."] * bool(gaps.any()))]
    return data.noted(*table.notes, " ".join(notes)), squareform(pdist(np.hstack(parts)[rows]))


def _covered(
    source: Source, load: Load, keys: Keys, key: Key, table: Table, rows: np.ndarray
) -> tuple[Data, np.ndarray]:
    """The records that the reference has, and each one's row of it."""
    data = load_by(source, load, keys, key, table)
    rows = rows[pd.Index(keys.found.places).get_indexer(pd.Index(data.ids))]
    if (rows < 0).any():
        lost = f"{count(int((rows < 0).sum()), 'record')} that the reference lacks"
        data = data.subset(np.flatnonzero(rows >= 0)).dropping(lost)
    return data, rows[rows >= 0]
