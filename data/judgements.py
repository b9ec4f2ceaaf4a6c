"""Files of judgements on records: ratings, triplets, a reference, grades of relevance, and matches."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from simlab.data.collection import Collection
from simlab.data.contents import Contents
from simlab.data.data import Data
from simlab.data.kinds.kind import kind_named
from simlab.data.options import InMemory, ReadOptions
from simlab.data.read.matrix import holds_matrix, read_matrix
from simlab.data.side_file import read_cells
from simlab.data.source import Source
from simlab.data.stored_matrix import StoredMatrix, as_stored_matrix
from simlab.data.tidy import checks, columns
from simlab.data.tidy.assemble import assemble
from simlab.lib import InputError, count, listing

MOST_REFERENCED = 5000
SUMMARY = re.compile(r"(?i)mean|av(g|erage)|score|gold|sim$|simil|simlex|related|rating|label|dist(ance)?$")
UNLIKENESS = re.compile(r"(?i)dist(ance|$|[\W\d_])|dissim")
NO_RECORD = re.compile(r"(?i)|(pair.?)?id|index|(rater|annotator|worker|participant|judge)(.?id)?")
GRADE = re.compile(r"(?i)score|grade|rel(evance|evant)?|label")
QUERY = re.compile(r"(?i)(query|topic|left|ltable)(.?id)?|qid")
ANCHOR = re.compile(r"(?i)anchor|ref.*|head|query")
FARTHER = re.compile(r"(?i)neg.*|far.*|los.*|other")
ROLES = re.compile(r"(?i)anchor|ref.*|head|query|pos.*|neg.*|clos.*|near.*|far.*|win.*|los.*|chosen|other|[abc]")


@dataclass(frozen=True, eq=False)
class Listed:
    """Judgements on some of a dataset's records, with notes on how they were read."""

    data: Data
    rows: np.ndarray
    """For each judgement, the rows of its two or three records."""
    values: np.ndarray
    """They grow with likeness."""
    raters: np.ndarray | None = None


def read_ratings(source: Source, data: Data | None) -> Listed:
    """Without `data`, the file holds the records themselves. A pair that is listed again is another judgement."""
    file = str(source.judgements)
    cells = _cells(source, 3)
    places = range(cells.shape[1])
    numbers = [i for i in places if _numbers(cells[i].iloc[1:]) is not None]
    if data is None:
        fitting = [i for i in places if i not in numbers and not checks.ID_NAME.search(cells[i].iloc[0][:20])]
    else:
        known = set(_ids(data)) | set(map(str, range(len(data) + 1)))
        fitting = [i for i in places if cells[i].isin(known).mean() >= 0.5] if len(places) > 3 else [0, 1, 2]
        fitting = [i for i in fitting if len(places) == 3 or not NO_RECORD.fullmatch(cells[i].iloc[0])]
        fitting = sorted(fitting, key=lambda i: cells[i].isin(known).mean() < 0.5)[: 2 if len(places) == 3 else None]
    sides = sorted(sorted(fitting, key=lambda i: -cells[i].nunique())[:2])  # Records vary more than genres or raters.
    if len(sides) < 2 or not (rated := [i for i in numbers if i not in sides]):
        cure = " If the records are ids, name their file in --dataset." if data is None else ""
        raise InputError(f"{file} needs two columns of records and one of numbers.{cure}")
    has_header = any(re.search(r"[^\W\d_eE]|^[eE]$", cells[i].iloc[0]) for i in rated)
    has_header = has_header and cells[rated[-1]].iloc[0].casefold() not in columns.MISSING
    names = {i: cells[i].iloc[0] if has_header else str(i + 1) for i in places}
    body = cells.iloc[int(has_header) :]
    rated = [i for i in rated if not (NO_RECORD.fullmatch(names[i]) or checks.ID_NAME.search(names[i]))] or rated
    values, raters, said = _rating(file, {names[i]: np.asarray(_numbers(body[i]), float) for i in rated})
    notes = [f"The records are in the columns {names[sides[0]]} and {names[sides[1]]} of {file}. {said}"]
    blank = np.isnan(values) | (body[sides] == "").any(axis=1).to_numpy()
    data, rows, kept = _resolved(source, data, body[sides], blank, notes)
    pairs = pd.DataFrame(np.sort(rows)).groupby([0, 1], sort=False).ngroup().to_numpy()
    if again := len(pairs) - pairs.max() - 1:
        differing = int((pd.Series(values[kept]).groupby(pairs).nunique() > 1).sum())
        notes.append(f"{count(again, 'row')} repeated a pair, and each counts. {differing:,} such pairs differ.")
    if not np.ptp(values[kept]):
        raise InputError(f"All the ratings in {file} are the same. Give pairs that are alike and pairs that are not.")
    return Listed(data.noted(*notes), rows, values[kept], None if raters is None else raters[kept])


def _rating(file: str, found: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray | None, str]:
    """From the columns of numbers: the rating, any raters' own, and a sentence that says so."""
    named = [name for name in found if SUMMARY.search(name)]
    named = [name for name in named if re.search(r"(?i)mean|av(g|erage)", name)] or named
    chosen = next(iter(found)) if len(found) == 1 else named[0] if len(named) == 1 else None
    others = pd.DataFrame({name: values for name, values in found.items() if name != chosen})
    raters = others.to_numpy() if others.shape[1] > 1 and (others.corr() > 0.2).all(axis=None) else None
    if chosen is None and raters is None:
        raise InputError(f"{file} has numbers in the columns {listing(found)}. Call the one to use 'rating'.")
    sign, way = (-1, "falls") if all(map(UNLIKENESS.search, [chosen] if chosen else found)) else (1, "grows")
    if chosen is None:
        said = f"The rating is the mean of the columns {listing(found)}, and {way} with likeness."
        return sign * others.mean(axis=1).to_numpy(), raters, said
    return sign * found[chosen], raters, f"The rating is the column {chosen}, and {way} with likeness."


def read_triplets(source: Source, data: Data | None) -> Listed:
    """A triplet that is listed again, either way round, is another person's vote."""
    file = str(source.judgements)
    if ".json" in Path(file).suffixes:
        raise InputError(
            f"{file} is JSON. Save its list of triplets as CSV, as with "
            "pandas.DataFrame(json.load(open(FILE))[KEY]).to_csv(NEW, header=False, index=False)."
        )
    cells = _cells(source, 3)
    cells = cells.iloc[:, 1:] if cells.shape[1] == 4 and re.fullmatch(r"(?i)(id)?", cells.iloc[0].iloc[0]) else cells
    if cells.shape[1] > 3:
        raise InputError(f"{file} has {cells.shape[1]} columns. Keep three: the anchor, the closer and the farther.")
    top = cells.iloc[0]
    has_header = all(map(ROLES.fullmatch, top)) if data is None else _is_header(top, set(_ids(data)))
    body = cells.iloc[int(has_header) :]
    order = [0, 1, 2]
    if has_header:
        order.sort(key=lambda i: _place_in_triplet(top.iloc[i]))
    body, names = body.iloc[:, order], [top.iloc[i] if has_header else str(i + 1) for i in order]
    notes = [f"The columns {listing(names)} of {file} are the anchor, the record closer to it, and the farther one."]
    data, rows, _ = _resolved(source, data, body, (body == "").any(axis=1).to_numpy(), notes)
    distinct = len(pd.DataFrame(rows).drop_duplicates())
    questions = len(pd.DataFrame(np.c_[rows[:, 0], np.sort(rows[:, 1:])]).drop_duplicates())
    if questions < len(rows):
        again, opposed = len(rows) - distinct, distinct - questions
        notes.append(f"{count(again, 'row')} repeated a triplet, and {opposed:,} are also there the other way round.")
    return Listed(data.noted(*notes), rows, np.ones(len(rows)))


def _place_in_triplet(name: str) -> int:
    if ANCHOR.fullmatch(name):
        return 0
    return 2 if FARTHER.fullmatch(name) else 1


def read_reference(source: Source, data: Data) -> tuple[Data, np.ndarray]:
    """The records that the reference has, and the true distances among them."""
    file, options = str(source.judgements), ReadOptions(labelled=False, encoding=source.options.encoding)
    given = pd.DataFrame(cast(np.ndarray, it.rows)) if isinstance(it := source.judgements, InMemory) else None
    if given is not None and checks.is_symmetric(given.select_dtypes("number").to_numpy()):
        matrix, said = as_stored_matrix("reference", given), "The true distances are the matrix that was given."
    elif given is None and (file.endswith((".npy", ".dist", ".phy")) or holds_matrix(Path(file))):
        matrix, said = read_matrix(Path(file), options.encoding), f"The true distances are the matrix in {file}."
    else:
        sets = Source(file, options).read() if given is None else [Contents.in_memory(given)]
        matrix, said = _from_variables(assemble(sets, replace(options, ids=frozenset(_ids(data)))), file)
    rows = matrix.rows_of(data)
    notes = [said, "Its rows are joined by id." if matrix.joins_by_id(data) else "Its rows are taken in their order."]
    if (rows < 0).any():
        lost = f"{count(int((rows < 0).sum()), 'record')} that the reference lacks"
        data, notes = data.subset(np.flatnonzero(rows >= 0)).dropping(lost), [*notes, f"Left out {lost}."]
    rows = rows[rows >= 0]
    return data.noted(" ".join(notes)), matrix.values[np.ix_(rows, rows)]


def _from_variables(variables: Data, file: str) -> tuple[StoredMatrix, str]:
    if not isinstance(table := variables.records, pd.DataFrame) or len(table) > MOST_REFERENCED:
        raise InputError(f"{file} must be a matrix, or a table of up to {MOST_REFERENCED:,} rows of variables.")
    if table.isna().any(axis=None):
        raise InputError(f"{file} has empty cells in {listing(table.columns[table.isna().any()])}. Fill them in.")
    numbers = table.select_dtypes("number")
    parts = [(numbers - numbers.mean()) / numbers.std().replace(0, 1)]
    parts += [pd.get_dummies(table[name], dtype=float) for name in table.columns.difference(numbers.columns)]
    said = f"The true distance is Euclidean on the standardised variables of {file}: {listing(table.columns)}."
    said += " Categories are one-hot encoded." if parts[1:] else ""
    ids = None if variables.names is None else tuple(map(str, variables.names))
    return StoredMatrix("reference", squareform(pdist(np.hstack(parts))), ids), said


def read_links(source: Source, collection: Collection, graded: bool) -> Listed:
    """Rows of a query, a record of the collection and, if `graded`, a grade."""
    file = str(source.judgements)
    cells, data = _link_columns(_cells(source, 2), graded), collection.data
    if cells.shape[1] > 3:
        raise InputError(f"{file} has {cells.shape[1]} columns. Keep two of ids and, if it has one, that of grades.")
    ids = [pd.Index(np.asarray(data.names)[rows]) for rows in (collection.queries, collection.searched)]
    body = cells.iloc[int(_is_header(cells.iloc[0].iloc[:2], {*ids[0], *ids[1]})) :]
    rows = np.column_stack([ids[i].get_indexer(pd.Index(body.iloc[:, i])) for i in (0, 1)])
    swapped = np.column_stack([ids[i].get_indexer(pd.Index(body.iloc[:, 1 - i])) for i in (0, 1)])
    rows = max(rows, swapped, key=lambda each: (each >= 0).all(axis=1).sum())
    grades = _numbers(body.iloc[:, 2]) if body.shape[1] > 2 else np.ones(len(body))
    if grades is None or np.isnan(grades).any():
        cure = "Give 0 for no and 1 or more for yes" + ("." if graded else ", or keep only the two columns of ids.")
        raise InputError(f"{file} needs a number in each row of its last column. {cure}")
    notes = _unknown(file, body.iloc[:, :2].to_numpy()[rows < 0], known := np.asarray(rows.min(axis=1) >= 0))
    ordered = np.sort(rows) if collection.within and not graded else rows
    distinct = pd.Series(grades[known]).groupby(list(ordered[known].T)).max()
    if again := int(known.sum()) - len(distinct):
        notes.append(f"{count(again, 'row')} of {file} repeated a pair, which takes its highest grade.")
    return Listed(data.noted(*notes), np.array(distinct.index.tolist()), distinct.to_numpy())


def _link_columns(cells: pd.DataFrame, graded: bool) -> pd.DataFrame:
    """The query, the record and any grade, in that order, as far as a header tells them apart."""
    names = cells.iloc[0]
    if cells.shape[1] > 2 and _starts_with_pair_ids(cells):
        cells = cells.drop(columns=0)
    grades = [place for place in cells.columns[:-1] if GRADE.fullmatch(names[place])]
    if cells.shape[1] > 2 and grades:
        cells = cells[[*cells.columns.drop(grades)[:2], grades[0]]]
    elif graded and cells.shape[1] == 4 and 0 in cells:  # TREC's second column says nothing.
        cells = cells.drop(columns=1)
    first, second, *rest = cells.columns
    return cells[[second, first, *rest]] if QUERY.fullmatch(names[second]) else cells


def _cells(source: Source, fewest: int) -> pd.DataFrame:
    assert source.judgements
    cells = read_cells(file := source.judgements, source.options)
    if cells.shape[1] < fewest or len(cells) < 2:
        raise InputError(
            f"{file} has {count(len(cells), 'row')} of {count(cells.shape[1], 'column')}. "
            f"It needs {fewest} columns, and at least 2 rows."
        )
    return cells


def _numbers(cells: pd.Series) -> np.ndarray | None:
    text = columns.as_text(cells)
    if not any(re.fullmatch(r"(?i)[-−+\d.,e ]+|true|false", it) for it in columns.present(text)[:3]):
        return None
    found = columns.to_numbers(text, columns.decimal_mark([text], None))
    return None if found is None else found.to_numpy(float)


def _starts_with_pair_ids(cells: pd.DataFrame) -> bool:
    """A column called id may also hold the first record of each pair, where just a grade follows the second."""
    first, last = cells.iloc[0].iloc[[0, -1]]
    return bool(re.fullmatch(r"(?i)|_?id|index", first)) and (cells.shape[1] > 3 or not SUMMARY.search(last))


def _is_header(row: pd.Series, ids: set[str]) -> bool:
    return not any(cell in ids or cell.isdecimal() for cell in row)


def _ids(data: Data) -> list[str]:
    return [] if data.names is None else [str(name) for name in data.names]


def _resolved(
    source: Source, data: Data | None, cells: pd.DataFrame, blank: np.ndarray, notes: list[str]
) -> tuple[Data, np.ndarray, np.ndarray]:
    """The records, each judgement's rows among them, and which of the judgements are kept."""
    file = str(source.judgements)
    notes += [f"Dropped {count(int(blank.sum()), 'row')} with an empty cell."] if blank.any() else []
    texts, kept = cells.to_numpy()[~blank], np.flatnonzero(~blank)
    if data is None:
        rows, distinct = pd.factorize(texts.ravel())
        if all(map(str.isdecimal, distinct)):
            raise InputError(f"The records in {file} are numbers. If they are ids, name their file in --dataset.")
        data = Data.of(np.array(distinct.tolist(), object))
        data = replace(data, name=source.name, records=_of_kind(data, source.options))
    else:
        rows = _rows_of(data, texts.ravel(), file, notes)
    rows = rows.reshape(texts.shape)
    notes += _unknown(file, texts[rows < 0], known := (rows >= 0).all(axis=1))
    if len(known) > known.sum() or blank.any():
        lost = f"{count(len(blank) - int(known.sum()), 'judgement')} with an empty cell or an unknown id"
        data = data.dropping(lost)
    return data, rows[known], kept[known]


def _of_kind(data: Data, options: ReadOptions) -> np.ndarray:
    return np.asarray(kind_named(options.kind).adopted(data.records) if options.kind else data.records)


def _rows_of(data: Data, ids: np.ndarray, file: str, notes: list[str]) -> np.ndarray:
    """By the records' ids, or their files' names without the ending, or else by the numbers of their rows."""
    wanted = pd.Index(ids)
    for names in _ids(data), [name.rpartition(".")[0] for name in _ids(data)]:
        if len(set(names)) == len(data) and (rows := pd.Index(names).get_indexer(wanted)).max(initial=-1) >= 0:
            return np.asarray(rows)
    if not all(map(str.isdecimal, wanted.unique())):
        raise InputError(f"{data.name} has none of the ids in {file}, such as {ids[0]!r}. Give it a column called id.")
    numbers = ids.astype(np.int64)
    if numbers.min() > 0 and numbers.max() < sum(data.given):
        raise InputError(
            f"The numbers in {file} could count the rows of {data.name} from 0 or from 1. Give it a column called id."
        )
    first = min(1, int(numbers.min()))
    notes.append(f"Its numbers count the records from {first}, in their order.")
    places = data.ids + np.where(np.arange(len(data)) >= (data.test_start or len(data)), data.given[0], 0)
    return np.asarray(pd.Index(places).get_indexer(pd.Index(numbers - first)))


def _unknown(file: str, ids: np.ndarray, known: np.ndarray) -> list[str]:
    named = listing(map(repr, pd.unique(ids)), 3)
    if not len(known):
        raise InputError(f"Every row of {file} has an empty cell. Fill them in.")
    if known.mean() <= 0.5:
        raise InputError(f"Most rows of {file} have an id that no record has, such as {named}. Spell them alike.")
    return [f"Dropped {count(int((~known).sum()), 'row')} of {file} with unknown ids: {named}."] if len(ids) else []
