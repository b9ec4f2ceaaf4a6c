"""A paper's paragraph on its results, with the intervals. It says what the conclusions say."""

from collections.abc import Iterator

from simlab.evaluation.score import score_title
from simlab.evaluation.verdict import ALPHA, Verdict
from simlab.experiment.results.findings import Findings
from simlab.lib import joined, printable
from simlab.report import latex
from simlab.report.numbers import Numbers, p_equals
from simlab.report.ranking import Ranking, Row
from simlab.report.summary import in_detail

MOST_LISTED = 8
OF_THE_SUBJECT = {"worse": "was better than", "better": "was worse than"}
"""By the verdict on a rival."""


def outcome(results: Findings) -> str:
    """LaTeX, with a sentence a line. The cautions go above it as comments, for the author."""
    described = [Ranking.on(results, name) for name in in_detail(results) if name in results.answers]
    if results.overall:
        described.append(Ranking(results, results.overall))
    cautions = dict.fromkeys(latex.without_advice(it) for each in described for it in each.answer.cautions)
    sentences = [latex.text(sentence) for each in described for sentence in _sentences(each)]
    comments = [f"% Caution: {printable(each)}" for each in cautions if each]
    return "\n".join([*comments, latex.paragraphs([r"\paragraph{Results.}", *sentences])]) if sentences else ""


def _sentences(ranking: Ranking) -> Iterator[str]:
    answer, subject = ranking.answer, ranking.subject
    score = f"{ranking.title} was {ranking.numbers.plain(subject.score)}"
    if len(ranking.rows) == 1:
        yield f"The {score} for {subject.name} {ranking.where}."
        yield from [latex.without_advice(f"This may mislead, since {answer.withheld}.")] if answer.withheld else []
        return
    rank = "" if ranking.dataset else f" by mean rank ({subject.standing.rank:.2f})"
    where = ranking.where[0].upper() + ranking.where[1:]
    yield f"{where}, {subject.name} ranked {ranking.place}{rank}, and its {score}."
    for verdict, words in OF_THE_SUBJECT.items():
        if found := [gap for gap in ranking.gaps if gap.verdict == verdict]:
            yield f"In {score_title(answer.score)}, it {words} {_listed(ranking, found)}."
    undecided = [row for row in ranking.rows if row.gap and row.verdict == "inconclusive"]
    if gaps := _gaps(undecided, equivalent=True):
        yield f"It was within {answer.margin:g} of {_listed(ranking, gaps)}."
    if gaps := _gaps(undecided, equivalent=False):
        yield f"It was not shown to differ in {score_title(answer.score)} from {_listed(ranking, gaps)}."
    if answer.withheld:
        yield latex.without_advice(f"We give no verdicts, since {answer.withheld}.")
    elif ranking.rows[0].standing.guessing:
        yield "Even the best score was not shown to be better than guessing."
    elif len(answer.contenders) < min(len(ranking.rows), MOST_LISTED + 1):
        yield f"With {1 - ALPHA:.0%} confidence, the best of these measures is {joined(answer.contenders, 'or')}."
    if ranking.brier_gaps:
        yield f"In a separate test of the Brier score, {subject.name} {_by_brier(ranking)}."


def _by_brier(ranking: Ranking) -> str:
    clauses = [
        f"{words} {_listed(ranking, found)}"
        for verdict, words in OF_THE_SUBJECT.items()
        if (found := [gap for gap in ranking.brier_gaps if gap.verdict == verdict])
    ]
    return ", and ".join(clauses) or "was not shown to differ from any other measure"


def _gaps(rows: list[Row], equivalent: bool) -> list[Verdict]:
    return [row.gap for row in rows if row.gap and row.gap.equivalent == equivalent]


def _listed(ranking: Ranking, gaps: list[Verdict]) -> str:
    """Each rival, with the subject's score less its own. The first says what the numbers are."""
    items = []
    for i, gap in enumerate(each.mirrored() for each in gaps[:MOST_LISTED]):
        numbers = ranking.numbers if gap.score == ranking.answer.score else Numbers()
        if gap.p is not None:
            record = f"{gap.wins}/{gap.ties}/{gap.losses}"
            evidence = (
                f"{record}, {p_equals(gap.p)}"
                if i
                else f"{gap.measure} won/tied/lost on {record} datasets, corrected {p_equals(gap.p)}"
            )
        else:
            difference, _, interval = numbers.gap(gap).rstrip(")").partition(" (")
            parts = (
                [difference, interval]
                if i
                else [
                    f"{gap.measure} less {gap.rival}: {difference}",
                    interval and f"{1 - ALPHA:.0%} interval {interval}",
                ]
            )
            evidence = ", ".join(filter(None, parts))
        items.append(f"{gap.rival} ({evidence})")
    items += [f"{len(gaps) - MOST_LISTED} more"] if len(gaps) > MOST_LISTED else []
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
