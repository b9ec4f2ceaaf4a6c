"""The usual measure of text search."""

import re
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from simlab.data.kinds.kind import Records
from simlab.data.kinds.sparse import Entries, entries_of
from simlab.lib import InputError, Skip
from simlab.similarities.catalogue.grams import folded, word_pattern
from simlab.similarities.catalogue.strings import OnText
from simlab.similarities.engine import sparse


class BM25(OnText):
    """1 / (1 + the BM25 score of b for the query a), on stemmed words

    It has Lucene's idf. Words are stemmed by Snowball for `language`, or not with "none". English loses its stop words.
    """

    citation = "robertson2009"
    in_all = False
    param_grid: ClassVar = {"k1": (1.5, 0.9, 2.0), "b": (0.75, 0.4)}
    _only_searches = True

    def __init__(self, k1: float = 1.5, b: float = 0.75, language: str = "english") -> None:
        if not (isinstance(k1, int | float) and isinstance(b, int | float) and k1 >= 0 and 0 <= b <= 1):
            raise InputError(f"bm25 needs k1 of 0 or more and b from 0 to 1, not {k1!r} and {b!r}.")
        if language not in ("none", *Stemmer.algorithms()):
            raise InputError(
                f"bm25 has no language {language!r}. Choose from: none, {', '.join(Stemmer.algorithms())}."
            )
        self.k1, self.b, self.language = k1, b, language

    def _stems(self, records: Records) -> list[list[str]]:
        stop, find = ENGLISH_STOP_WORDS if self.language == "english" else (), re.compile(word_pattern()).findall
        words = [[word for word in find(folded(text)) if word not in stop] for text in super().encode(records)]
        return words if self.language == "none" else list(map(Stemmer.Stemmer(self.language).stemWords, words))

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        self.counter_ = CountVectorizer(analyzer=list)
        try:
            counts = self.counter_.fit_transform(self._stems(records))
        except ValueError as error:
            raise Skip("The texts hold no words. Use tfidf-chars.") from error
        having = np.bincount(counts.indices)
        self.idf_ = np.log1p((len(records) - having + 0.5) / (having + 0.5))
        self.length_ = counts.sum() / len(records)
        return self

    def encode(self, records: Records) -> np.ndarray:
        if not hasattr(self, "counter_"):
            raise ValueError(f"{self!r} learns its terms first. Call its fit(texts).")
        return entries_of(self.counter_.transform(self._stems(records)))

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._against(b)(a)

    def _against(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        def weighted(row: Entries) -> Entries:
            damping = self.k1 * (1 - self.b + self.b * row.values.sum() / self.length_)
            return Entries(row.indices, self.idf_[row.indices] * row.values / (row.values + damping), row.features)

        postings = sparse.Postings(np.fromiter(map(weighted, columns), object))
        return lambda rows: 1 / (1 + postings.products(rows))
