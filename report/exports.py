"""The tables as CSV and Markdown. In each, a user's names stay plain text."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from simlab.data.as_written import defused
from simlab.evaluation.cells import Summary, split_key
from simlab.experiment.results.findings import Findings
from simlab.lib import printable
from simlab.report.tables import Table


def to_frame(results: Findings) -> pd.DataFrame:
    """One row for each cell, measure and metric, with the verdict where that metric has one.

    A final study also says how many times its sealed records have been scored.
    """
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
    table = pd.DataFrame(rows, columns=[*names.split(), "status", "reason"])
    finals = {name: each.seal.final for name, each in results.procedures.items() if each.seal and each.seal.final}
    return table.assign(times_scored=table["dataset"].map(finals)) if finals else table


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


def to_markdown(tables: Sequence[Table]) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", printable(words))

    lines = []
    for table in tables:
        header, *rows = (f"| {' | '.join(row)} |" for row in _rows(table, text, "**{}**".format))
        lines += [f"## {text(table.dataset)}", "", text(_caption(table)), ""]
        lines += [header, "|---" * (len(table.measures) + 1) + "|", *rows, ""]
    return "\n".join(lines)


def _caption(table: Table) -> str:
    return " ".join([f"{table.caption[0].upper()}{table.caption[1:]}. The best of a row is bold.", *table.notes])


def _rows(table: Table, text: Callable[[str], str], bold: Callable[[str], str]) -> Iterator[list[str]]:
    yield ["", *map(text, table.measures)]
    for section in table.sections:
        yield [bold(text(section.title)), *[""] * len(table.measures)]
        yield from (
            [text(name), *(each.written(text, bold) for each in entries)] for name, entries in section.rows.items()
        )
