"""The tables as CSV, Markdown and LaTeX. In each, a user's names stay plain text."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from simlab.evaluation.cells import Summary, split_key
from simlab.experiment.results.findings import Findings
from simlab.lib import printable
from simlab.report import latex
from simlab.report.names import file_stems
from simlab.report.paper.titles import Titles
from simlab.report.tables import Entry, Table

MOST_NOTED, MOST_WAITING = 400, 12
"""The characters of a note in a caption, and the tables that LaTeX is left to place at once."""


def to_frame(results: Findings) -> pd.DataFrame:
    """One row for each cell, measure and metric, with the verdict where that metric has one."""
    judged = {(each.cell, each.measure, each.metric): each for each in results.comparisons}
    rows = []
    for key, measures in results.results.items():
        for name, cell in measures.items():
            for metric, summary in cell.metrics.items() or [("", Summary(None, None, []))]:
                found = judged.get((key, name, metric))
                verdict = found and (found.baseline, found.difference, found.low, found.high, found.verdict)
                scores = metric, summary.mean, summary.sd
                rows.append((*split_key(key), name, *scores, *(verdict or [None] * 5), cell.status, cell.reason))
    names = "dataset algorithm transformation measure metric mean sd baseline difference low high verdict"
    return pd.DataFrame(rows, columns=[*names.split(), "status", "reason"])


def predictions(results: Findings) -> pd.DataFrame:
    frames = []
    for dataset, held_out in results.held_out.items():
        classes = results.datasets[dataset].classes
        spelled: Callable[..., np.ndarray] = np.array(classes).take if classes else np.array
        fixed = {
            "dataset": dataset,
            "repeat": held_out.repeat,
            "record": held_out.record,
            "truth": spelled(held_out.truth),
        }
        answers = {f"{name}'" if name in fixed else name: spelled(codes) for name, codes in held_out.predicted.items()}
        frames.append(pd.DataFrame(fixed | answers))
    return (
        pd.concat(frames, ignore_index=True)
        if frames
        else pd.DataFrame(columns=["dataset", "repeat", "record", "truth"])
    )


def to_csv(results: Findings) -> str:
    return csv_text(to_frame(results))


def csv_text(table: pd.DataFrame) -> str:
    return defused(table).to_csv(index=False, lineterminator="\n")


def defused(table: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet would run text that starts like a formula, so an apostrophe goes before it."""

    def cell(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value

    worded = {name: pd.Series(map(cell, it), it.index, object) for name, it in table.items() if it.dtype.kind == "O"}
    return pd.DataFrame(dict(table.items()) | worded).rename(columns=cell)


def to_markdown(tables: Sequence[Table]) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", printable(words))

    lines = []
    for table in tables:
        header, *rows = (f"| {' | '.join(row)} |" for row in _rows(table, text, "**{}**".format))
        lines += [f"## {text(table.dataset)}", "", text(_caption(table)), ""]
        lines += [header, "|---" * (len(table.measures) + 1) + "|", *rows, ""]
    return "\n".join(lines)


def to_latex(results: Findings, tables: Sequence[Table]) -> str:
    """Measures run down a table, so that any number of them fits."""
    parts, stems = [latex.PREAMBLE], file_stems([table.dataset for table in tables])
    titles = Titles(results)
    for i, table in enumerate((table for table in tables if table.sections), 1):
        rows, columns = [], list(dict.fromkeys(name for section in table.sections for name in section.rows))
        for section in table.sections:
            rows.append([latex.text(section.title)])
            for place, name in enumerate(table.measures):
                entries = [section.rows[it][place] if it in section.rows else Entry("unfinished") for it in columns]
                rows.append([titles.in_table(name), *(_cell(each, latex.text, latex.bold) for each in entries)])
        notes = [latex.without_advice(note) for note in table.notes if len(note) <= MOST_NOTED]
        spread = (
            " Each is a mean ± the standard deviation over the repeats."
            if any("pm$" in "".join(it) for it in rows)
            else ""
        )
        caption = f"{titles.of_dataset(table.dataset)}: {table.caption}.{spread}"
        caption += " Under each heading, the best of a column is bold."
        label, header = (
            f"tab:scores-{stems[table.dataset]}",
            ["measure", *("no embedding" if name == "None" else latex.text(name) for name in columns)],
        )
        parts.append(latex.table(label, " ".join([caption, *notes]), header, rows))
        if i % MOST_WAITING == 0:
            parts.append(r"\clearpage")
    return "\n\n".join(parts) + "\n"


def _cell(entry: Entry, text: Callable[[str], str], bold: Callable[[str], str]) -> str:
    mean = bold(text(entry.mean)) if entry.best else text(entry.mean)
    return mean + text(f"{f' ± {entry.sd}' if entry.sd else ''} {entry.arrow}{entry.flags}".rstrip())


def _caption(table: Table) -> str:
    return " ".join([f"{table.caption[0].upper()}{table.caption[1:]}. The best of a row is bold.", *table.notes])


def _rows(table: Table, text: Callable[[str], str], bold: Callable[[str], str]) -> Iterator[list[str]]:
    yield ["", *map(text, table.measures)]
    for section in table.sections:
        yield [bold(text(section.title)), *[""] * len(table.measures)]
        yield from (
            [text(name), *(_cell(each, text, bold) for each in entries)] for name, entries in section.rows.items()
        )
