"""Why the subject stands as it does against its strongest rival, from the cases that the study recorded."""

from typing import NamedTuple

from simlab.evaluation.verdict import OPPOSITE
from simlab.experiment.planning.naming import TWIN
from simlab.experiment.results.conclusion import Overall
from simlab.report.ranking import Ranking
from simlab.report.truths.twin import twin_of


class Reason(NamedTuple):
    question: str
    answer: str


def reason(ranking: Ranking) -> Reason | None:
    """None where there are no verdicts, or no cases."""
    name = ranking.subject.name
    rival = next((row for row in ranking.rows if row.gap and row.name != name + TWIN), None)
    if not (rival and (facts := _facts(ranking, name, rival.name))):
        return None
    if rival.verdict == "inconclusive":
        return Reason(f"Why is there no clear gap to {rival.name}?", f"{facts} A gap of this size could be luck.")
    return Reason(f"Why is it {OPPOSITE[rival.verdict]} than {rival.name}?", facts)


def _facts(ranking: Ranking, name: str, rival: str) -> str:
    if isinstance(ranking.answer, Overall):
        return _across(ranking, ranking.answer, name, rival)
    twin = twin_of(ranking.results, str(ranking.dataset))
    return twin.why(name, rival) if twin and {name, rival} <= set(twin.measures) else ""


def _across(ranking: Ranking, overall: Overall, name: str, rival: str) -> str:
    means = {each: overall.means[each] for each in overall.datasets if {name, rival} <= overall.means[each].keys()}
    leads = {dataset: ranking.sign * (row[name] - row[rival]) for dataset, row in means.items()}
    if ranking.is_relative:
        leads = {dataset: lead / (abs(means[dataset][rival]) or 1) for dataset, lead in leads.items()}
    gap, order = overall.against(name)[rival], sorted(leads, key=leads.__getitem__)
    ends = [f"its widest lead is on {order[-1]}"] if gap.wins else []
    ends += [f"its widest loss is on {order[0]}"] if gap.losses else []
    said = f"{name} scores better than {rival} on {gap.wins} of the {len(means)} datasets, and worse on {gap.losses}"
    return f"{said}; {', and '.join(ends)}." if ends else f"{said}."
