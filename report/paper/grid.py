"""tables.tex: every score, for each algorithm and transformation."""

from collections.abc import Sequence

from simlab.experiment.results.findings import Findings
from simlab.report import latex
from simlab.report.names import file_stems
from simlab.report.tables import Entry, Table
from simlab.report.titles import Titles

MOST_NOTED, MOST_WAITING = 400, 12
"""The characters of a note in a caption, and the tables that LaTeX is left to place at once."""


def to_latex(results: Findings, tables: Sequence[Table]) -> str:
    """Measures run down a table, so that any number of them fits."""
    parts, stems = [latex.PREAMBLE], file_stems([table.dataset for table in tables])
    titles = Titles(results)
    for i, table in enumerate((table for table in tables if table.sections), 1):
        rows, columns = [], list(dict.fromkeys(name for section in table.sections for name in section.rows))
        for section in table.sections:
            rows.append([latex.text(section.title)])
            for place, (name, label) in enumerate(zip(table.names, table.measures, strict=True)):
                entries = [section.rows[it][place] if it in section.rows else Entry("unfinished") for it in columns]
                title = titles.in_table(name) + latex.text(label.removeprefix(name))
                rows.append([title, *(each.written(latex.text, latex.bold) for each in entries)])
        notes = [latex.without_advice(note) for note in table.notes if len(note) <= MOST_NOTED]
        has_spread = any(each.sd for section in table.sections for row in section.rows.values() for each in row)
        spread = " Each is a mean ± the standard deviation over the repeats." if has_spread else ""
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
