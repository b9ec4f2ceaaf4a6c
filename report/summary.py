"""The answer as plain text: for each conclusion a table, at most three sentences, and the cautions."""

from collections.abc import Sequence

from rich.cells import cell_len

from simlab.experiment.results.findings import Findings
from simlab.lib import printable
from simlab.report.numbers import p_value
from simlab.report.ranking import Ranking, Row

CAUTION = "Caution: "
MOST_IN_DETAIL = 4
MOST_IN_HEADING = 16


def in_detail(results: Findings) -> list[str]:
    """The datasets that are reported one by one. Those of a suite are left to the report."""
    return [] if len(results.answers) > MOST_IN_DETAIL else list(results.datasets)


def rankings(results: Findings) -> list[Ranking]:
    """The answer across datasets comes last."""
    each = [Ranking.on(results, name) for name in in_detail(results) if name in results.answers]
    return [*each, across] if (across := Ranking.across(results)) else each


def summary(results: Findings) -> list[list[str]]:
    return [[*table(each), "", *prose(each)] for each in rankings(results)]


def prose(ranking: Ranking) -> list[str]:
    lines = [*ranking.sentences, *(CAUTION + each for each in ranking.answer.cautions)]
    return list(map(printable, lines))


def table(ranking: Ranking) -> list[str]:
    """A heading, a line for each measure, and a key."""
    answer, subject = ranking.answer, ranking.answer.subject
    heading = f"{ranking.dataset or f'Across {len(ranking.datasets)} datasets'}: {answer.title}"
    heading += "." if ranking.sign > 0 else ". Lower is better."
    if ranking.guess is not None:
        heading += f" Guessing scores {ranking.numbers.plain(ranking.guess)}."
    lines = _aligned([_header(ranking), *(_cells(ranking, row) for row in ranking.rows)])
    key = ["* Could be the best."] if len(ranking.rows) > 1 else []
    if any(row.uses_labels for row in ranking.rows):
        key.append("+ Learns from the labels.")
    if ranking.gaps and len(subject) > MOST_IN_HEADING:
        key.append(f"Each gap and verdict is against {subject}.")
    return [printable(heading), *lines, *map(printable, filter(None, [" ".join(key), *ranking.choices]))]


def _header(ranking: Ranking) -> list[str]:
    subject = ranking.answer.subject
    to, against = (f" to {subject}", f"against {subject}") if len(subject) <= MOST_IN_HEADING else ("", "verdict")
    if ranking.dataset is None:
        return ["measure", "score", "mean rank", *(["won-tied-lost", "p", against] if ranking.gaps else [])]
    interval = " (95% interval)" if any(gap.low is not None for gap in ranking.gaps) else ""
    return ["measure", "score", *([f"gap{to}{interval}", against] if ranking.gaps else [])]


def _cells(ranking: Ranking, row: Row) -> list[str]:
    marks = {"*": row.contender and len(ranking.rows) > 1, "+": row.uses_labels}
    name = " ".join([row.name, *(mark for mark, shown in marks.items() if shown)])
    cells, gap = [name, ranking.numbers.plain(row.standing.mean)], row.gap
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
