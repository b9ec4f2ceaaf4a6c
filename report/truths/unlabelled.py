"""The twin of a study with no truth. No measure is wrong, so a case only shows how far two of them differ."""

from collections.abc import Mapping

from simlab.report.truths.twin import Neighbour, Twin


class Neighbourhoods(Twin):
    nouns, roles, errors = ("record", "records"), ("record",), ()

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
        return [Neighbour(row, f"{place}.") for place, row in enumerate(rows, 1)]

    def totals(self, name: str) -> dict[str, str]:
        return {}

    def columns(self) -> Mapping[str, object]:
        ids, outcomes = self.known.ids, self.known.outcomes
        return {
            f"{name}: nearest": [" ".join(ids[row][1] for row in rows) for rows in found.values["neighbours"].tolist()]
            for name, found in outcomes.items()
        }
