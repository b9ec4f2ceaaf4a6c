"""Which column of a side file has which role: as the user says, as a known layout has it, or as alone is possible."""

from collections.abc import Sequence
from itertools import combinations, product

import pandas as pd

from simlab.data.side import refusals
from simlab.data.side.fit import Fit
from simlab.data.side.keys import is_id_name
from simlab.data.side.layouts import (
    BY_PLACE,
    MARKS,
    MATCHES,
    SIDES,
    ByPlace,
    Form,
    Reading,
    field_of,
    is_called,
    marked,
)
from simlab.data.side.table import Table
from simlab.data.side.words import is_amount
from simlab.lib import InputError, joined, listing

MOST_TRIED = 8
LEAST_CHANCE = 0.5
"""As in Splink, a pair that is given a lower chance of matching is no match."""
LEAST_AGREEMENT, LEAST_OVERLAP = 0.2, 0.7


def decide(fit: Fit, form: Form, also: Sequence[Reading] = (), remarks: Sequence[str] = ()) -> Reading:
    """The one reading, or an InputError that gives the words for each. It then has `remarks`, and `also` first."""
    roles, table = _Roles(fit, form), fit.table
    for layout in BY_PLACE:
        if reading := roles.by_place(layout):
            if len(layout.widths) == 1:
                table.require_even_rows()
            return reading
    table.require_even_rows()
    records = sorted(roles.of_records(), key=lambda it: -sum(table.likelihood(names[0]) for names in it.values()))
    readings = [each | number for each in records for number in roles.of_number(each)]
    if not (readings or also):
        raise refusals.no_reading(fit, form, has_records=bool(records), doubts=roles.doubts)
    if len(readings) != 1 or roles.doubts:
        raise refusals.several_readings(table, form, [*also, *readings], [*remarks, *roles.doubts])
    return readings[0]


def given_roles(table: Table, form: Form, holds_records: bool) -> Reading:
    """Those that the user named. `grade=none` says that no column has that role."""
    file, given = table.file, Reading()
    for role in filter(file.said.__contains__, form.roles):
        is_none = role == form.number and not form.needs_number and file.word(role).lower() == "none"
        names = [] if is_none else [name for each in file.said[role] for name in table.named(each, role)]
        if names[1:] and role != "rating" and not (holds_records and form.number):
            raise InputError(f"In {file.words}, {role} takes one column, not {listing(names)}.")
        given[role] = tuple(names)
    if len({name for names in given.values() for name in names}) < sum(map(len, given.values())):
        raise InputError(f"In {file.words}, one column has two roles. Give each role its own.")
    if not any(given.keys() - {form.number} <= set(shape) for shape in form.shapes):
        raise InputError(
            f"In {file.words}, the roles do not go together. Name {', or '.join(map(joined, form.shapes))}."
        )
    if len({len(given.get(side, " ")) for side in SIDES}) > 1:
        raise InputError(f"In {file.words}, give left and right as many columns as each other.")
    return given


def raters_among(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """All of these columns, or those that are called raters', or none."""
    called = [name for name in names if is_called(name, "raters")]
    return next((tuple(each) for each in (names, called) if _are_raters(table, each)), ())


def _are_raters(table: Table, names: Sequence[str]) -> bool:
    """Whether these columns are called raters' or else, being three or more, are on one scale and agree."""
    if len(names) > 1 and all(is_called(name, "raters") for name in names):
        return True
    if len(names) < 3 or not all(is_amount(cell) for name in names for cell in table.sample(name)):
        return False
    values = pd.DataFrame({name: table.numbers(name) for name in names})
    least, most = values.min(), values.max()
    is_one_scale = most.min() - least.max() >= LEAST_OVERLAP * (most.max() - least.min())
    return bool(is_one_scale and (values.corr() > LEAST_AGREEMENT).all(axis=None))


def other_numbers(table: Table, reading: Reading) -> list[str]:
    """The columns of numbers with no role, less those that are called something that no rating is."""
    names = [name for name in table.names if not any(name in each for each in reading.values())]
    fields = {name for marks in MARKS if marks.has_fields for pair in marked(names, marks) for name in pair}
    unknown = [name for name in names if not (is_called(name, "aside") or is_id_name(name) or name in fields)]
    return [name for name in unknown if table.holds_numbers(name)]


class _Roles:
    def __init__(self, fit: Fit, form: Form) -> None:
        self.fit, self.form, self.table = fit, form, fit.table
        self.given = given_roles(self.table, form, holds_records=not fit.keys)
        taken = {name for names in self.given.values() for name in names}
        self.free = [name for name in self.table.names if name not in taken and len(self.table.sample(name))]
        self.doubts: list[str] = []
        """Why even a single reading must be confirmed."""

    def by_place(self, layout: ByPlace) -> Reading | None:
        """It holds if the columns fit it, and its records vary more than any others that could be the records."""
        table, role = self.table, self.form.number
        if table.has_header or self.form not in layout.forms or len(table.names) not in layout.widths:
            return None
        placed: Reading = {role: (table.names[place - 1],) for role, place in layout.places.items()}
        number = placed.pop(role, ())
        if not all(table.holds_numbers(name) and (role in self.given or self._is_plain(name)) for name in number):
            return None
        if len(ways := self.fit.oriented(placed)) != 1:
            return None
        fewest = max(2, min(table.variety(name) for (name,) in placed.values()))
        rivals = self.fit.rivals(ways[0]) if len(layout.widths) == 1 else []
        has_index = not table.likelihood(table.names[0])  # Then any column without a role could be the first id.
        if any(table.variety(name) >= (2 if has_index and name not in number else fewest) for name in rivals):
            return None
        reading = ways[0] | ({role: number} if role else {})
        return reading if self.given.items() <= reading.items() else None

    def of_records(self) -> list[Reading]:
        shapes = [shape for shape in self.form.shapes if self.given.keys() - {self.form.number} <= set(shape)]
        named = [sum(any(is_called(name, role) for name in self.free) for role in shape) for shape in shapes]
        if len(shapes[0]) == 2 and not max(named) and (found := self._by_marks(shapes[0])):
            return self.fit.best(found + [it for it in self._as_varied(found[0]) if it not in found])
        likeliest = [shape for shape, n in zip(shapes, named, strict=True) if n == max(named)]
        return self.fit.best([reading for shape in likeliest for reading in self._by_names(shape)])

    def _by_marks(self, sides: tuple[str, ...]) -> list[Reading]:
        table, found, unfit = self.table, list[Reading](), list[str]()
        if self.given.keys() >= set(sides):
            return []
        for marks in MARKS:
            pairs = [pair for pair in marked(table.names, marks) if not is_called(pair[0], "raters")]
            if not self.fit.keys:
                pairs = [pair for pair in pairs if not self.fit.are_ids(field_of(*pair), pair[0])]
            ways = [way for left, right in pairs for way in self.fit.oriented({sides[0]: (left,), sides[1]: (right,)})]
            if not self.fit.keys and ways and (marks.has_fields or ways[1:]):
                whole: Reading = dict(zip(sides, zip(*pairs, strict=True), strict=True))
                ways = [whole] if marks.has_fields else [*ways, whole]
            found += ways
            unfit += [name for pair in pairs for name in pair]
        if unfit and not found and self.fit.keys:
            self.doubts.append(f"Its columns {joined(unfit)} hold no pairs of the records' ids.")
        return [each for each in found if all(self.given.get(side, each[side]) == each[side] for side in sides)]

    def _as_varied(self, reading: Reading) -> list[Reading]:
        """Marked columns, such as lang1 and lang2, may only describe two others that hold the records."""
        table, used = self.table, [name for names in reading.values() for name in names]
        rivals = [name for name in self.fit.rivals(reading) if name in self.free and not is_called(name, "aside")]
        least = min(max(map(table.variety, names)) for names in reading.values())
        rivals = [name for name in rivals if name not in used and table.likelihood(name) >= least]
        pairs = [] if self.given.keys() & reading.keys() else combinations(rivals[:MOST_TRIED], 2)
        return [way for pair in pairs for way in self.fit.oriented(dict(zip(reading, zip(pair), strict=True)))]

    def _by_names(self, shape: tuple[str, ...]) -> list[Reading]:
        """A role goes to a column of its name. With none, it may go to any that fits and has no other's name."""
        table, fit = self.table, self.fit
        claimed = {name for name in self.free for role in (*shape, "aside") if is_called(name, role)}
        claimed |= {name for name in self.free if is_called(name, self.form.number) and table.holds_numbers(name)}
        others = [name for name in self.free if name not in claimed and table.variety(name) > 1]
        others.sort(key=lambda name: -table.likelihood(name))
        choices, unnamed = [], set()
        for role in shape:
            called = [] if role in self.given else [name for name in self.free if is_called(name, role)]
            fitting = [self.given[role]] if role in self.given else [(it,) for it in called if fit.holds(it, role)]
            if called and not fitting:
                self.doubts.append(f"Its column {called[0]!r} holds no {'ids of the records' if fit.keys else 'text'}.")
            unnamed |= set() if fitting else {role}
            choices.append(fitting or [(name,) for name in others if fit.holds(name, role)][:MOST_TRIED])
        found = [dict(zip(shape, each, strict=True)) for each in product(*choices) if len(set(each)) == len(shape)]
        if len(fit.keys) > 1 and unnamed == set(shape):
            return [each for each in found if each in fit.oriented(each)]
        if unnamed >= set(SIDES):  # Within one set, it is the same pair either way round.
            return [each for each in found if table.names.index(each["left"][0]) < table.names.index(each["right"][0])]
        return found

    def of_number(self, records: Reading) -> list[Reading]:
        role, table = self.form.number, self.table
        left = [name for name in self.free if not any(name in names for names in records.values())]
        for name in left if not role and records.keys() - self.given.keys() else ():
            if is_called(name, "verdict") and len(table.sample(name)) == 2:
                self.doubts.append(f"If its column {name!r} marks triplets that were judged the other way, swap those.")
        if not role or role in self.given:
            return [{role: self.given[role]} if role else {}]
        called = [name for name in left if is_called(name, role)]
        if empty := [name for name in table.names if is_called(name, role) and not (called or len(table.sample(name)))]:
            self.doubts.append(f"Its column {empty[0]!r} is empty.")
        if called and not any(map(table.holds_numbers, called)):
            self.doubts.append(f"Its column {called[0]!r} holds words. To use it, write them as numbers.")
        called, others = list(filter(table.holds_numbers, called)), other_numbers(table, records)
        choices = self._ratings(called, others) if self.form.needs_number else self._grades(called, others, left)
        return [{role: names} for names in choices]

    def _ratings(self, called: list[str], others: list[str]) -> list[tuple[str, ...]]:
        if called:
            return [(name,) for name in called]
        others = [name for name in others if self.table.variety(name) > 1] or others
        if raters := raters_among(self.table, others):
            return [raters]
        return [*((name,) for name in others), *([tuple(others)] if others[1:] else [])]

    def _grades(self, called: list[str], others: list[str], left: list[str]) -> list[tuple[str, ...]]:
        """A file need have none, so a column is never the grade just for being left over."""
        table = self.table
        if len(called) == 1 and self._is_plain(called[0]):
            return [(called[0],)]
        varied = [name for name in left if len(table.sample(name)) > 1 or table.gaps(name).any()]
        for name in varied:
            is_graded = len(table.sample(name)) <= (3 if self.form is MATCHES else 6)
            if is_graded and not (table.holds_numbers(name) or is_called(name, "aside") or is_called(name, "grade")):
                self.doubts.append(f"If its column {name!r} holds the grades, write them as numbers, with 0 for no.")
        aside = [
            name
            for name in varied
            if is_called(name, "aside") and table.likelihood(name) and table.variety(name) < len(table)
        ]
        others = others or [name for name in aside if table.holds_numbers(name) and self._has_a_no(name)]
        names = called or [name for name in others if name in varied]
        if self.form is MATCHES and (unusable := [name for name in names if not self._has_a_no(name)]):
            self.doubts.append(f"If its column {unusable[0]!r} says which pairs match, write that as 1 and 0.")
            names = [name for name in names if name not in unusable]
        return [*((name,) for name in names), ()]

    def _has_a_no(self, name: str) -> bool:
        if not all(map(is_amount, self.table.sample(name))):
            return True
        return not (self.table.numbers(name) >= LEAST_CHANCE).all()

    def _is_plain(self, name: str) -> bool:
        """Among matches, a score other than 1 and 0 could be the chance of a match, or just a note on a sure one."""
        numbers = [it for it in self.table.sample(name) if is_amount(it)]
        is_yes_or_no = all(it.removesuffix(".0").removesuffix(",0") in ("-1", "0", "1") for it in numbers)
        return self.form is not MATCHES or is_yes_or_no or is_called(name, "probability")
