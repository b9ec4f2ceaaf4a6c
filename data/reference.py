"""A reference: the true distances among records, as a matrix, a list of pairs or a table of variables."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec import structs
from scipy.spatial.distance import pdist, squareform

from simlab.data.contents import Contents, as_one
from simlab.data.data import Data
from simlab.data.judgement_file import JudgementFile, Load, load_by
from simlab.data.judgements import Derivation, Listed, rated_pairs
from simlab.data.options import ROW_NUMBERS, InMemory, ReadOptions
from simlab.data.read.files import unpacked
from simlab.data.read.grid import Rows, is_record
from simlab.data.read.matrix import PHYLIP, lists_pairs, read_matrix
from simlab.data.side.by_record import join_by_record
from simlab.data.side.file import SideFile
from simlab.data.side.fit import Fit
from simlab.data.side.gap_codes import require_no_gap_code
from simlab.data.side.header import first_names
from simlab.data.side.keys import Key, Keys
from simlab.data.side.layouts import MARKS, PAIRS_OF_REFERENCE, marked
from simlab.data.side.reader import read_table, without_totals
from simlab.data.side.table import Table, unmatched
from simlab.data.source import Source
from simlab.data.stored_matrix import StoredMatrix, as_stored_matrix
from simlab.data.tidy.assemble import assemble
from simlab.data.tidy.ids import IdIndex, is_index, spelled
from simlab.data.tidy.table import matches
from simlab.data.tidy.types import without_codes
from simlab.lib import InputError, count, listing

MOST_RECORDS, MOST_PAIRS = 5000, 500_000
FORM = PAIRS_OF_REFERENCE


def read_reference(source: Source, load: Load) -> Listed:
    assert source.judgements
    file = SideFile.of(FORM.flag, source.judgements, ["id", "similarity", *FORM.roles])
    keys = source.keys(as_one(source.read()))
    if not file.said.keys().isdisjoint(FORM.roles):
        return _from_pairs(source, load, keys)
    if not (matrix := _matrix(file, file.options(source.options))):
        table = _table(source, file, keys)
        if not (matrix := _matrix_in(table, keys)) and _holds_pairs(table, keys):
            return _from_pairs(source, load, keys)
    if matrix:
        data, distances, derivation = _from_matrix(source, load, file, keys, matrix)
    elif "similarity" in file.said:
        raise InputError(f"{file} is a table of variables, and no matrix. Leave out similarity=.")
    else:
        data, distances, derivation = _from_variables(source, load, without_totals(table), keys)
    pairs = np.ascontiguousarray(np.argwhere(np.triu(~np.isnan(distances), 1)))
    if gaps := len(distances) * (len(distances) - 1) // 2 - len(pairs):
        data = data.dropping(lost := f"{count(gaps, 'pair')} with no true distance").noted(f"Left out {lost}.")
    return _some_of(Listed(data, pairs, -distances[*pairs.T], derivation=derivation))


def _some_of(listed: Listed) -> Listed:
    if len(listed.rows) and not np.ptp(listed.values):
        raise InputError("All the reference's distances are the same. Give one in which records differ.")
    if len(listed.rows) <= MOST_PAIRS:
        return listed
    drawn = np.random.default_rng(0).choice(len(listed.rows), MOST_PAIRS, replace=False)
    data = listed.data.noted(f"{MOST_PAIRS:,} of the pairs are drawn at random.")
    derivation = structs.replace(listed.derivation, drawn_from=len(listed.rows))
    return Listed(data, listed.rows[drawn], listed.values[drawn], derivation=derivation)


def _from_pairs(source: Source, load: Load, keys: Keys) -> Listed:
    """As in a matrix, a pair counts once, and a record with itself is none."""
    found = JudgementFile.open(source, FORM, [keys.found], ["similarity"])
    listed = rated_pairs(source, load, found)
    rows, own = np.sort(listed.rows), listed.rows[:, 0] == listed.rows[:, 1]
    if own.any() and not own.all() and listed.values[own].mean() < np.median(listed.values[~own]):
        raise _not_distances(found.table.file)
    means = pd.Series(listed.values[~own]).groupby(list(rows[~own].T)).mean()
    pairs = np.column_stack([means.index.get_level_values(level) for level in (0, 1)])
    return _some_of(Listed(listed.data, pairs, means.to_numpy(), derivation=listed.derivation))


def _not_distances(file: SideFile) -> InputError:
    cure = f"Write {file.saying({'similarity': ['true']}).words}."
    said = f"{file} holds similarities, and not distances, since a record has its largest value with itself."
    return InputError(f"{said} {'Subtract them from the largest.' if file.in_memory else cure}")


def _matrix(file: SideFile, options: ReadOptions) -> StoredMatrix | None:
    """A square table is a matrix if it is about symmetric, or has the same ids on both its edges."""
    is_surely_one = not file.in_memory and unpacked(file.path).suffix.lower() in (".dist", *PHYLIP)
    try:
        if isinstance(file.location, InMemory):
            matrix = as_stored_matrix("reference", file.location.rows, has_gaps=True)
            matrix = replace(matrix, values=without_codes(matrix.values, options.missing))
        elif lists_pairs(file.path, options):
            return None
        else:
            matrix = read_matrix(file.path, options, has_gaps=True)
    except InputError:
        if is_surely_one or (not file.in_memory and unpacked(file.path).suffix.lower() == ".npy"):
            raise
        return None
    return matrix if is_surely_one or matrix.has_ids_twice or _is_like_a_matrix(matrix.values) else None


def _is_like_a_matrix(values: np.ndarray) -> bool:
    both = ~np.isnan(values) & ~np.isnan(values.T)
    is_triangle = not (np.nan_to_num(np.triu(values, 1)).any() and np.nan_to_num(np.tril(values, -1)).any())
    return bool(is_triangle or np.allclose(values[both], values.T[both]) or np.ptp(values.diagonal()) == 0)


def _matrix_in(table: Table, keys: Keys) -> StoredMatrix | None:
    """A table is a matrix too if most of its columns are called by its rows' ids, or if it is a square like one."""
    names = np.array(table.names, object)
    header, head = IdIndex(names), table.cells.head(10)
    edges = (name for name in table.names if table.has_header and (header.find(spelled(head[name])) >= 0).any())
    for edge in edges:
        ids = np.asarray(table.text(edge), object)
        if 2 * (is_row := IdIndex(ids).find(names) >= 0).sum() > max(len(names), 4):
            every = [*ids, *(name for name in names[~is_row] if name != edge and keys.has(name))]
            values, places = np.full((len(every), len(every)), np.nan), IdIndex(every).find(names)
            for column in np.flatnonzero(places >= 0):
                values[: len(ids), places[column]] = table.numbers(names[column])
            has_diagonal = not np.isnan(values.diagonal()).all()
            return StoredMatrix("reference", values, tuple(every), has_diagonal=has_diagonal, has_gaps=True)
    if len(names) != len(table) or not all(table.holds_numbers(name) or not len(table.sample(name)) for name in names):
        return None
    values = np.column_stack(list(map(table.numbers, names)))
    ids_of_columns = tuple(names) if table.has_header else None
    return StoredMatrix("reference", values, ids_of_columns, has_gaps=True) if _is_like_a_matrix(values) else None


def _from_matrix(
    source: Source, load: Load, file: SideFile, keys: Keys, matrix: StoredMatrix
) -> tuple[Data, np.ndarray, Derivation]:
    notes, values = [f"The true distances are the matrix in {file}."], matrix.values.astype(float)
    require_no_gap_code(file, values, "the matrix", are_distances=not file.switch("similarity"))
    for half in values, values.T:
        if not np.nan_to_num(np.triu(half, 1)).any():  # Zeros fill the triangle that was not given.
            half[np.triu_indices(len(half), 1)] = np.nan
    values = np.where(np.isnan(values), values.T, values)
    if symmetrised := not np.allclose(values, values.T, equal_nan=True):
        notes.append("It is not symmetric, so each pair gets the mean of its two values.")
    values = (values + values.T) / 2
    if file.switch("similarity") is None and matrix.has_diagonal and _holds_similarities(values):
        raise _not_distances(file)
    if is_turned := file.switch("similarity"):
        values = np.nanmax(values) - values
        notes.append("Its similarities are subtracted from the largest.")
    if (said := file.word("id")) and said not in ROW_NUMBERS:  # A matrix has no column of ids, so it is the dataset's.
        keys, file = replace(keys, given=said), replace(file, said={})
    has_ids = matrix.ids is not None and said not in ROW_NUMBERS
    ids = pd.DataFrame(
        {"column 1" if matrix.numbered else "id": matrix.ids} if has_ids else {}, pd.RangeIndex(len(matrix))
    )
    if has_ids and matrix.numbered:  # R's V1 and X1 are row 1.
        ids.iloc[:, 0] = [each.lstrip("VX") for each in ids.iloc[:, 0]]
    table = Table(file=file, cells=ids, has_header=True, options=ReadOptions())
    join = join_by_record(table, keys)
    data, rows = _covered(source, load, keys, join.ours, table, join.rows)
    derivation = Derivation("similarities" if is_turned else "matrix", symmetrised=symmetrised)
    return data.noted(" ".join([*notes, join.said(table)])), values[np.ix_(rows, rows)], derivation


def _holds_similarities(values: np.ndarray) -> bool:
    others = values[~np.eye(len(values), dtype=bool)]
    return bool(values.diagonal().any() and np.nanmean(values.diagonal()) > np.nanmedian(others))


def _table(source: Source, file: SideFile, keys: Keys) -> Table:
    def header_row(rows: Rows) -> int | None:
        top = first_names(rows)
        cells = [cell.strip() for cell in rows[top]]
        heads_matrix = not cells[0] or 2 * sum(map(keys.has, cells)) > max(len(cells), 4)
        has_header = heads_matrix or not is_record(rows, top, set())
        return top if (has_header if file.has_header is None else file.has_header) else None

    return read_table(file, source.options, header_row, unmatched(source.options.drop, list(keys.table.columns)))


def _holds_pairs(table: Table, keys: Keys) -> bool:
    """Whole numbers may be ids or variables. As ids of pairs, they recur, or their names mark them as two sides."""
    if len(table) == len(keys.found.records) or len(ids := Fit(table, [keys]).columns) < 2:
        return False
    are_sides = any(marked(ids, marks) for marks in MARKS) or sum(not table.holds_numbers(name) for name in ids) > 1
    return are_sides or all(table.variety(name) < 0.8 * len(table) for name in ids)


def _from_variables(source: Source, load: Load, table: Table, keys: Keys) -> tuple[Data, np.ndarray, Derivation]:
    table.require_even_rows()
    file = table.file
    join = join_by_record(table, keys)
    counters = [name for name in table.names if _is_a_counter(table, name)]
    cells = table.cells[[name for name in table.names if name not in (join.theirs.column, *counters)]]
    if cells.empty:
        raise InputError(f"{file} has ids and no variables. Add some, or give a matrix of distances.")
    if join.found > MOST_RECORDS:
        raise InputError(
            f"{file} has variables of {join.found:,} records, and the most is {MOST_RECORDS:,}. Give fewer."
        )
    numeric, categorical = (
        tuple(it for it in unmatched(each, list(keys.table.columns)) if matches(table.names, it))
        for each in (source.options.numeric, source.options.categorical)
    )
    table = replace(table, claimed=(*table.claimed, *numeric, *categorical))
    options = replace(table.options, header_row=None, numeric=numeric, categorical=categorical)
    try:
        read = assemble([Contents(cells, separator=table.separator)], options)
    except InputError as error:
        raise InputError(f"In {file}: {error}") from error
    variables, said = pd.DataFrame(read.records), [*table.notes, *(f"In {file}: {note}" for note in read.notes)]
    is_whole = variables.notna().all(axis=1).to_numpy()
    gaps = ~is_whole[np.unique(join.rows[join.rows >= 0])]
    if 2 * gaps.sum() > len(gaps):
        columns = listing(variables.columns[variables.isna().any()])
        raise InputError(f"Most rows of {file} have an empty cell, in {columns}. Fill them in, or use --drop.")
    is_used = is_whole & np.isin(np.arange(len(table)), join.rows)
    rows = np.r_[np.where(is_used, np.cumsum(is_used) - 1, -1), -1][join.rows]
    data, rows = _covered(source, load, keys, join.ours, table, rows)
    variables = variables[is_used]
    numbers = variables.select_dtypes("number")
    for name in numbers.columns:
        require_no_gap_code(file, numbers[name].to_numpy(), name)
    parts = [(numbers - numbers.mean()) / numbers.std().replace(0, 1)]
    parts += [pd.get_dummies(variables[name], dtype=float) for name in variables.columns.difference(numbers.columns)]
    notes = [f"The true distance is Euclidean on the standardised variables of {file}: {listing(variables.columns)}."]
    notes += ["Categories are one-hot encoded."] * bool(parts[1:])
    notes += [join.said(table), *([f"Left out {count(int(gaps.sum()), 'row')} with an empty cell."] * bool(gaps.any()))]
    categories = [str(name) for name in variables if name not in numbers]
    derivation = Derivation("variables", list(map(str, numbers)), categories, "" if file.in_memory else file.path.name)
    return data.noted(*said, " ".join(notes)), squareform(pdist(np.hstack(parts)[rows])), derivation


def _is_a_counter(table: Table, name: str) -> bool:
    """An index of pandas' or R's that has lost its place, as when a file is read and saved again."""
    if not re.fullmatch(r"column \d+|Unnamed: [\d.]+|X(\.\d)?|\.\.\.\d+", name) or table.variety(name) < len(table):
        return False
    return is_index(table.text(name))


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
