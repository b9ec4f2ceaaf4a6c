"""Triplets as an experiment logs them: the records that were shown, and a column for the one that was chosen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.side.fit import Fit
from simlab.data.side.layouts import SIDES, TRIPLETS, Reading, is_called
from simlab.data.side.roles import given_roles
from simlab.data.side.table import Table

MOST_COLUMNS = 30
OTHERS = {"odd": SIDES, "closer": ("farther",), "farther": ("closer",)}
"""For the role of the chosen record, those of the records that were not chosen."""


def with_choices(fit: Fit) -> tuple[Table, list[Reading]]:
    """The table with a column for each role, if a choice has a role. Otherwise, the roles that a choice could have."""
    table, given = fit.table, given_roles(fit.table, TRIPLETS, holds_records=False)
    role_of = {name: role for name in table.names for role in ("anchor", *OTHERS) if is_called(name, role)}
    role_of |= {names[0]: role for role, names in given.items()}
    if len(set(role_of.values()) - {"anchor"}) > 1 or len(table.names) > MOST_COLUMNS:
        return table, []
    unnamed = [name for name in table.names if name not in role_of and not is_called(name, "aside")]
    roles = ["closer", "farther"] if "anchor" in role_of.values() else ["odd"]
    offered: list[Reading] = []
    for choice in [name for name, role in role_of.items() if role in roles] or unnamed:
        shown = [name for name in fit.columns if name in unnamed and name != choice]
        shown = sorted(sorted(shown, key=lambda name: -table.variety(name))[: len(OTHERS[roles[0]]) + 1])
        if len(shown) <= len(OTHERS[roles[0]]) or (picks := _picks(table, choice, shown)) is None:
            continue
        if choice in role_of:
            return _spread(table, role_of[choice], choice, shown, picks), []
        offered += [{role: (choice,)} for role in roles]
    return table, offered


def _picks(table: Table, choice: str, shown: list[str]) -> np.ndarray | None:
    """Each row's chosen column, or −1 for a gap. A choice is a record, a column's name, or its place among those."""
    chosen, gaps = table.text(choice).astype(object).to_numpy(), table.gaps(choice)
    ways: list[Sequence[object]] = [
        [table.text(name).astype(object).to_numpy() for name in shown],
        shown,
        ["1", "2", "3"][: len(shown)],
    ]
    ways += [["0", "1", "2"]] if len(shown) == 3 else []  # Of two, 1 could as well mean yes.
    for way in ways:
        hits = np.array([chosen == each for each in way]) & ~gaps
        if (hits.any(axis=0) | gaps).all() and (way is ways[0] or hits.any(axis=1).all()) and hits.any():
            return np.where(gaps, -1, hits.argmax(axis=0))
    return None


def _spread(table: Table, role: str, choice: str, shown: list[str], picks: np.ndarray) -> Table:
    cells, rows = table.cells[shown].to_numpy(object), np.arange(len(table))
    order = np.argsort(np.arange(len(shown)) != picks[:, None], axis=1, kind="stable")
    spread = pd.DataFrame(np.where(picks[:, None] < 0, "", cells[rows[:, None], order]), table.cells.index)
    spread.columns = pd.Index([role, *OTHERS[role]])
    rest = table.cells[table.names].drop(columns=[choice, *shown])
    said = {key: values for key, values in table.file.said.items() if key != role}
    if "anchor" in said:
        said["anchor"] = table.named(table.file.word("anchor"), "anchor")
    return replace(
        table,
        file=replace(table.file, said=said | {each: [each] for each in spread.columns}),
        cells=pd.concat([rest.drop(columns=spread.columns, errors="ignore"), spread], axis=1),
        has_header=True,
        notes=(*table.notes, f"{table.file}: column {choice!r} gives the {role} one of {', '.join(shown)}."),
    )
