"""The columns that `auto` compares in matching, and the similarities of two cells."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from rapidfuzz import distance, process
from sklearn.feature_extraction.text import TfidfVectorizer

from simlab.data.collection import Collection
from simlab.data.kinds.text import CJK
from simlab.similarities.catalogue.grams import TfidfChars, TfidfWords, counted, finds_terms
from simlab.similarities.catalogue.terms import usual_width
from simlab.similarities.engine.ngrams import CharCounts
from simlab.similarities.engine.resources import slices
from simlab.similarities.engine.weighted import Weighted

WHOLE = "(all)"
MOST_FIELDS = 12
DISTINCT = 0.3
"""A column in which a smaller share of the cells differ holds categories."""


def columns_of(collection: Collection) -> dict[str, np.ndarray]:
    """The whole text, and then each field."""
    fields = pd.DataFrame() if collection.fields is None else collection.fields.iloc[:, :MOST_FIELDS]
    each = {str(name): cells.to_numpy() for name, cells in fields.items() if fields.shape[1] > 1}
    return {WHOLE: np.asarray(collection.data.records)} | each


def text_columns(collection: Collection) -> list[np.ndarray]:
    """The fields whose nearest cells say something: those of letters, with few repeats."""
    return [cells for name, cells in columns_of(collection).items() if name != WHOLE and _is_text(cells[cells != ""])]


def _is_text(cells: np.ndarray) -> bool:
    worded = [len(cell) > 1 and any(map(str.isalpha, cell)) for cell in cells[:: 1 + len(cells) // 1000]]
    return 2 * sum(worded) > len(worded) and len(set(cells)) >= DISTINCT * len(cells)


def similarity(kind: str, cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One of KINDS, for some pairs of a column's cells. It is 0 where either is empty."""
    present = (filled := cells != "")[first] & filled[second]
    if kind == "present":
        return np.asarray(present)
    values = SIMILARITIES[kind](np.array(list(map(usual_width, cells)), object), first, second)
    return np.asarray(values.astype(np.float32) * present)


def _cosines(
    vectorizer: TfidfVectorizer | CharCounts, cells: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    if not finds_terms(vectorizer, cells):
        return np.zeros(len(first))
    return Weighted.unit(counted(vectorizer, cells), vectorizer.idf_).paired(first, second)


def _for_codes(text: str) -> str:
    """A code, such as a model's number, may have hyphens, and no space parts it from Chinese, Japanese or Korean."""
    return CJK.sub(" ", text).lower().replace("-", "")


def _shortened(cells: np.ndarray) -> np.ndarray:
    return np.array([cell[:200].lower() for cell in cells], object)


def _edits(cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    short, out = _shortened(cells), np.empty(len(first), np.float32)
    scorer: Callable[..., float] = distance.Indel.normalized_similarity
    for part in slices(len(first), 100_000):
        out[part] = process.cpdist(short[first[part]], short[second[part]], scorer=scorer)
    return out


def _equal(cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    numbers: dict[str, int] = {}
    codes = np.array([numbers.setdefault(cell, len(numbers)) for cell in _shortened(cells)], np.int32)
    return np.asarray(codes[first] == codes[second])


def _ratios(cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    numbers = pd.to_numeric(pd.Series(cells), errors="coerce").abs().to_numpy(float)
    ours, theirs = numbers[first], numbers[second]
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(np.minimum(ours, theirs) / np.maximum(ours, theirs), copy=False))


SIMILARITIES: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "words": lambda *pairs: _cosines(TfidfWords()._vectorizer(), *pairs),
    "characters": lambda *pairs: _cosines(TfidfChars()._vectorizer(), *pairs),
    "codes": lambda *pairs: _cosines(TfidfVectorizer(token_pattern=r"\w*\d\w*", preprocessor=_for_codes), *pairs),
    "edits": _edits,
    "equal": _equal,
    "ratio": _ratios,
}
KINDS = "present", *SIMILARITIES
