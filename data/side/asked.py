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
RECORDS = "left_record", "right_record"
ADDED = *RECORDS, PURPOSE, BY, CHECK
"""The columns that take no role."""
UNSURE_WORDS = "unsure", "not sure", "u", "maybe", "unknown", "skip"


def is_simlabs(table: Table) -> bool:
    return all(column(table, name) for name in (PURPOSE, BY, CHECK))


def column(table: Table, name: str) -> str | None:
    """Its name as the file spells it."""
    return next(iter(matches(list(table.cells.columns), name)), None)


def as_answers(table: Table, sets: Sequence[Keys]) -> tuple[Table, list[Keys]]:
    """A word for "not sure" is a gap. A header such as left_id,right_sku says what the ids of each set are."""
    unsure = [spelling for word in UNSURE_WORDS for spelling in (word, word.capitalize(), word.title(), word.upper())]
    table = replace(table, options=replace(table.options, missing=(*table.options.missing, *unsure)))
    if not is_simlabs(table):
        return table, list(sets)
    added = {name for each in ADDED if (name := column(table, each))}
    cells = table.cells.replace(r"^'(?=[-=+@])", "", regex=True)  # As `defused` wrote them.
    table = replace(table, cells=cells, dropped=table.dropped | added)
    if table.file.said.keys() & {*SIDES, "id"}:
        return table, list(sets)
    named = [_named(table, side, keys) for side, keys in zip(SIDES, (sets[0], sets[-1]), strict=True)]
    if named[0] and named[1] and column(table, ANSWER):
        roles = {"left": [table.typed_as(named[0][0])], "right": [table.typed_as(named[1][0])], "grade": [ANSWER]}
        table = replace(table, file=table.file.saying(roles))
        sets = [replace(keys, given=key) for keys, (_, key) in zip(sets, (named[0], named[1]), strict=False)]
    if not all(any(keys.rank_of(table.sample(name)) is not None for name in table.names[:2]) for keys in sets):
        raise about_other_records(table)
    return table, list(sets)


def about_other_records(table: Table) -> InputError:
    return InputError(
        f"{table.file} holds answers about records that this dataset does not have. "
        "For another list, name a new file in --answers."
    )


def _named(table: Table, side: str, keys: Keys) -> tuple[str, str] | None:
    """A side's column, and the key that it is called after."""
    possible = [*keys.table.columns, *ROW_NUMBERS, *([] if keys.found.names is None else [NAMES])]
    spelling = {name.casefold(): name for name in table.names}
    found = ((spelling.get(f"{side}_{key}".casefold()), key) for key in possible)
    return next(((name, key) for name, key in found if name), None)
