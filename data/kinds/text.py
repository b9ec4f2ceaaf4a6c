"""Texts and sequences: a flat array of strings."""

import hashlib
import re

import numpy as np
import pandas as pd

from simlab.data.kinds.kind import Kind, Records, lengths, span
from simlab.lib import InputError

MOST_CHARACTERS = 5_000_000
HAN = r"\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KANA = r"\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
HANGUL = r"\u1100-\u11ff\u3131-\u318e\uac00-\ud7fb"
CJK = re.compile(f"([{HAN}{KANA}{HANGUL}]+)")
"""A run of Chinese, Japanese or Korean letters, in which no space marks where a word ends."""


class Text(Kind):
    name = "text"
    in_one_column = True
    could_be = (("molecules", "If the texts are SMILES, add --kind molecules."),)

    def holds(self, records: Records) -> bool:
        if records.ndim != 1 or not len(records):
            return False
        cells = np.asarray(records)
        if cells.dtype != object:
            return cells.dtype.kind in "UT"
        present = cells[~pd.isna(cells)]
        return len(present) > 0 and all(isinstance(each, str) for each in present)

    def fills(self, column: pd.Series) -> bool:
        """Most cells differ, and are mostly letters: three words or more, or 20 characters."""
        cells = column.dropna()
        some = [cell for cell in cells.iloc[:: len(cells) // 500 + 1] if isinstance(cell, str)]
        long = [cell for cell in some if len(cell) >= 20 or word_count(cell) >= 3]
        worded = sum(sum(map(str.isalpha, cell[:200])) > sum(map(str.isdigit, cell[:200])) for cell in long)
        return worded > len(some) / 2 and self.holds(cells.to_numpy()) and cells.nunique() > len(cells) / 2

    def from_cells(self, column: pd.Series, form: str | None = None) -> Records:
        texts = np.array(["" if pd.isna(cell) is True else str(cell) for cell in column], object)
        _check(texts, column.index, "Fill it in, or add --complete to leave such rows out.")
        return texts

    def notices(self, records: Records, declared: bool) -> list[str]:
        lists = [text.replace(";", ",").replace("|", ",").split(",") for text in self.rows(records[:500])]
        items = [item.strip() for each in lists for item in each]
        if not declared and len(items) > 2 * max(len(set(items)), len(lists)):
            return ["The texts look like lists of items. If their order means nothing, add --kind sets."]
        return []

    def validated(self, records: Records) -> Records:
        texts = self.rows(records)
        _check(texts, pd.RangeIndex(len(texts)), "Fill it in, or leave it out.")
        return texts

    def rows(self, records: Records) -> np.ndarray:
        texts = np.asarray(records).astype(object)
        if (missing := pd.isna(texts)).any():
            raise InputError(f"Record {missing.argmax()} has no text. Fill it in, or leave it out.")
        return texts

    def why_no_vectors(self, records: Records) -> str | None:
        return "It needs vectors of numbers, and these records are text. Use levenshtein or tfidf-words, say."

    def hashes(self, records: Records) -> np.ndarray:
        return np.array([hashlib.sha256(utf8(text)).digest() for text in self.rows(records)])

    def width(self, records: Records, encoded: bool = False) -> int:
        """Encoded, each character starts a few n-grams."""
        return 40 + int(lengths(records).mean() * (6 if encoded else 0.25))

    def edge_cases(self, records: Records) -> list[int]:
        """The shortest, the longest, one that is not ASCII and one without letters."""
        texts, sizes = self.rows(records), lengths(records)
        odd = [(not text.isascii(), not any(map(str.isalpha, text))) for text in texts]
        return [int(sizes.argmin()), int(sizes.argmax()), *map(int, np.argmax(odd, axis=0))]

    def headline(self, records: Records) -> str:
        return f"text, {span(lengths(records))} characters long"

    def details(self, records: Records) -> list[str]:
        return [f"{text[:70]!r}…" if len(text) > 70 else repr(text) for text in self.rows(records[:3])]

    def sketch(self, records: Records) -> list[str]:
        return [" ".join(self.rows(records[:1])[0][:1000].split())]

    def describe_input(self, records: Records, to_function: bool) -> str:
        return "two strings" if to_function else "a flat array of strings"


def word_count(text: str) -> float:
    """A word of Chinese, Japanese or Korean is taken to have two characters."""
    if not (runs := CJK.findall(text)):
        return len(text.split())
    return sum(map(len, runs)) / 2 + len(re.findall(r"\w+", CJK.sub(" ", text)))


def utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _check(texts: np.ndarray, ids: pd.Index, cure: str) -> None:
    for i, text in zip(ids, texts, strict=True):
        if not text.strip():
            raise InputError(f"Record {i} has no text. {cure}")
        if len(text) > MOST_CHARACTERS:
            raise InputError(
                f"Record {i} has {len(text):,} characters, past the limit of {MOST_CHARACTERS:,}. Shorten or split it."
            )
