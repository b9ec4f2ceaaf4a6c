"""Measures on the characters of two strings as they are written, letter case included."""

import zlib
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from rapidfuzz import distance, process

from simlab.data.kinds.kind import Records, as_records
from simlab.data.kinds.text import MOST_CHARACTERS, Text, utf8
from simlab.lib import Skip
from simlab.similarities.engine.resources import resources
from simlab.similarities.measure import Measure
from simlab.similarities.shapes import Compiled


class OnText(Compiled):
    """A measure on strings."""

    kinds = ("text", "molecules")
    longest: ClassVar[int] = MOST_CHARACTERS

    def unsuited(self, records: Records) -> str | None:
        if reason := super().unsuited(records):
            return reason
        size = max(map(len, Text().rows(records)))
        cure = "Shorten the texts, or use tfidf-chars."
        return f"It takes {self.longest:,} characters at most, not {size:,}. {cure}" if size > self.longest else None

    def encode(self, records: Records) -> np.ndarray:
        """The strings themselves."""
        if reason := OnText.unsuited(self, records := as_records(records)):
            raise Skip(reason)
        return Measure.encode(self, records)


class Edits(OnText):
    """One of rapidfuzz's distances."""

    longest = 20_000
    scorer: ClassVar[Callable[..., float]]

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._between(a.tolist(), b.tolist())

    def _rough_seconds(self, records: Records) -> float:
        """rapidfuzz compares 64 characters at a time."""
        length = float(np.mean(list(map(len, Text().rows(records)))))
        return 3e-8 + 2e-9 * length * (1 + length / 64)

    def _triangle(self, rows: np.ndarray) -> np.ndarray:
        texts = rows.tolist()  # Given one list twice, rapidfuzz takes each pair once.
        return self._between(texts, texts)

    def _between(self, a: list[str], b: list[str]) -> np.ndarray:
        return np.asarray(process.cdist(a, b, scorer=type(self).scorer, dtype=np.float64, workers=resources().threads))


class Levenshtein(Edits):
    """The fewest insertions, deletions and substitutions of a character that turn one string into the other"""

    title = "Levenshtein distance"
    formula = r"\min_{e : a \to b} |e|"
    _legend = (
        "Here $e$ is a sequence of insertions, deletions and substitutions of one character that turns $a$ into $b$. "
        "Letter case counts."
    )
    citation = "levenshtein1966"
    scorer = distance.Levenshtein.distance


class NormalisedLevenshtein(Edits):
    """levenshtein / the longer string's length"""

    title = "normalised Levenshtein distance"
    formula = r"\frac{\min_{e : a \to b} |e|}{\max(|a|, |b|)}"
    _legend = (
        "Here $e$ is a sequence of insertions, deletions and substitutions of one character that turns $a$ into $b$, "
        "and $|a|$ is the length of $a$. Letter case counts."
    )
    citation = "levenshtein1966"
    scorer = distance.Levenshtein.normalized_distance


class Damerau(Edits):
    """As levenshtein, but a swap of two adjacent characters is one edit

    This is the unrestricted form, a metric: "ca" is 2 from "abc".
    """

    title = "Damerau–Levenshtein distance"
    formula = r"\min_{e : a \to b} |e|"
    _legend = (
        "Here $e$ is a sequence of insertions, deletions, substitutions and swaps of adjacent characters that turns "
        "$a$ into $b$. A character may be edited more than once, and letter case counts."
    )
    citation = "damerau1964"
    longest = 2000
    scorer = distance.DamerauLevenshtein.distance


class Indel(Edits):
    """The fewest insertions and deletions: both lengths − 2 × the longest common subsequence"""

    title = "indel distance"
    formula = "|a| + |b| - 2 L"
    _legend = "Here $|a|$ is the length of $a$, and $L$ is that of the longest common subsequence. Letter case counts."
    citation = "deza2009"
    scorer = distance.Indel.distance


class JaroWinkler(Edits):
    """1 − Jaro's similarity, once that is raised for a common prefix of up to four characters"""

    title = "Jaro–Winkler distance"
    formula = r"(1 - J) (1 - 0.1 \, \ell)"
    _legend = (
        r"Here $J$ is Jaro's similarity. If $J > 0.7$, then $\ell$ is the length of the common prefix, up to 4, and "
        "otherwise it is 0. Letter case counts."
    )
    citation = "winkler1990"
    scorer = distance.JaroWinkler.distance


class Compression(OnText):
    """(C(ab) − min(C(a), C(b))) / max(C(a), C(b)), where C counts the bytes after compression by DEFLATE

    The string that sorts first goes first, which makes it symmetric. Equal strings are at 0.
    """

    title = "normalised compression distance"
    formula = r"\frac{C(ab) - \min(C(a), C(b))}{\max(C(a), C(b))}"
    _legend = (
        "Here $C$ counts the bytes of UTF-8 text after DEFLATE at level 9, and $ab$ joins the strings in sorted "
        "order. Equal strings are at 0, and no distance is below 0."
    )
    citation = "cilibrasi2005"
    longest = 8000  # In UTF-8 that stays within the 32 kB over which DEFLATE can see a repeat.

    def _kernel(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        first, second = ([(text, _deflated(text)) for text in map(utf8, side)] for side in (a, b))
        out = np.empty((len(a), len(b)))
        for i, (x, m) in enumerate(first):
            out[i] = [(_deflated(min(x, y) + max(x, y)) - min(m, n)) / max(m, n) if x != y else 0 for y, n in second]
        return np.maximum(out, 0)


def _deflated(text: bytes) -> int:
    return len(zlib.compress(text, 9, wbits=-15))
