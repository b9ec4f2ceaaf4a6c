"""Comparing measures cell by cell."""

from collections.abc import Mapping, Sequence

from simlab.evaluation.cells import CellResult
from simlab.evaluation.repeats import RepeatsTest
from simlab.evaluation.verdict import Pair, Verdict
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.findings import Comparison

Cells = Mapping[str, Mapping[str, CellResult]]


def compare(plan: Plan, cells: Cells, answered: Mapping[Pair, Verdict]) -> tuple[list[Comparison], list[Comparison]]:
    """Each measure against the baseline, and each of the user's against every built-in one.

    In the answer's cell the verdicts are the answer's own, so the two cannot disagree.
    """
    test = RepeatsTest(plan.splitter.overlap, plan.sizes.n_test)
    finished = {key: {each for each in row if row[each].metrics} for key, row in cells.items()}

    def family(name: str, others: Sequence[str]) -> list[Comparison]:
        """A measure against the others, in every cell that both finished."""
        wanted = [(key, other) for other in others for key in cells if {name, other} <= finished[key]]
        found = {(plan.answer_cell.key, other): answered[name, other] for other in others if (name, other) in answered}
        rest = [each for each in wanted if each not in found]
        verdicts = test.judge([((name, other), cells[key][name], cells[key][other]) for key, other in rest])
        found |= zip(rest, verdicts, strict=True)
        return [Comparison.of(key, found[key, other]) for key, other in wanted]

    builtin = [each.name for each in plan.measures if not each.own]
    names = [each.name for each in plan.measures]
    return (
        [each for name in names if name != plan.baseline for each in family(name, [plan.baseline])],
        [each for name in names if name not in builtin for each in family(name, builtin)],
    )
