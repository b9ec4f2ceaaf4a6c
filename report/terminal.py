"""The tables and the answer that end a run."""

from rich.cells import cell_len
from rich.text import Text

from simlab.experiment.results.findings import Findings
from simlab.lib import console, printable
from simlab.report.summary import CAUTION, in_detail, prose, rankings, table
from simlab.report.tables import Entry, Section, Table, left_out, result_table


def print_results(results: Findings) -> None:
    for dataset in in_detail(results):
        scores = result_table(results, dataset)
        if not scores.sections:
            continue
        entries = [entry for section in scores.sections for row in section.rows.values() for entry in row]
        key = ["* The best of its column."] if any(entry.best for entry in entries) else []
        console.print(Text.assemble("\n", (printable(dataset), "bold"), f": {scores.caption}"), soft_wrap=True)
        _print_table(scores)
        console.print(printable(" ".join(key + scores.notes)), style="dim")
    for line in [] if in_detail(results) else left_out(results):
        console.print(printable(line), style="dim")
    for dataset, reason in results.failures.items():
        console.print(printable(f"{dataset} could not run. {reason}"), style="yellow")


def print_answers(results: Findings) -> None:
    for ranking in rankings(results):
        heading, *lines = table(ranking)
        console.print(f"\n{heading}", style="bold")
        console.print("\n".join([*lines, ""]), soft_wrap=True)
        for line in prose(ranking):
            console.print(line, style="yellow" if line.startswith(CAUTION) else None)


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
        "*" if entry.best else "",
        (entry.arrow, "blue" if entry.verdict == "better" else "dark_orange3"),
        entry.flags,
    )
