"""Comparing measures cell by cell."""

from collections.abc import Sequence

from simlab.evaluation.evidence import Evidence
from simlab.experiment.results.answer import MeasureTests
from simlab.experiment.results.findings import Comparison, Findings


def add_verdicts(findings: Findings, dataset: str, evidence: Evidence) -> None:
    """Add a dataset's answer, and in each cell every measure against the baseline and the user's against the rest.

    In the answer's cell the verdicts are the answer's own, so the two cannot disagree.
    """
    tests, cells, facts = MeasureTests(findings, dataset, evidence), findings.cells(dataset), findings.datasets[dataset]
    finished = {key: {each for each in row if row[each].metrics} for key, row in cells.items()}

    def family(name: str, others: Sequence[str]) -> list[Comparison]:
        """A measure against the others, in every cell that both finished."""
        wanted = [(key, other) for other in others for key in cells if {name, other} <= finished[key]]
        rest = [(key, other) for key, other in wanted if key != tests.procedure.cell]
        pairs = [((name, it), cells[key][name], cells[key][it]) for key, it in rest]
        verdicts = evidence.over_repeats.judge(pairs) if evidence.over_repeats else []
        found = dict(zip(rest, verdicts, strict=True))
        return [
            Comparison.of(key, found.get((key, other)) or tests.verdicts[tests.score.name, (name, other)])
            for key, other in wanted
        ]

    rivals = [name for name, each in facts.measures.items() if not each.own]
    for name in () if tests.procedure.withheld else facts.measures:
        findings.comparisons.extend(family(name, [facts.baseline] if name != facts.baseline else []))
        findings.challenges.extend(family(name, rivals if name not in rivals else []))
    if tests.shown:
        findings.answers[dataset], findings.grounds[dataset] = tests.answer(), evidence.packed()
