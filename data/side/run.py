"""A search engine's results, in TREC's run format: query, Q0, document, rank, score and the run's name."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from simlab.data.options import ReadOptions
from simlab.data.read.files import UNPACKERS, unpacked, version_of
from simlab.data.read.grid import Rows
from simlab.data.side.file import SideFile
from simlab.data.side.reader import read_table
from simlab.data.side.table import some
from simlab.data.side.words import is_amount
from simlab.data.tidy.ids import IdIndex
from simlab.lib import InputError, count

SUFFIXES = ".trec", ".run", ".res"
FIRST_LINE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*[^\s,]+[ \t,]+(Q0[ \t,]|0(\s+\S+){3}[ \t]+[a-z])")
MOST_RESULTS = 10_000_000
"""A thousand for each of MS MARCO's queries are 7 million."""


@dataclass(frozen=True, eq=False)
class StoredRun:
    """Each query's results stand together, from the best down. It is never changed, so that copies can share it."""

    name: str
    queries: pd.Series
    documents: pd.Series

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    @cached_property
    def digest(self) -> str:
        hashes = pd.util.hash_pandas_object(pd.DataFrame({0: self.queries, 1: self.documents}), index=False)
        return hashlib.sha256(hashes.to_numpy().tobytes()).hexdigest()


class JoinedRun:
    """A run on the `judged` rows of some queries. A result that is no known document has the number after theirs."""

    def __init__(self, run: StoredRun, queries: np.ndarray, judged: np.ndarray, documents: np.ndarray) -> None:
        self.run, self.judged, self.nothing = run, len(judged), len(documents)
        places = np.full(len(queries) + 1, -1)
        places[judged] = np.arange(len(judged))
        places = places[IdIndex(queries).find(np.asarray(run.queries))]
        self.ids = np.asarray(run.documents)[places >= 0]
        self.queries, found = places[places >= 0], IdIndex(documents).find(self.ids)
        self.documents = np.where(found < 0, self.nothing, found)

    def cautions(self) -> tuple[str, ...]:
        """Or an InputError, if the run is hardly one of these queries and documents."""
        name, answered, strange = self.run.name, len(np.unique(self.queries)), self.documents == self.nothing
        if 2 * answered <= self.judged:
            raise InputError(
                f"The run {name} has results for {answered:,} of the {self.judged:,} judged queries. Its queries are "
                f"{some(self.run.queries.cat.categories)}. Spell the ids alike, or give just its queries to --dataset."
            )
        if strange.mean() > 0.5:
            examples = some(self.ids[strange][:3])
            raise InputError(
                f"Most documents of {name} are not in the collection, such as {examples}. Spell them alike."
            )
        if (twice := pd.DataFrame({0: self.queries, 1: self.documents}).duplicated() & ~strange).any():
            raise InputError(f"In {name}, a query has the document {self.ids[twice][0]!r} in two spellings. Keep one.")
        said = [f"{name} was searched elsewhere. If these judgements helped to tune it, its score is too good."]
        if answered < self.judged:
            said.append(f"{name} has no results for {self.judged - answered:,} of the judged queries, which score 0.")
        if strange.any():
            said.append(f"{name} has {count(int(strange.sum()), 'result')} that the collection lacks.")
        return tuple(said)

    def ranked(self, depth: int) -> np.ndarray:
        """A row of documents for each judged query. A short one ends in −1."""
        ranks = pd.Series(self.queries).groupby(self.queries).cumcount().to_numpy()
        kept = ranks < depth
        ranked = np.full((self.judged, ranks[kept].max() + 1), -1)
        ranked[self.queries[kept], ranks[kept]] = self.documents[kept]
        return ranked


def holds_run(path: Path) -> bool:
    if unpacked(path).suffix.lower() in SUFFIXES:
        return True
    unpacker = UNPACKERS.get(path.suffix.lower())
    try:
        with unpacker(path) if unpacker else path.open("rb") as file:
            return bool(FIRST_LINE.match(file.read(1000)))
    except Exception:  # The reader that then opens it says what is wrong.
        return False


def read_run(path: Path) -> StoredRun:
    """It is read just once, for as long as the file stays as it is."""
    return _read(path, version_of(path))


def _header_row(rows: Rows) -> int | None:
    return 0 if rows and not any(map(is_amount, rows[0])) and len(rows[0]) == 6 else None


@lru_cache(8)
def _read(path: Path, version: object) -> StoredRun:
    """As in trec_eval, the scores give the order, and the later id wins a tie. The ranks are only a check."""
    table = read_table(SideFile("--measure", str(path)), ReadOptions(), _header_row, most_rows=MOST_RESULTS)
    table.require_even_rows()
    table = replace(table, cells=table.cells.set_axis([str(i + 1) for i in range(table.cells.shape[1])], axis=1))
    if len(table.names) != 6 or not (table.holds_numbers("4") and table.holds_numbers("5")):
        raise InputError(
            f"Each row of the run {path} needs a query, Q0, a document, its rank, its score and a name. "
            f"It starts:\n{table.start}"
        )
    queries, documents, ranks, scores = table.text("1"), table.text("3"), table.numbers("4"), table.numbers("5")
    if np.isnan(scores).any():
        raise InputError(f"{path}, row {table.cells.index[np.isnan(scores).argmax()]}: it has no score. Give it one.")
    if (twice := pd.DataFrame({0: queries.cat.codes, 1: documents.cat.codes}).duplicated()).any():
        raise InputError(f"{path}, row {twice.idxmax()}: the query has this document already. Keep one of the two.")
    by_id = np.argsort(np.argsort(np.asarray(documents.cat.categories, object)))[documents.cat.codes]
    order = np.lexsort((-by_id, -scores, queries.cat.codes))
    steps = np.diff(ranks[order])[(np.diff(queries.cat.codes.to_numpy()[order]) == 0) & (np.diff(scores[order]) < 0)]
    if (steps < 0).sum() > 0.9 * len(steps) > 0:
        raise InputError(f"In {path}, the best ranks have the lowest scores. If those are distances, negate them.")
    return StoredRun(unpacked(path).stem, *(each.iloc[order].reset_index(drop=True) for each in (queries, documents)))
