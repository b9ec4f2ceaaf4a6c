"""Measures on the words or the n-grams of a text. An n-gram is a run of n characters."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from simlab.data.kinds.kind import Records
from simlab.data.kinds.sets import Sets
from simlab.data.kinds.sparse import entries_of
from simlab.data.kinds.text import Text, word_count
from simlab.lib import InputError, Skip
from simlab.similarities.catalogue.angles import Cosine
from simlab.similarities.catalogue.binary import Jaccard
from simlab.similarities.catalogue.strings import OnText
from simlab.similarities.catalogue.terms import OnTerms, WordCounts, normalised, words
from simlab.similarities.engine import sparse
from simlab.similarities.engine.ngrams import COUNTING, CharCounts
from simlab.similarities.engine.resources import require_memory, slices
from simlab.similarities.engine.weighted import Weighted
from simlab.similarities.measure import Side
from simlab.similarities.options import switch


class NgramJaccard(OnText):
    """The Jaccard distance between the two strings' sets of n-grams

    A string of fewer than n characters is its own n-gram. Letter case counts.
    """

    title = "n-gram Jaccard distance"
    formula = r"1 - \frac{|A \cap B|}{|A \cup B|}"
    _legend = (
        "Here $A$ and $B$ are the sets of runs of $n$ characters in the two strings. Letter case counts, and a "
        "shorter string is its own run."
    )
    citation = "broder1997"
    param_grid: ClassVar = {"n": (3, 2, 4, 6)}

    def __init__(self, n: int = 3) -> None:
        self.n = _checked(n)

    def encode(self, records: Records) -> np.ndarray:
        texts = super().encode(records)
        grams = (np.fromiter(map(self._grams, texts[part]), object) for part in slices(len(texts), 500))
        return np.concatenate([Sets().entries(each) for each in grams])

    def _grams(self, text: str) -> set[str]:
        return {text[i : i + self.n] for i in range(max(1, len(text) - self.n + 1))}

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return Jaccard()._kernel(a, b)


class Tfidf(OnTerms):
    """The cosine distance between scikit-learn's TF-IDF vectors, in lower case unless `keep_case`.

    Terms and weights come from the training texts. A text with no known term is at 1 from all but another such.
    """

    _notation = (
        r"The vector $v(a)$ holds the count of each term $t$ in the text $a$, times $1 + \ln((1 + N) / (1 + N_t))$, "
        "where $N_t$ of the $N$ fitting records hold $t$. Texts are put in lower case for this, and terms that no "
        "fitting record holds are ignored."
    )
    _switches: ClassVar = {"keep_case": ("with letter case", "For this measure, letter case is kept.")}
    citation = "salton1988"
    keep_case = False
    _takes_shortlist = True

    @property
    def _prepared(self) -> Callable[[str], str]:
        return partial(normalised, keep_case=self.keep_case)

    @abstractmethod
    def _vectorizer(self) -> TfidfVectorizer | CharCounts: ...

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        if not finds_terms(vectorizer := self._vectorizer(), super().encode(records)):
            raise Skip("The training texts are too short to hold a term. Use levenshtein.")
        self.vectorizer_ = vectorizer
        return self

    def encode(self, records: Records) -> np.ndarray:
        counts = counted(self._fitted_vectorizer, super().encode(records))
        require_memory(16 * counts.nnz, *COUNTING)
        rows = Weighted.unit(counts, self.vectorizer_.idf_)
        values = rows.counts * rows.weights[rows.terms] * np.repeat(rows.scales, np.diff(counts.indptr))
        entries = entries_of(csr_array((values, counts.indices, counts.indptr), counts.shape))
        empty = np.diff(counts.indptr) == 0
        entries[empty] = sparse.unit(entries[empty])  # The others have length 1 already.
        return entries

    @property
    def _fitted_vectorizer(self) -> TfidfVectorizer | CharCounts:
        if not hasattr(self, "vectorizer_"):
            raise ValueError(f"{self!r} learns its terms first. Call its fit(texts).")
        return self.vectorizer_

    def _counts(self, records: Records) -> csr_array:
        """A last column stands for having no known term."""
        counts = counted(self._fitted_vectorizer, super().encode(records))
        (n, width), (data, indices, starts) = counts.shape, (counts.data, counts.indices, counts.indptr)
        if (empty := np.diff(starts) == 0).any():
            data, indices = np.insert(data, starts[:-1][empty], 1), np.insert(indices, starts[:-1][empty], width)
            starts = starts + np.r_[0, empty.cumsum()].astype(starts.dtype)
        return csr_array((data, indices, starts), (n, width + 1))

    def _vectors(self, counts: csr_array, side: Side) -> Weighted:
        return Weighted.unit(counts, np.r_[self.vectorizer_.idf_, 1])

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return Cosine()._kernel(a, b)

    def _from_products(self, products: np.ndarray) -> np.ndarray:
        """Equal texts are at 0, whatever the rounding."""
        return np.asarray(np.where(products < 1 - 1e-12, 1 - products, 0))


class WordTfidf(TfidfVectorizer, WordCounts):  # type: ignore[misc]
    """TfidfVectorizer, on the quicker counts."""


class TfidfWords(Tfidf):
    """The cosine distance between TF-IDF vectors of words, and of runs of up to n words

    A word is two or more letters, marks or digits, or one character of an Indic script. Chinese, Japanese and Korean
    are read as pairs of characters.
    """

    title = "TF-IDF distance on words"
    formula = r"1 - \frac{v(a) \cdot v(b)}{\|v(a)\| \, \|v(b)\|}"
    _legend = "Its terms are the runs of up to $n$ words, and a word has two or more letters or digits."
    param_grid: ClassVar = {"n": (1, 2)}

    def __init__(self, n: int = 1, keep_case: bool = False) -> None:
        self.n, self.keep_case = _checked(n), switch("keep_case", keep_case)

    def unsuited(self, records: Records) -> str | None:
        if reason := super().unsuited(records):
            return reason
        worded = sum(len(text.split(maxsplit=1)) > 1 or word_count(text) > 1 for text in Text().rows(records))
        return None if 2 * worded >= len(records) else "Most of the texts are one word each. Use tfidf-chars."

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        sizes = list(map(len, OnText.encode(self, records)))  # One text's terms are all held at once, as strings.
        require_memory(20 * self.n * sum(sizes) + 200 * max(sizes), *COUNTING)
        return super().fit(records, labels)

    def _vectorizer(self) -> TfidfVectorizer:
        vectorizer = WordTfidf if self.n == 1 else TfidfVectorizer
        return vectorizer(ngram_range=(1, self.n), preprocessor=self._prepared, tokenizer=words, token_pattern=None)


class TfidfChars(Tfidf):
    """The cosine distance between TF-IDF vectors of the runs of 2 to n characters"""

    title = "TF-IDF distance on characters"
    formula = r"1 - \frac{v(a) \cdot v(b)}{\|v(a)\| \, \|v(b)\|}"
    _legend = r"Its terms are the runs of $\min(2, n)$ to $n$ characters."
    param_grid: ClassVar = {"n": (4, 2, 3, 6)}

    def __init__(self, n: int = 4, keep_case: bool = False) -> None:
        self.n, self.keep_case = _checked(n), switch("keep_case", keep_case)

    def _vectorizer(self) -> CharCounts:
        return CharCounts(min(2, self.n), self.n, self._prepared)


def finds_terms(vectorizer: TfidfVectorizer | CharCounts, texts: np.ndarray) -> bool:
    """Fit it, and tell whether the texts hold any term."""
    try:
        vectorizer.fit(texts)
    except Skip:  # For want of memory. It is a ValueError too.
        raise
    except ValueError:
        return False
    return True


def counted(vectorizer: TfidfVectorizer | CharCounts, texts: np.ndarray) -> csr_array:
    """A fitted vectorizer's counts, before it weights them, in the smallest type that holds them."""
    if isinstance(vectorizer, CharCounts):
        return vectorizer.transform(texts)
    counts = csr_array(super(TfidfVectorizer, vectorizer).transform(texts))
    return counts.astype(np.min_scalar_type(int(counts.data.max(initial=0))))


def _checked(n: int) -> int:
    if isinstance(n, bool) or not (isinstance(n, int | np.integer) and 1 <= n <= 32):
        raise InputError(f"The length n of an n-gram is a whole number from 1 to 32, not {n!r}.")
    return n
