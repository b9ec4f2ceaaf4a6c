"""The usual measure of text search."""

import re
from collections.abc import Container
from functools import cache, partial
from typing import ClassVar, Self

import numpy as np
import Stemmer
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from simlab.data.kinds.kind import Records
from simlab.data.kinds.sparse import entries_of
from simlab.lib import InputError, Skip
from simlab.similarities.catalogue.terms import OnTerms, WordCounts, folded, normalised, word_pattern, words
from simlab.similarities.engine import sparse
from simlab.similarities.engine.weighted import Weighted
from simlab.similarities.measure import Side

STOP_WORDS = {
    *("a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it", "no", "not"),
    *("of", "on", "or", "such", "that", "the", "their", "then", "there", "these", "they", "this", "to", "was"),
    *("will", "with"),
}
"""Lucene's for English. Longer lists hold words that people search for, such as "fire" and "system"."""


class BM25(OnTerms):
    """1 / (1 + the BM25 score of the document for the query), on stemmed words, with its parameters k1 and b

    It has Lucene's idf. Words are stemmed by Snowball for `language`, or not with "none". English loses Lucene's 33
    stop words. Chinese, Japanese and Korean are read as pairs of characters.
    """

    title = "BM25"
    formula = r"\Big( 1 + \sum_{t \in a} \frac{w_t \, f_t}{f_t + k_1 (1 - \beta + \beta L / \bar{L})} \Big)^{-1}"
    _legend = (
        "The sum runs over the words of the query $a$, with repeats. The document $b$ has $L$ words, $f_t$ of which "
        r"are $t$, and $\bar{L}$ is the mean length. The weight is $w_t = \ln(1 + (N - N_t + 0.5) / (N_t + 0.5))$, "
        r"where $N_t$ of the $N$ fitting records hold $t$. The parameters k1 and b are $k_1$ and $\beta$. Words are "
        "put in lower case, and stemmed by Snowball for the language, if one is set. English loses Lucene's 33 stop "
        "words."
    )
    citation = "robertson2009"
    in_all = False
    param_grid: ClassVar = {"k1": (1.5, 0.9, 2.0), "b": (0.75, 0.4)}
    _is_symmetric = False

    def __init__(self, k1: float = 1.5, b: float = 0.75, language: str = "english") -> None:
        if not (isinstance(k1, int | float) and isinstance(b, int | float) and k1 >= 0 and 0 <= b <= 1):
            raise InputError(f"bm25 needs k1 of 0 or more and b from 0 to 1, not {k1!r} and {b!r}.")
        if language not in ("none", *Stemmer.algorithms()):
            raise InputError(
                f"bm25 has no language {language!r}. Choose from: none, {', '.join(Stemmer.algorithms())}."
            )
        self.k1, self.b, self.language = k1, b, language

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        self.counter_ = WordCounts(analyzer=partial(_terms, self.language))
        try:
            counts = self.counter_.fit_transform(super().encode(records))
        except ValueError as error:
            raise Skip("The texts hold no words. Use tfidf-chars.") from error
        having = np.bincount(counts.indices)
        self.idf_ = np.log1p((len(records) - having + 0.5) / (having + 0.5))
        self.length_ = counts.data.sum() / len(records)
        return self

    def encode(self, records: Records) -> np.ndarray:
        return entries_of(self._counts(records))

    def _counts(self, records: Records) -> csr_array:
        if not hasattr(self, "counter_"):
            raise ValueError(f"{self!r} learns its terms first. Call its fit(texts).")
        counts = csr_array(self.counter_.transform(super().encode(records)), dtype=float)
        counts.sum_duplicates()
        return counts

    def _vectors(self, counts: csr_array, side: Side) -> Weighted:
        return Weighted.plain(counts if side == "query" else self._weighted(counts))

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._from_products((sparse.stacked(a) @ self._weighted(sparse.stacked(b)).T).toarray())

    def _weighted(self, documents: csr_array) -> csr_array:
        lengths = np.repeat(documents.sum(axis=1), np.diff(documents.indptr))
        damping = self.k1 * (1 - self.b + self.b * lengths / self.length_)
        weights = self.idf_[documents.indices] * documents.data / (documents.data + damping)
        return csr_array((weights, documents.indices, documents.indptr), documents.shape)

    def _blended_by(self, distances: np.ndarray) -> np.ndarray:
        """BM25's own, unless local scaling has replaced them."""
        return -distances if self.local_scaling else 1 / distances

    def _from_products(self, products: np.ndarray) -> np.ndarray:
        return np.asarray(1 / (1 + products))


def _terms(language: str, text: str) -> list[str]:
    return _stemmed(language, words(normalised(text)), STOP_WORDS)


def _stems(language: str, text: str) -> list[str]:
    """The terms of a measure that was pickled in form 3 or earlier. Such a pickle names this function."""
    return _stemmed(language, re.findall(word_pattern(), folded(text)), ENGLISH_STOP_WORDS)


def _stemmed(language: str, found: list[str], stop_words: Container[str]) -> list[str]:
    if language == "english":
        found = [word for word in found if word not in stop_words]
    return found if language == "none" else list(_stemmer(language).stemWords(found))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)  # No word comes often, so it needs no cache of its own.
