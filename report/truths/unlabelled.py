"""The twin of a study with no truth. No measure is wrong, so a case only shows how far two of them differ."""

from collections.abc import Mapping
from functools import cached_property

from simlab.report.truths.twin import Neighbour, Twin


class Neighbourhoods(Twin):
    nouns, roles, errors = ("record", "records"), ("record",), ()

    @cached_property
    def measures(self) -> list[str]:
        """The first that was named, and then the others from the one that agrees least with it."""
        first, *others = self.known.outcomes
        shared = {it.other: it.neighbours for it in self.results.agreement[self.dataset] if it.measure == first}
        return [first, *sorted(others, key=shared.__getitem__)]

    @property
    def guide(self) -> str:
        return (
            f"Under each measure are the record’s nearest among the {self.known.total:,} that were compared. "
            "Read both lists, and judge for yourself which is more like the record."
        )

    def truth(self, case: int) -> str:
        return ""

    def said(self, name: str, case: int) -> str:
        return ""

    def neighbours(self, name: str, case: int) -> list[Neighbour]:
        rows = self.known.outcomes[name].values["neighbours"][case].tolist()
        return [Neighbour(row, f"{place}") for place, row in enumerate(rows, 1)]

    def totals(self, name: str) -> dict[str, str]:
        return {}

    def columns(self) -> Mapping[str, object]:
        ids, outcomes = self.known.ids, self.known.outcomes
        return {
            f"{name}: nearest": [" ".join(ids[row][1] for row in rows) for rows in found.values["neighbours"].tolist()]
            for name, found in outcomes.items()
        }
