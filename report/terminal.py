"""The tables and the answer that end a run."""

from rich.cells import cell_len
from rich.text import Text

from simlab.evaluation.cells import cell_name, split_key
from simlab.experiment.results.findings import Findings
from simlab.lib import console, printable
from simlab.report.summary import CAUTION, descriptions, improving, key, prose, rankings, table, wrap
from simlab.report.tables import Entry, Section, Table, result_table


def print_grid(results: Findings) -> None:
    """Each dataset's table of all its cells, unless the answer has said it all."""
    for dataset in results.datasets:
        scores = result_table(results, dataset)
        if not scores.sections or (len(results.cells(dataset)) == 1 and dataset in results.answers):
            continue
        entries = [entry for section in scores.sections for row in section.rows.values() for entry in row]
        star = ["* The best of its column."] if any(entry.best for entry in entries) else []
        console.print(Text.assemble("\n", (printable(dataset), "bold"), f": {scores.caption}"), soft_wrap=True)
        _print_table(scores)
        _say(printable(" ".join(star + scores.notes)), "dim")


def print_failures(results: Findings) -> None:
    """Whatever ends the run with status 1, and is not in an answer."""
    first: dict[tuple[str, str], str] = {}
    for cell_key, row in results.results.items():
        answer = results.answers.get(dataset := split_key(cell_key)[0])
        for name, cell in row.items():
            if cell.status == "failed" and not (answer and cell == results.results[answer.cell].get(name)):
                first.setdefault((name, str(cell.reason)), f"{name} failed on {dataset} in {cell_name(cell_key)}.")
    for (_, reason), where in first.items():
        _say(printable(f"{where} {reason}"), "yellow")
    for dataset, reason in results.failures.items():
        _say(printable(f"{dataset} could not run. {' '.join(reason.split())}"), "yellow")


def print_answers(results: Findings) -> None:
    for lines in descriptions(results):
        console.print("\n".join(["", *lines]), soft_wrap=True)
    for ranking in rankings(results):
        heading, *lines = table(ranking)
        console.print(f"\n{heading}", style="bold", soft_wrap=True)
        console.print("\n".join(lines), soft_wrap=True)
        for line in key(ranking):
            _say(line, "dim")
        console.print()
        for line in prose(ranking):
            _say(line, "yellow" if line.startswith(CAUTION) else None)
        for line in improving(ranking):
            console.print(line, soft_wrap=True)


def _say(paragraph: str, style: str | None) -> None:
    for line in wrap(paragraph):
        console.print(line, style=style, soft_wrap=True)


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
