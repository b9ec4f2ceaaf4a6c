"""What the measures on a text's terms share: finding the words, and counting them."""

import re
import unicodedata
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import count
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.feature_extraction.text import CountVectorizer

from simlab.data.kinds.kind import Records
from simlab.data.kinds.text import CJK
from simlab.similarities.catalogue.strings import OnText
from simlab.similarities.engine.weighted import Weighted
from simlab.similarities.measure import Side

OTHER_WIDTH = re.compile(r"[\u3000\uff01-\uff9f]+")
"""The full-width forms of ASCII, and the half-width forms of katakana."""


class OnTerms(OnText):
    """A distance that falls as the dot product of two texts' terms grows. A search then needs no matrix."""

    _takes_shortlist: ClassVar[bool] = False
    """Whether a large search may compare each query with only its likeliest records."""

    def _rough_seconds(self, records: Records) -> float:
        """A search visits only the pairs that share a term."""
        return 0.0

    @abstractmethod
    def _counts(self, records: Records) -> csr_array:
        """How often each text holds each term. A search keeps these, and not `encode`'s object for each text."""

    @abstractmethod
    def _vectors(self, counts: csr_array, side: Side) -> Weighted:
        """What is multiplied."""

    @abstractmethod
    def _from_products(self, products: np.ndarray) -> np.ndarray: ...


class WordCounts(CountVectorizer):  # type: ignore[misc]
    """CountVectorizer's counts of single words. It is quicker, since it analyses each distinct token once.

    It keeps the counts of the texts that it was fitted on, since those are the next to be encoded.
    """

    def fit_transform(self, raw_documents: Iterable[str], y: None = None) -> csr_array:
        counts, tokens = _tokens(texts := list(raw_documents))
        self.rows_, self.counts_ = {text: row for row, text in enumerate(texts)}, counts @ super().fit_transform(tokens)
        return self.counts_.copy()

    def transform(self, raw_documents: Iterable[str]) -> csr_array:
        texts, next_row = list(raw_documents), count(self.counts_.shape[0])
        counts, tokens = _tokens(text for text in texts if text not in self.rows_)
        every = vstack([self.counts_, counts @ super().transform(tokens)]) if tokens else self.counts_
        return every[[self.rows_[text] if text in self.rows_ else next(next_row) for text in texts]]


def _tokens(texts: Iterable[str]) -> tuple[csr_array, list[str]]:
    """How often each text holds each token, and the tokens. A token is what stands between white space."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    found, starts = list[int](), [0]
    for text in texts:
        found += map(numbers.__getitem__, text.split() or [""])
        starts.append(len(found))
    columns = np.fromiter(found, np.int64, len(found))
    return csr_array((np.ones(len(found)), columns, starts), (len(starts) - 1, len(numbers))), list(numbers)


def composed(text: str) -> str:
    """An accented letter may be stored as one character or as two."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    return composed(text).lower()


def usual_width(text: str) -> str:
    return text if text.isascii() else OTHER_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def normalised(text: str, keep_case: bool = False) -> str:
    return composed(usual_width(text)) if keep_case else folded(usual_width(text))


def words(text: str) -> list[str]:
    """As in Lucene's CJKAnalyzer, a run of Chinese, Japanese or Korean gives each pair of neighbouring characters."""
    if text.isascii():
        return re.findall(word_pattern(), text)
    first, *rest = CJK.split(text)
    found = re.findall(word_pattern(), first)
    for run, after in zip(rest[::2], rest[1::2], strict=True):
        found += [run[i : i + 2] for i in range(max(1, len(run) - 1))]
        found += re.findall(word_pattern(), after)
    return found


@cache
def word_pattern() -> str:
    r"""Python's \w lacks the marks and joiners that the words of many scripts hold."""
    marks = "".join(it for it in map(chr, range(0x300, 0x1F000)) if unicodedata.category(it)[0] == "M")
    # A class of so many characters is slow to fail, so no ASCII character is tried against it.
    return rf"\w(?:\w+|(?![\0-\x7f])[{marks}\u200c\u200d])+|(?=\w)[\u0900-\u1cff\u3040-\ud7ff]"
