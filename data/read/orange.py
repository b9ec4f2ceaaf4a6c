"""Orange's .tab: text whose header gives each column's type and role."""

import re
from pathlib import Path

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read import delimited
from simlab.data.read.files import read_text
from simlab.data.read.grid import Rows, records_of

ROLES = re.compile(r"((class|c|meta|m|ignore|i|weight|w|\S+=(\\ |\S)*)( +|$))*")
TYPES = re.compile(r"|c|continuous|d|discrete|s|string|text|t|time|.+ .+")
NOT_CATEGORIES = {"", "c", "continuous", "s", "string", "text", "t", "time"}
FLAGGED = re.compile(r"(?s)(?:([cmiwCDST]{1,2})#)?(.*)")
MISSING = ["~", "NA", "nan", "."]
Header = tuple[list[str], list[str], list[str], int]
"""The names, the types, the roles, and the row at which the records start."""


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """A file that declares neither types nor roles is plain delimited text."""
    rows, lines = delimited.split(path, read_text(path, options.encoding), "\t")
    if not (header := _in_three_lines(rows) or _in_one_line(rows)):
        return delimited.read(path, options)
    names, types, roles, start = header
    table, kept = records_of(path, names, rows[start:], lines[start:])
    table = table.mask(table.isin(MISSING), "")
    for i, kind in enumerate(types[: len(names)]):
        if kind not in NOT_CATEGORIES:
            table.isetitem(i, pd.Categorical(table.iloc[:, i]))

    def having(*wanted: str) -> list[str]:
        return [name for name, role in zip(names, roles, strict=False) if set(role.split()) & set(wanted)]

    labels = having("class", "c")
    aside = having("meta", "m", "ignore", "i", "weight", "w") + (labels if len(labels) > 1 else [])
    return [Contents(table, labels[0] if len(labels) == 1 else None, separator="\t", lines=kept, aside=tuple(aside))]


def _in_three_lines(rows: Rows) -> Header | None:
    filled = [i for i, row in enumerate(rows) if "".join(row).strip()]
    if len(filled) < 3 or not all(TYPES.fullmatch(cell.strip()) for cell in rows[filled[1]]):
        return None
    names, types, roles = ([cell.strip() for cell in rows[i]] for i in filled[:3])
    if all(map(ROLES.fullmatch, roles)):
        return names, types, roles, filled[2] + 1
    # The row of roles is blank, or there is none.
    is_record = filled[2] == filled[1] + 1 and not set(types) & (NOT_CATEGORIES - {""} | {"d", "discrete"})
    return None if is_record else (names, types, [], filled[2])


def _in_one_line(rows: Rows) -> Header | None:
    """As in mS#note: a small letter gives the role, and a capital the type."""
    top = next((i for i, row in enumerate(rows) if "".join(row).strip()), 0)
    found = [FLAGGED.fullmatch(cell.strip()) for row in rows[top : top + 1] for cell in row]
    cells = [(each[1] or "", each[2]) for each in found if each]
    if not any(flags for flags, _ in cells):
        return None
    types = ["".join(filter(str.isupper, flags)).lower() for flags, _ in cells]
    return [name for _, name in cells], types, [" ".join(filter(str.islower, it)) for it, _ in cells], top + 1
