"""When two ids are the same. Every join, group and entity follows this one rule."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simlab.data.tidy import columns
from simlab.lib import InputError, count, listing

PATH = re.compile(r".*[/\\][^/\\]+\.[A-Za-z]{3,4}")
PARTS = re.compile(r"^-(?=\d)|\d+|[^\d\s_.,:/#'\"-]+")


def plain(spelling: str) -> str:
    """An id without its letter case, its punctuation and the way that its numbers are written."""
    if spelling.isascii() and spelling.isdigit():
        return spelling.lstrip("0") or "0"
    text = unicodedata.normalize("NFKC", spelling).casefold()
    if re.fullmatch(r"[1-9]\d{0,2}([, ]\d{3})+(\.0+)?", text):
        text = re.sub("[, ]", "", text)
    elif re.fullmatch(r"\d(\.\d+)?e\+\d\d", text):  # R writes 100000 as 1e+05, and numpy 3 as 3.0e+00.
        text = f"{Decimal(text).normalize():f}"
    text = re.sub(r"(?<=\d)[.,](0|00|0{4,})$", "", text)  # Just three zeros may be thousands.
    if re.fullmatch(r"\d+\.\d+", text):  # 7.01 is not 7.1.
        return text.lstrip("0")
    parts = PARTS.findall(text)
    return " ".join(part.lstrip("0") or "0" for part in parts) or text


def spelled(values: ArrayLike) -> np.ndarray:
    """Ids of any type as tidy text."""
    return np.asarray(columns.as_text(pd.Series(np.asarray(values))), object)


class IdIndex:
    """Finds ids by their spelling, or else in their plain form where just one id has that."""

    def __init__(self, ids: Sequence[str] | np.ndarray) -> None:
        self.ids = pd.Index(np.asarray(ids, object), dtype="object")

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def repeated(self) -> list[str]:
        return list(self.ids[self.ids.duplicated() & (self.ids != "")])

    @cached_property
    def _exact(self) -> pd.Series:
        places = np.flatnonzero(~self.ids.duplicated() & (self.ids != ""))
        return pd.Series(places, self.ids[places])

    @cached_property
    def _plain(self) -> pd.Series:
        places = self._exact.set_axis(pd.Index(list(map(plain, self._exact.index)), dtype=object))
        return places[~places.index.duplicated(keep=False)]

    def find(self, wanted: Sequence[str] | np.ndarray) -> np.ndarray:
        """The place of each, or −1."""
        codes, distinct = pd.factorize(np.asarray(wanted, object))
        places = _looked_up(self._exact, list(distinct))
        if len(lost := np.flatnonzero(places < 0)):
            places[lost] = _looked_up(self._plain, [plain(each) for each in distinct[lost]])
        for parts in 2, 1:  # A file's path may start with folders above the dataset's.
            if paths := [at for at in np.flatnonzero(places < 0) if PATH.fullmatch(distinct[at])]:
                ends = ["/".join(re.split(r"[/\\]", distinct[at])[-parts:]) for at in paths]
                places[paths] = _looked_up(self._exact, ends)
        return np.asarray(places[codes])


def _looked_up(places: pd.Series, wanted: list[str]) -> np.ndarray:
    return np.asarray(np.r_[places.to_numpy(), -1][places.index.get_indexer(pd.Index(wanted, dtype=object))], int)


def numbered(ids: pd.Series, gaps: np.ndarray, what: str, notes: list[str], exactly: bool = False) -> np.ndarray:
    """For each of a column's ids, a number from 0 that the same ids share. Each gap has one of its own."""
    codes, spellings = pd.factorize(ids.astype(object).mask(gaps))
    keys = pd.Series(list(spellings if exactly else map(plain, spellings)), dtype=object)
    variants = pd.Series(spellings)[shared := keys.duplicated(keep=False)].groupby(keys[shared])
    if merged := [" and ".join(map(repr, same)) for _, same in variants]:
        notes.append(f"Column {ids.name!r}: {listing(merged, 3)} are taken as one {what}.")
    same = np.r_[pd.factorize(keys)[0], -1][codes]
    return np.asarray(pd.factorize(np.where(same < 0, -1 - np.arange(len(same)), same))[0])


def counts_rows(ids: Sequence[str] | np.ndarray) -> bool:
    """Whether they are 0, 1, 2… or 1, 2, 3…"""
    first = int(len(ids) > 0 and ids[0] == "1")
    return all(each == str(i) for i, each in enumerate(ids, first))


def is_index(ids: Iterable[str]) -> bool:
    """Whether they count the rows, in any order."""
    return counts_rows(sorted(ids, key=lambda it: (len(it), it)))


def is_code(cell: str) -> bool:
    """Whether it is like 17 or d-17, and so is no word or name."""
    return bool(re.fullmatch(r"\S*\d\S*", cell))


def shape_of(cell: str) -> str:
    """What d-17 and d-3 have in common."""
    return re.sub(r"\d+", "0", cell)


def are_codes(ids: np.ndarray) -> bool:
    """Whether most of the first are."""
    some = ids[:200]
    return 2 * sum(map(is_code, some)) > len(some)


def require_distinct(file: object, repeated: Sequence[object]) -> None:
    if repeated:
        raise InputError(f"{file} has {count(len(repeated), 'repeated id')}, such as {repeated[0]!r}. Keep each once.")
