"""Triplets as an experiment logs them: the records that were shown, and a column for the one that was chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from simlab.data.side.fit import Fit
from simlab.data.side.layouts import SIDES, TRIPLETS, Reading, is_called
from simlab.data.side.roles import given_roles
from simlab.data.side.table import Table
from simlab.lib import InputError, joined

MOST_COLUMNS = 30
OTHERS = {"odd": SIDES, "closer": ("farther",), "farther": ("closer",)}
"""For the role of the chosen record, those of the records that were not chosen."""


def with_choices(fit: Fit) -> tuple[Table, list[Reading], list[str]]:
    """The table with a column for each role, if a choice has a role. Otherwise, the roles that a choice could have.

    Those come with remarks, for a message that asks.
    """
    table, given = fit.table, given_roles(fit.table, TRIPLETS, holds_records=False)
    role_of = {name: role for name in table.names for role in ("anchor", *OTHERS) if is_called(name, role)}
    role_of |= {names[0]: role for role, names in given.items()}
    anchors, chosen = ([it for it in role_of if (role_of[it] == "anchor") == each] for each in (True, False))
    if chosen[1:] or anchors[1:] or len(table.names) > MOST_COLUMNS:
        return table, [], []
    unnamed = [name for name in table.names if name not in role_of and not is_called(name, "aside")]
    offered, remarks = list[Reading](), list[str]()
    for choice in chosen or unnamed:
        shown = sorted((it for it in fit.columns if it in unnamed and it != choice), key=lambda it: -table.variety(it))
        for role, anchor, options in _ways(sorted(shown[: 3 - len(anchors)]), anchors):
            if (picks := _picks(table, choice, options, bool(anchors))) is not None:
                if role_of.get(choice) == role:
                    return _spread(table, {role: (choice,), **anchor}, options, picks), [], []
                offered.append({role: (choice,), **({} if anchors else anchor)})
        if len(shown) + len(anchors) >= 3 and 1 < len(table.sample(choice)) <= 3 and not offered:
            said = f"If its column {choice!r} says which record was chosen, write that as 1 or 2, or as the record."
            if chosen:
                raise InputError(f"{table.file}: {said}")
            remarks.append(said)
    if offered:
        remarks = [f"Its column {next(iter(offered[0].values()))[0]!r} seems to say which record was chosen."]
    return table, offered, remarks


def _ways(shown: list[str], anchors: list[str]) -> Iterator[tuple[str, Reading, list[str]]]:
    """Each role that a choice could have, with any anchor and the columns that it is a choice among."""
    if len(shown) + len(anchors) < 3:
        return
    if not anchors:
        yield "odd", {}, shown
    for anchor, role in product(anchors or shown, ("closer", "farther")):
        yield role, {"anchor": (anchor,)}, [name for name in shown if name != anchor]


def _picks(table: Table, choice: str, shown: list[str], has_anchor: bool) -> np.ndarray | None:
    """Each row's chosen column, or −1 for a gap. A choice is a record, or its column's name, initial or place."""
    chosen, gaps = np.char.lower(np.asarray(table.text(choice), str)), table.gaps(choice, among_ids=True)
    records = [np.char.lower(np.asarray(table.text(name), str)) for name in shown]
    ways: list[Sequence[object]] = [records, [name.lower() for name in shown], [name[0].lower() for name in shown]]
    if has_anchor or len(shown) == 3:  # Otherwise places would not show which column is the anchor.
        ways += ["123"[: len(shown)], "012"[: len(shown)]]
    for way in ways:
        hits = np.array([chosen == each for each in way]) & ~gaps
        is_plain = way is records or (hits.any(axis=1).all() and hits.sum(axis=0).max() == 1)
        if hits.any() and (hits.any(axis=0) | gaps).all() and is_plain:
            return np.where(gaps, -1, hits.argmax(axis=0))
    return None


def _spread(table: Table, reading: Reading, shown: list[str], picks: np.ndarray) -> Table:
    (role, (choice,)), *anchor = reading.items()
    cells, rows = table.cells[shown].to_numpy(object), np.arange(len(table))
    order = np.argsort(np.arange(len(shown)) != picks[:, None], axis=1, kind="stable")
    values = np.where(picks[:, None] < 0, "", cells[rows[:, None], order])
    names = dict(zip([role, *OTHERS[role]], [choice, "another shown", "the last shown"], strict=False))
    spread = pd.DataFrame(values, table.cells.index, list(names.values()))
    spread = spread.assign(**{name: table.cells[name] for _, (name,) in anchor})
    said = {**table.file.said, **reading, **{each: [name] for each, name in names.items()}}
    note = f"{table.file}: column {choice!r} chooses among {joined(shown)}, in that order."
    return replace(
        table, file=replace(table.file, said=said), cells=spread, has_header=True, notes=(*table.notes, note)
    )
