"""Comparing measures cell by cell."""

import math
from collections.abc import Mapping, Sequence

from simlab.evaluation.statistics import Judgement
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.answer import Pair, over_repeats
from simlab.experiment.results.findings import CellResult, Comparison

Cells = Mapping[str, Mapping[str, CellResult]]


def compare(plan: Plan, cells: Cells, answered: Mapping[Pair, Judgement]) -> tuple[list[Comparison], list[Comparison]]:
    """Each measure against the baseline, and each of the user's against every built-in one.

    In the answer's cell the judgements are the answer's own, so the two cannot disagree.
    """

    def family(name: str, others: Sequence[str]) -> list[Comparison]:
        """A measure against the others, in every cell that both finished."""
        finished = {key: {each for each in row if row[each].metrics} for key, row in cells.items()}
        pairs = [(key, other) for other in others for key in cells if {name, other} <= finished[key]]
        judged = {(plan.answer_cell.key, other): answered[name, other] for other in others if (name, other) in answered}
        rest = [pair for pair in pairs if pair not in judged]
        judged |= zip(
            rest, over_repeats(plan, [(cells[key][name], cells[key][other]) for key, other in rest]), strict=True
        )
        return [
            _comparison(plan, key, cells[key][name].main_metric, name, other, judged[key, other])
            for key, other in pairs
        ]

    builtin = [each.name for each in plan.measures if not each.own]
    names = [each.name for each in plan.measures]
    return (
        [each for name in names if name != plan.baseline for each in family(name, [plan.baseline])],
        [each for name in names if name not in builtin for each in family(name, builtin)],
    )


def _comparison(plan: Plan, key: str, metric: str, name: str, other: str, it: Judgement) -> Comparison:
    per_record = key == plan.answer_cell.key and not plan.answer_cell.is_clustering
    reason = None if it.verdict != "inconclusive" else _records_needed(it) if per_record else _why_not(plan, it)
    return Comparison(key, metric, name, other, it.difference, it.low, it.high, it.verdict, reason, it.repeats_needed)


def _records_needed(judgement: Judgement) -> str:
    if judgement.records_needed:
        return f"About {judgement.records_needed:,} scored records could give a verdict, if this gap is real."
    return "The scores are too close to say how many records would give a verdict."


def _why_not(plan: Plan, judgement: Judgement) -> str:
    if judgement.uninformative:
        return "The clusters that score higher are degenerate or no better than chance, which is no win."
    if math.isinf(plan.splitter.overlap(2)):
        cure = "a smaller --n-test" if plan.study.sampling == "random" else "--sampling random"
        return f"Scoring the same records each time gives no verdict. Use {cure}, with --repeats 5 or more."
    if plan.sizes.repeats == 1:
        return "One run gives no verdict. Use --repeats 5 or more."
    if judgement.identical:
        return "The scores are identical, so more repeats would not help."
    if judgement.repeats_needed:
        return f"About {judgement.repeats_needed} repeats could give a verdict, if this gap is real."
    return "More repeats are unlikely to give a verdict; a gap this small takes a larger dataset."
