"""Which record a user means by --record."""

import re

import numpy as np

from simlab.data.data import Data
from simlab.lib import InputError, log
from simlab.truths.truth import Truth

SPELLED = re.compile(r"(test )?(id|line|record) (.+)", re.IGNORECASE)


def row_of(truth: Truth, asked: int | str) -> int:
    """An id, or a name as the report gives it. A number counts from 0, but in a search an id comes first."""
    data, text = truth.data, str(asked).strip()
    spelled = SPELLED.fullmatch(text.split(", ")[0])
    by_name = _found(data, spelled[2].lower(), spelled[3], bool(spelled[1])) if spelled else None
    by_number, by_id = (_found(data, word, text, False) for word in ("record", "id"))
    if truth.searches and by_id is not None:
        return by_id
    if by_number is not None and by_id not in (None, by_number):
        log.warning(f"This is record {text}, counted from 0. For the one whose id is {text}, ask for 'id {text}'.")
    if rows := [row for row in (by_number, by_id, by_name) if row is not None]:
        return rows[0]
    ids = data.ids[: data.test_start]
    an_id = "" if data.names is None else f"an id such as {data.names[0]}, "
    raise InputError(
        f"{data.name} has no record {text} in use. Give --record {an_id}a name from the report, "
        f"or a number from {ids.min()} to {ids.max()} that was not dropped."
    )


def _found(data: Data, word: str, value: str, in_test_set: bool) -> int | None:
    """An id may be in either set. The numbers start again in a test set."""
    known = {"id": data.names, "line": data.lines, "record": data.ids}[word]
    if known is None:
        return None
    alike = np.flatnonzero(np.char.lower(known.astype(str)) == value.lower())
    rows = sorted(alike, key=lambda row: str(known[row]) != value)
    sides = [row for row in rows if word == "id" or (row >= (data.test_start or len(data))) == in_test_set]
    return int(sides[0]) if sides else None
