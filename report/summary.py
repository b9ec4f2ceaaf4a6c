"""The answer as plain text: for each conclusion a table, a few sentences, and the cautions."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from rich.cells import cell_len

from simlab.evaluation.verdict import ALPHA
from simlab.experiment.results.findings import MOST_IN_DETAIL, Findings
from simlab.lib import count, printable
from simlab.report.improving import Improving
from simlab.report.numbers import p_value
from simlab.report.ranking import Ranking, Row

CAUTION = "Caution: "
MOST_IN_HEADING = 10
WIDTH = 80


def in_detail(results: Findings) -> list[str]:
    """The datasets that are reported one by one. Those of a suite are left to the report."""
    return [] if results.overall and len(results.overall.means) > MOST_IN_DETAIL else list(results.datasets)


def rankings(results: Findings) -> list[Ranking]:
    """The answer across datasets comes last."""
    each = [Ranking.on(results, name) for name in in_detail(results) if name in results.answers]
    return [*each, across] if (across := Ranking.across(results)) else each


def summary(results: Findings) -> list[list[str]]:
    answers = [
        [*table(each), *_wrapped(key(each)), "", *_wrapped(prose(each)), *improving(each)] for each in rankings(results)
    ]
    return [*descriptions(results), *answers]


def use_line(results: Findings, saved: Path | None = None) -> str:
    """How to put the winner to work, unless it is no better than guessing."""
    answer = results.overall or next(iter(results.answers.values()), None)
    if not (answer and answer.recipe) or answer.standing(answer.first).guessing:
        return ""
    where = f"simlab.load_results({str(saved)!r})" if saved else "results"
    if len(results.datasets) > 1:
        dataset = next(iter(results.overall.datasets if results.overall else results.answers))
        return printable(f"To put {answer.first} to work: {answer.line_for(dataset, where)}")
    how = "give --apply FILE in place of --final" if results.study.final else "add --apply FILE"
    return printable(f"To put {answer.first} to work{f', {how}, or in Python' if saved else ''}: best = {where}.best()")


def descriptions(results: Findings) -> list[list[str]]:
    """For each dataset that has no truth."""
    found = []
    for dataset in results.agreement:
        (first, *_), notes = results.details[dataset].listings, results.details[dataset].notes
        heading = printable(f"{dataset}: {first.title}.")
        found.append([heading, *_aligned([first.header, *first.rows]), *wrap(notes[0]), "", *_wrapped(notes[1:])])
    return found


def _wrapped(paragraphs: list[str]) -> list[str]:
    return [line for each in paragraphs for line in wrap(each)]


def wrap(paragraph: str) -> list[str]:
    """Flags and names are kept whole."""
    return textwrap.wrap(paragraph, WIDTH, break_long_words=False, break_on_hyphens=False)


def prose(ranking: Ranking) -> list[str]:
    lines = [*ranking.sentences, *(CAUTION + each for each in ranking.answer.cautions)]
    return list(map(printable, lines))


def improving(ranking: Ranking) -> list[str]:
    """Each part follows an empty line."""
    parts = found.parts() if (found := Improving.of(ranking)) else []
    return [line for it in parts for line in ("", *wrap(printable(it.text)), *(_aligned(it.rows) if it.rows else ()))]


def table(ranking: Ranking) -> list[str]:
    """A heading, and a line for each measure."""
    heading = f"{ranking.dataset or 'Across ' + count(len(ranking.datasets), 'dataset')}: {ranking.title}"
    heading += "." if ranking.sign > 0 else ". Lower is better."
    if ranking.guess is not None:
        heading += f" {ranking.guessing.capitalize()} scores {ranking.numbers.plain(ranking.guess)}."
    return [printable(heading), *_aligned([_header(ranking), *(_cells(ranking, row) for row in ranking.rows)])]


def key(ranking: Ranking) -> list[str]:
    """What the table's marks and words mean."""
    rows, subject = ranking.rows, ranking.answer.subject
    marks = {
        "* Could be the best.": any(row.contender for row in rows),
        "+ Learns from the labels.": any(row.uses_labels for row in rows),
    }
    lines = [" ".join(meaning for meaning, used in marks.items() if used)]
    if ranking.gaps and len(subject) > MOST_IN_HEADING:
        lines.append(f"Each gap and verdict is against {subject}.")
    if ranking.gaps and not ranking.dataset:
        lines.append(f"The order is by mean rank. Wins and losses are each row's, against {subject}.")
        lines.append("Verdicts and p are by Wilcoxon's signed-rank test.")
    return [printable(line) for line in (*lines, *ranking.notes) if line]


def _header(ranking: Ranking) -> list[str]:
    subject = ranking.answer.subject
    to, against = (f" to {subject}", f"against {subject}") if len(subject) <= MOST_IN_HEADING else ("", "verdict")
    if ranking.dataset is None:
        return ["measure", "score", "mean rank", *(["wins-ties-losses", "p", against] if ranking.gaps else [])]
    interval = f" ({1 - ALPHA:.0%} interval)" if any(gap.low is not None for gap in ranking.gaps) else ""
    return ["measure", "score", *([f"gap{to}{interval}", against] if ranking.gaps else [])]


def _cells(ranking: Ranking, row: Row) -> list[str]:
    marks = {"*": row.contender, "+": row.uses_labels}
    name = " ".join([row.name, *(mark for mark, shown in marks.items() if shown)])
    cells, gap = [name, ranking.numbers.plain(row.score)], row.gap
    if ranking.dataset:
        return [*cells, ranking.numbers.gap(gap), row.words] if gap else cells
    everywhere = row.standing.datasets == len(ranking.datasets)
    cells.append(f"{row.standing.rank:.1f}" if everywhere else f"{row.standing.rank:.1f} on {row.standing.datasets}")
    return [*cells, f"{gap.wins}-{gap.ties}-{gap.losses}", p_value(gap.p or 0), row.words] if gap else cells


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(cell_len(row[i]) for row in cells if i < len(row)) for i in range(len(cells[0]))]
    padded = (
        (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False)) for row in cells
    )
    return ["  ".join(row).rstrip() for row in padded]
