"""Which columns of a side file could hold its records."""

import re
from collections.abc import Sequence

import numpy as np

from simlab.data.side.keys import Keys, Rank, is_id_name
from simlab.data.side.layouts import Reading
from simlab.data.side.table import Table
from simlab.data.tidy.ids import are_codes

CLEARLY_FEWER = 0.9
FILE_NAME = re.compile(r"(?i)\S+\.(png|jpe?g|txt)")


class Fit:
    """`keys` are those of the one or two sets of records that the file's ids name. With none, it holds the records."""

    def __init__(self, table: Table, keys: Sequence[Keys]) -> None:
        self.table, self.keys = table, keys
        self._ranks = [{name: each.rank_of(table.sample(name)) for name in table.names} for each in keys]
        if not keys:
            self._ranks = [{name: Rank.CALLED_ID if self._holds_text(name) else None for name in table.names}]

    def _holds_text(self, name: str) -> bool:
        return bool(len(self.table.sample(name))) and not (self.table.holds_numbers(name) or self.are_ids(name, name))

    def are_ids(self, called: str, name: str) -> bool:
        """Whether a column that is `called` so holds ids or files' names, and no part of a record."""
        values = self.table.sample(name)
        are_files = 2 * sum(bool(FILE_NAME.fullmatch(value)) for value in values) > len(values)
        return are_files or (is_id_name(called.rstrip("123_ ")) and are_codes(values))

    @property
    def columns(self) -> list[str]:
        """Those that could hold any role's records."""
        return [name for name in self.table.names if any(ranks[name] is not None for ranks in self._ranks)]

    def rank(self, name: str, role: str) -> Rank | None:
        """That of the key by which a column would give a role's records."""
        return self._ranks[-1 if role in ("right", "document") else 0][name]

    def holds(self, name: str, role: str) -> bool:
        return self.rank(name, role) is not None

    def best(self, readings: list[Reading]) -> list[Reading]:
        """Those by the best keys. So row numbers serve only if nothing else fits."""
        costs = [sum(self.rank(names[0], role) or 0 for role, names in each.items()) for each in readings]
        return [each for each, cost in zip(readings, costs, strict=True) if cost == min(costs)]

    def rivals(self, reading: Reading) -> list[str]:
        """The other columns that could as well hold the records of one of its roles."""
        ours = {role: self.rank(names[0], role) or 0 for role, names in reading.items()}
        others = [name for name in self.columns if (name,) not in reading.values()]
        return [
            it
            for it in others
            if any(self.holds(it, role) and (self.rank(it, role) or 0) <= ours[role] for role in ours)
        ]

    def oriented(self, reading: Reading) -> list[Reading]:
        """The reading, if it fits. Between two sets, its sides may be the other way round if more rows then join."""
        ways = [reading]
        if len(self.keys) > 1:
            swapped = dict(zip(reading, reversed(reading.values()), strict=True))
            ours, theirs = self._joining(reading), self._joining(swapped)
            if ours < theirs:
                ways = [swapped] if ours < CLEARLY_FEWER * theirs else [reading, swapped]
        return [way for way in ways if all(self.holds(names[0], role) for role, names in way.items())]

    def _joining(self, reading: Reading) -> float:
        """About what share of its pairs of ids would be found."""
        shares = []
        for keys, (role, (name,)) in zip(self.keys, reading.items(), strict=True):
            ids, rank = self.table.sample(name), self.rank(name, role)
            shares.append(max((key.found(ids) / len(ids) for key in keys.all if key.rank == rank), default=0))
        return float(np.prod(shares))
