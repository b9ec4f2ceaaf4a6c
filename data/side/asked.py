"""The layout of a file of answers that simlab has written in. Users keep these files, so no name here may change."""

from collections.abc import Sequence
from dataclasses import replace

from simlab.data.options import ROW_NUMBERS
from simlab.data.side.keys import NAMES, Keys
from simlab.data.side.layouts import SIDES
from simlab.data.side.table import Table
from simlab.data.tidy.table import matches
from simlab.lib import InputError

ANSWER, PURPOSE, BY, CHECK = "answer", "purpose", "by", "check"
TEACH, AUDIT = "teach", "audit"
RECORDS = "shown_left", "shown_right"
ADDED = *RECORDS, PURPOSE, BY, CHECK
"""The columns that take no role."""
UNSURE_WORDS = "unsure", "not sure", "u", "maybe", "unknown", "skip"


def is_simlabs(table: Table) -> bool:
    """It stays so if the other columns are deleted, since an audit's answers must never teach."""
    if not (name := column(table, PURPOSE)):
        return False
    has_all = column(table, BY) and column(table, CHECK)
    return bool(has_all or {TEACH, AUDIT} & set(map(str.casefold, table.sample(name))))


def column(table: Table, name: str) -> str | None:
    """Its name as the file spells it."""
    return next(iter(matches(list(table.cells.columns), name)), None)


def as_answers(table: Table, sets: Sequence[Keys]) -> tuple[Table, list[Keys]]:
    """A word for "not sure" is a gap, and the dataset's --missing, which may be 0 or no, is none.

    A header such as left_id,right_sku says what the ids of each set are.
    """
    unsure = [spelling for word in UNSURE_WORDS for spelling in (word, word.capitalize(), word.title(), word.upper())]
    table = replace(table, options=replace(table.options, missing=(*table.file.said.get("missing", ()), *unsure)))
    if column(table, ANSWER) and "grade" not in table.file.said:
        table = replace(table, file=table.file.saying({"grade": [ANSWER]}))
    if not is_simlabs(table):
        return table, list(sets)
    added = {name for each in ADDED if (name := column(table, each))}
    cells = table.cells.replace(r"^'(?=[-=+@])", "", regex=True)  # As `defused` wrote them.
    table = replace(table, cells=cells, dropped=table.dropped | added)
    if table.file.said.keys() & {*SIDES, "id"}:
        return table, list(sets)
    if (left := _named(table, "left", sets[0])) and (right := _named(table, "right", sets[-1])):
        roles = {"left": [table.typed_as(left[0])], "right": [table.typed_as(right[0])]}
        table = replace(table, file=table.file.saying(roles))
        sets = [replace(keys, given=key) for keys, (_, key) in zip(sets, (left, right), strict=False)]
    if not all(any(keys.rank_of(table.sample(name)) is not None for name in table.names[:2]) for keys in sets):
        raise about_other_records(table)
    return table, list(sets)


def about_other_records(table: Table) -> InputError:
    return InputError(
        f"Most answers in {table.file} are about records that this dataset does not have. "
        "For another list, name a new file in --answers. If the records were deleted, delete their rows too."
    )


def _named(table: Table, side: str, keys: Keys) -> tuple[str, str] | None:
    """A side's column, and the key that it is called after."""
    possible = [*keys.table.columns, *ROW_NUMBERS, *([] if keys.found.names is None else [NAMES])]
    spelling = {name.casefold(): name for name in table.names}
    found = ((spelling.get(f"{side}_{key}".casefold()), key) for key in possible)
    return next(((name, key) for name, key in found if name), None)
