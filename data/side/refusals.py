"""What a user is told of a side file that has no reading, or several."""

from collections.abc import Sequence

import numpy as np

from simlab.data.side.fit import Fit
from simlab.data.side.keys import Key, Keys, Rank
from simlab.data.side.layouts import MATCHES, Form, Reading
from simlab.data.side.table import Table, falls, some
from simlab.lib import InputError, count, joined

MOST_SHOWN = 12


def no_reading(fit: Fit, form: Form, has_records: bool, doubts: Sequence[str]) -> InputError:
    table, roles = fit.table, [*form.shapes[0], *([form.number] if form.needs_number else [])]
    naming = table.file.saying({role: ["COLUMN"] for role in roles}).words
    naming = f"Call the columns {joined(roles)}." if table.file.in_memory else f"Name the columns: {naming}."
    if table.lists:
        cause = f"Its cells in {joined(table.lists)} are lists. Give each item a row, as pandas' explode does."
    elif len(table.names) > 4 and any(
        each.rank_of(np.array(table.names[1:], object)) == Rank.CALLED_ID for each in fit.keys
    ):
        cause = "It is a matrix, since its columns are called by the records' ids. Give it to --reference."
    elif len(table.names) < len(roles):
        cause = f"It has {count(len(table.names), 'column')}."
    elif has_records:
        cause = f"No column is plainly the {form.number}. {naming}"
    elif len(fit.columns) >= len(form.shapes[0]) and not doubts:
        cause = f"Its columns do not show which they are. {naming}"
    elif fit.keys:
        ids = joined([f"{each.title} has {some(each.all[0].ids[:3])}" for each in fit.keys])
        cause = f"Its columns do not hold the records' ids: {ids}. Spell them alike."
    elif fit.columns:
        cause = f"It has text only in {joined(fit.columns)}. Give each record a column of its own."
    else:
        cause = "Its records are numbers or ids. Name the file that has them in --dataset."
    said = " ".join([f"Each row of {table.file} needs {form.row}.", *dict.fromkeys(doubts), cause])
    return InputError(f"{said} It starts:\n{table.start}")


def several_readings(table: Table, form: Form, readings: Sequence[Reading], doubts: Sequence[str]) -> InputError:
    ways = [_cure(table, each) for each in readings[:MOST_SHOWN]]
    ways += ["or another, written alike"] if readings[MOST_SHOWN:] else []
    said = list(dict.fromkeys(doubts))
    if any(each.get("grade") == () for each in readings) and (said or any(each["grade"] for each in readings)):
        said.append(f"With grade=none, every row is {'a match' if form is MATCHES else 'relevant'}.")
    return stop(table, ways, " ".join(said))


def numbers_or_ids(table: Table, keys: Keys, key: Key, cure: str) -> InputError:
    return InputError(
        f"The numbers in {table.file} could count the rows of {keys.title}, or stand for its ids, such as "
        f"{some(key.ids[:3])}. For the ids, spell them alike. For the rows, {cure}."
    )


def stop(table: Table, ways: Sequence[str], why: str = "") -> InputError:
    """It shows the first rows, and the words to type for each way to read the file."""
    how = "can be read in more than one way" if ways[1:] else "could be misread"
    ask = "Say which, with one of:" if ways[1:] else "If this reading is right, write:"
    opening = " ".join(filter(None, [f"{table.file} {how}.", why, "It starts:"]))
    return InputError("\n".join([opening, table.start, ask, *(f"  {way}" for way in ways)]))


def as_typed(table: Table, reading: Reading) -> dict[str, list[str]]:
    return {role: list(map(table.typed_as, names)) or ["none"] for role, names in reading.items()}


def _cure(table: Table, reading: Reading) -> str:
    """In Python, a column gets its role from its name."""
    if not table.file.in_memory:
        return table.file.saying(as_typed(table, reading)).words
    places, names = list[int](), list[str]()
    for role, each in reading.items():
        places += map(list(table.cells.columns).index, each)
        name = role if role != "rating" else "distance" if falls(table, each) else "similarity"
        names += [name] if len(each) == 1 else [f"{name}_{i}" for i in range(len(each))]
    setting = table.file.flag.lstrip("-")
    if setting == "triplets" and len(reading) < 3:  # A choice needs the other columns too.
        return f"{setting}={setting}.rename(columns={dict(zip(table.cells.columns[places], names, strict=True))})"
    return f"{setting}=pandas.DataFrame({setting}).iloc[:, {places}].set_axis({names}, axis=1)"
