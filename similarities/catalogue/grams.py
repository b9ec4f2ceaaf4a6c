"""Measures on the words or the n-grams of a text. An n-gram is a run of n characters."""

import unicodedata
from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from typing import ClassVar, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from simlab.data.kinds.kind import Records
from simlab.data.kinds.sets import Sets
from simlab.data.kinds.sparse import entries_of
from simlab.data.kinds.text import Text
from simlab.lib import InputError, Skip
from simlab.similarities.catalogue.angles import Cosine
from simlab.similarities.catalogue.binary import Jaccard
from simlab.similarities.catalogue.strings import OnText
from simlab.similarities.engine import sparse
from simlab.similarities.engine.resources import require_memory, slices


class NgramJaccard(OnText):
    """jaccard between the two strings' sets of n-grams

    A string of fewer than n characters is its own n-gram. Letter case counts.
    """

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


class Tfidf(OnText):
    """The cosine distance between scikit-learn's TF-IDF vectors, in lower case unless `keep_case`.

    Terms and weights come from the training texts. A text with no known term is at 1 from all but another such.
    """

    citation = "salton1988"
    keep_case = False

    @property
    def _prepared(self) -> Callable[[str], str]:
        return composed if self.keep_case else folded

    @abstractmethod
    def _vectorizer(self) -> TfidfVectorizer: ...

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        texts = super().encode(records)
        require_memory(40 * sum(map(len, texts)), "Counting the terms", "use fewer records")
        try:
            self.vectorizer_ = self._vectorizer().fit(texts)
        except ValueError as error:
            raise Skip("The training texts are too short to hold a term. Use levenshtein.") from error
        return self

    def encode(self, records: Records) -> np.ndarray:
        if not hasattr(self, "vectorizer_"):
            raise ValueError(f"{self!r} learns its terms first. Call its fit(texts).")
        return sparse.unit(entries_of(self.vectorizer_.transform(super().encode(records))))

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return Cosine()._kernel(a, b)

    def _against(self, columns: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        postings = sparse.Postings(columns)

        def block(rows: np.ndarray) -> np.ndarray:
            found = postings.products(rows)
            return np.asarray(np.maximum(np.subtract(1, found, out=found), 0, out=found))

        return block


class TfidfWords(Tfidf):
    """cosine between TF-IDF vectors of words, and of runs of up to n words

    A word is two or more letters, marks or digits, or one character of an Indic or East Asian script.
    """

    param_grid: ClassVar = {"n": (1, 2)}

    def __init__(self, n: int = 1, keep_case: bool = False) -> None:
        self.n, self.keep_case = _checked(n), keep_case

    def unsuited(self, records: Records) -> str | None:
        if reason := super().unsuited(records):
            return reason
        worded = sum(len(text.split(maxsplit=1)) > 1 for text in Text().rows(records))
        return None if 2 * worded >= len(records) else "Most of the texts are one word each. Use tfidf-chars."

    def _vectorizer(self) -> TfidfVectorizer:
        return TfidfVectorizer(ngram_range=(1, self.n), preprocessor=self._prepared, token_pattern=word_pattern())


class TfidfChars(Tfidf):
    """cosine between TF-IDF vectors of the runs of 2 to n characters"""

    param_grid: ClassVar = {"n": (4, 2, 3, 6)}

    def __init__(self, n: int = 4, keep_case: bool = False) -> None:
        self.n, self.keep_case = _checked(n), keep_case

    def _vectorizer(self) -> TfidfVectorizer:
        return TfidfVectorizer(analyzer="char", ngram_range=(min(2, self.n), self.n), preprocessor=self._prepared)


def composed(text: str) -> str:
    """An accented letter may be stored as one character or as two."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    return composed(text).lower()


@cache
def word_pattern() -> str:
    r"""Python's \w lacks the marks and joiners that the words of many scripts hold."""
    marks = "".join(it for it in map(chr, range(0x300, 0x1F000)) if unicodedata.category(it)[0] == "M")
    return rf"\w[\w{marks}\u200c\u200d]+|(?=\w)[\u0900-\u1cff\u3040-\ud7ff]"


def _checked(n: int) -> int:
    if isinstance(n, bool) or not (isinstance(n, int | np.integer) and 1 <= n <= 32):
        raise InputError(f"The length n of an n-gram is a whole number from 1 to 32, not {n!r}.")
    return n
