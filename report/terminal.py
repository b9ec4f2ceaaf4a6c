"""The tables and the answer that end a run."""

from rich.cells import cell_len
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from simlab.evaluation.score import score_title
from simlab.experiment.results.findings import Findings, Overall
from simlab.lib import console, printable
from simlab.report.sentences import CAUTION, in_detail, signed, summary
from simlab.report.tables import Entry, Section, Table, left_out, result_table


def print_results(results: Findings) -> None:
    for dataset in in_detail(results):
        table = result_table(results, dataset)
        if not table.sections:
            continue
        entries = [entry for section in table.sections for row in section.rows.values() for entry in row]
        key = ["* The best of its column."] * any(entry.best for entry in entries)
        console.print(Text.assemble("\n", (printable(dataset), "bold"), f": {table.caption}"), soft_wrap=True)
        _print_table(table)
        console.print(printable(" ".join(key + table.notes)), style="dim")
    if results.overall and len(results.overall.means) > 2:
        _print_overall(results, results.overall)
    for dataset, reason in results.failures.items():
        console.print(printable(f"{dataset} could not run. {reason}"), style="yellow")


def print_answers(results: Findings) -> None:
    for lines in summary(results):
        console.print()
        for line in lines:
            console.print(printable(line), style="yellow" if line.startswith(CAUTION) else None)


def _print_overall(results: Findings, overall: Overall) -> None:
    """The ranking, with the record of the user's best measure against each rival, or of each against the baseline."""
    first = overall.verdicts[0] if overall.verdicts else None
    own = first and any(
        it.measures[first.measure].own for it in results.datasets.values() if first.measure in it.measures
    )
    contests = {
        it.rival if own else it.measure: it
        for it in overall.verdicts
        if not own or (first and it.measure == first.measure)
    }
    versus = "" if not first else f"{first.measure} against it" if own else f"against {first.rival}"
    grid = RichTable(
        Column(overflow="fold", min_width=min(24, max(len(each.measure) for each in overall.ranking))),
        score_title(overall.score),
        "rank",
        "datasets",
        Column(Text(printable(versus))),
        "won-tied-lost",
        "p",
        box=None,
        pad_edge=False,
    )
    for each in overall.ranking:
        it = contests.get(each.measure)
        record = (
            [
                f"{signed(it.difference)} {Entry('', verdict=it.verdict).arrow}",
                f"{it.wins}-{it.ties}-{it.losses}",
                "<0.001" if it.p < 0.001 else f"{it.p:.3f}",
            ]
            if it
            else []
        )
        grid.add_row(Text(printable(each.measure)), f"{each.mean:.3f}", f"{each.rank:.1f}", str(each.datasets), *record)
    console.print(f"\nAcross {len(overall.means)} datasets", style="bold")
    console.print(grid)
    console.print(
        "Means over the datasets. ▲ Better and ▼ worse, by Wilcoxon's test with Holm's correction.", style="dim"
    )
    for line in left_out(results):
        console.print(printable(line), style="dim")


def _print_table(table: Table) -> None:
    """A line for each measure. Algorithms stand side by side as far as they fit, and then continue below."""
    names = [Text(printable(name)) for name in ("", "", *table.measures)]
    names_width = max(name.cell_len for name in names) + 2
    lines: list[Text] = []
    for block in map(_block, table.sections):
        if lines and lines[0].cell_len + block[0].cell_len > console.width:
            _print_lines(lines)
            lines = []
        lines = [
            line + part
            for line, part in zip(lines or [_padded(name, names_width) for name in names], block, strict=True)
        ]
    _print_lines(lines)


def _print_lines(lines: list[Text]) -> None:
    for line in lines:
        line.rstrip()
        console.print(line, soft_wrap=True)


def _block(section: Section) -> list[Text]:
    """An algorithm's title, its transformations, and its scores for each measure, all of one width."""
    columns = [[Text(printable(name), "dim"), *map(_text, entries)] for name, entries in section.rows.items()]
    columns = [[_padded(cell, max(each.cell_len for each in column) + 1) for cell in column] for column in columns]
    lines = [Text(printable(section.title), "italic"), *(Text().join(cells) for cells in zip(*columns, strict=True))]
    return [_padded(line, max(cell_len(section.title), lines[1].cell_len) + 2) for line in lines]


def _padded(text: Text, width: int) -> Text:
    return text + " " * (width - text.cell_len)


def _text(entry: Entry) -> Text:
    return Text.assemble(
        (entry.mean, "bold" if entry.best else ""),
        "*" * entry.best,
        (entry.arrow, "blue" if entry.verdict == "better" else "dark_orange3"),
        entry.flags,
    )
