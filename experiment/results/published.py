"""Scores from elsewhere, which are shown beside a study's and take no part in its tests."""

import re

import numpy as np
from msgspec import structs

from simlab.data.options import ReadOptions
from simlab.data.side.file import SideFile
from simlab.data.side.header import first_names
from simlab.data.side.reader import read_table
from simlab.data.tidy import columns
from simlab.evaluation.score import get_score
from simlab.experiment.planning.datasets import truth_name
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings, Published
from simlab.lib import InputError, count, listing

ACCURACIES = "accuracy", "balanced-accuracy"
FAR = 0.2
"""A mean gap to the study's best accuracy from which scores may be something else."""


def read_published(location: str, study: Study) -> dict[str, dict[str, float]]:
    """By method and then by dataset. Where accuracies are expected, what may be error rates is refused."""
    file = _file(location)
    found, said = _read(file, study.encoding), file.switch("errors")
    if truth_name(study) != "classes" or study.score not in (None, *ACCURACIES):
        if said:
            raise InputError(f"errors=true turns {file} into accuracies, and this study has another score. Remove it.")
        return found
    whole = 100 if any(value > 1 for row in found.values() for value in row.values()) else 1
    for method, row in found.items() if said is None else ():
        if re.search(r"(?i)\berr(or)?s?\b", method) or (row and np.median(list(row.values())) < whole / 2):
            raise InputError(f"The column {method!r} of {file} may hold error rates. {_cure(file)}")
    return found


def _file(location: str) -> SideFile:
    return SideFile.of("--published", location, ["errors"])


def _cure(file: SideFile) -> str:
    errors, accuracies = (file.saying({"errors": [word]}).words for word in ("true", "false"))
    return f"For error rates, write {errors}. For accuracies, write {accuracies}."


def _read(file: SideFile, encoding: str) -> dict[str, dict[str, float]]:
    """What follows ± in a cell is left out."""
    table = read_table(file, ReadOptions(encoding=encoding), first_names)
    table.require_even_rows()
    (first, *methods), body = table.names, table.cells.apply(lambda column: columns.as_text(column).astype(object))
    if (
        not methods
        or any(re.fullmatch(r"column \d+", it) for it in methods)
        or body[first].map(_plain).duplicated().any()
    ):
        raise InputError(f"{file} needs a header of methods and a row for each dataset, each named just once.")
    texts = [columns.as_text(body[it].str.replace(r"\s*(±|\+/?-|%).*", "", regex=True)) for it in methods]
    found, mark = {}, columns.decimal_mark(texts, None)
    for method, text in zip(methods, texts, strict=True):
        if (values := columns.to_numbers(text.rename(method), mark)) is None:
            raise InputError(f"{file}: the column {method!r} holds words. Give only scores after the first column.")
        found[method] = {
            name: float(value) for name, value in zip(body[first], values, strict=True) if np.isfinite(value)
        }
    return found


def with_published(findings: Findings, location: str) -> Findings:
    given, datasets = read_published(location, findings.study), {_plain(it): it for it in findings.answers}
    scores = {
        method: {datasets[_plain(name)]: value for name, value in row.items() if _plain(name) in datasets}
        for method, row in given.items()
    }
    side = _file(location)
    scores, file = {method: row for method, row in scores.items() if row}, side.path.name
    theirs = dict.fromkeys(name for row in given.values() for name in row)
    if not scores:
        cautions = [f"{file} names {listing(theirs, 3)}, and none is a dataset of this study, so it is not shown."]
        return structs.replace(findings, published=Published(file, {}, cautions))
    score, cautions = get_score((findings.overall or next(iter(findings.answers.values()))).score), []
    if score.bounds[1] == 1 and any(value > 1 for row in given.values() for value in row.values()):
        scores = {method: {name: value / 100 for name, value in row.items()} for method, row in scores.items()}
        cautions.append(f"The scores in {file} are taken as percentages.")
    if side.switch("errors"):
        scores = {method: {name: round(1 - it, 12) for name, it in row.items()} for method, row in scores.items()}
        cautions.append(f"The error rates in {file} are turned into accuracies.")
    elif side.switch("errors") is None and score.name in ACCURACIES and _mirror_ours(scores, findings):
        cautions = [f"{file} is not shown, since its scores are like this study's error rates. {_cure(side)}"]
        return structs.replace(findings, published=Published(file, {}, cautions))
    shown = {name for row in scores.values() for name in row}
    if all(findings.procedures[name].given_split for name in shown):
        cautions.append(
            f"The scores in {file} compare with these only if they are {score.title} on the same given splits."
        )
    else:
        cautions.append(f"The splits behind {file} may differ from these, so a small gap to it means nothing.")
    if unknown := [name for name in theirs if _plain(name) not in datasets]:
        cautions.append(f"It has {count(len(unknown), 'dataset')} that this study lacks: {listing(unknown, 3)}.")
    return structs.replace(findings, published=Published(file, scores, cautions))


def _mirror_ours(scores: dict[str, dict[str, float]], findings: Findings) -> bool:
    """Whether they are far from the best accuracies, and nearer to their errors. Only the results can show this."""
    pairs = [(it, findings.answers[name].ranking[0].mean) for row in scores.values() for name, it in row.items()]
    theirs, ours = np.transpose(pairs)
    return bool(np.abs(theirs - ours).mean() > max(FAR, 2 * np.abs(1 - theirs - ours).mean()))


def _plain(name: str) -> str:
    return re.sub(r"^uci:|\.\w{2,7}$|[\W_]", "", name.casefold())
