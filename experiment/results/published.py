"""Scores from elsewhere, which are shown beside a study's and take no part in its tests."""

import re
from pathlib import Path

import numpy as np
from msgspec import structs

from simlab.data.options import ReadOptions
from simlab.data.side.file import SideFile
from simlab.data.side.header import first_names
from simlab.data.side.reader import read_table
from simlab.data.tidy import columns
from simlab.evaluation.score import get_score
from simlab.experiment.results.findings import Findings, Published
from simlab.lib import InputError, count, listing


def read_published(location: str, encoding: str) -> dict[str, dict[str, float]]:
    """By method and then by dataset. What follows ± in a cell is left out."""
    file = SideFile("--published", location)
    table = read_table(file, ReadOptions(encoding=encoding), first_names)
    table.require_even_rows()
    (first, *methods), body = table.names, table.cells.apply(lambda column: columns.as_text(column).astype(object))
    if (
        not methods
        or any(re.fullmatch(r"column \d+", it) for it in methods)
        or body[first].map(_plain).duplicated().any()
    ):
        raise InputError(f"{location} needs a header of methods and a row for each dataset, each named just once.")
    texts = [columns.as_text(body[it].str.replace(r"\s*(±|\+/?-|%).*", "", regex=True)) for it in methods]
    found, mark = {}, columns.decimal_mark(texts, None)
    for method, text in zip(methods, texts, strict=True):
        if (values := columns.to_numbers(text.rename(method), mark)) is None:
            raise InputError(f"{location}: the column {method!r} holds words. Give only scores after the first column.")
        found[method] = {
            name: float(value) for name, value in zip(body[first], values, strict=True) if np.isfinite(value)
        }
    return found


def with_published(findings: Findings, location: str) -> Findings:
    given, datasets = read_published(location, findings.study.encoding), {_plain(it): it for it in findings.answers}
    scores = {
        method: {datasets[_plain(name)]: value for name, value in row.items() if _plain(name) in datasets}
        for method, row in given.items()
    }
    scores, file = {method: row for method, row in scores.items() if row}, Path(location).name
    theirs = dict.fromkeys(name for row in given.values() for name in row)
    if not scores:
        cautions = [f"{file} names {listing(theirs, 3)}, and none is a dataset of this study, so it is not shown."]
        return structs.replace(findings, published=Published(file, {}, cautions))
    score, cautions = get_score((findings.overall or next(iter(findings.answers.values()))).score), []
    if score.bounds[1] == 1 and max(max(row.values()) for row in scores.values()) > 1:
        scores = {method: {name: value / 100 for name, value in row.items()} for method, row in scores.items()}
        cautions.append(f"The scores in {file} are taken as percentages.")
    shown = {name for row in scores.values() for name in row}
    if all(findings.procedures[name].split.startswith("the given split of") for name in shown):
        cautions.append(
            f"The scores in {file} compare with these only if they are {score.title} on the same given splits."
        )
    else:
        cautions.append(f"The splits behind {file} may differ from these, so a small gap to it means nothing.")
    ours = np.mean([findings.answers[name].ranking[0].mean for name in shown])
    if score.bounds == (0, 1) and np.mean([it for row in scores.values() for it in row.values()]) < min(0.4, ours / 2):
        cautions.append("They are so low that they may be error rates.")
    if unknown := [name for name in theirs if _plain(name) not in datasets]:
        cautions.append(f"It has {count(len(unknown), 'dataset')} that this study lacks: {listing(unknown, 3)}.")
    return structs.replace(findings, published=Published(file, scores, cautions))


def _plain(name: str) -> str:
    return re.sub(r"^uci:|\.\w{2,7}$|[\W_]", "", name.casefold())
