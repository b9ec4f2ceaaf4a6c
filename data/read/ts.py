"""The .ts files of the UEA and UCR archives: @ lines, and then a record a line, as channel:channel:label."""

from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import read_text
from simlab.lib import InputError


def read(path: Path, options: ReadOptions) -> list[Contents]:
    lines = {n: line.strip() for n, line in enumerate(read_text(path, options.encoding).splitlines(), 1)}
    tags = {words[0]: words[1:] for line in lines.values() if line.startswith("@") and (words := line.lower().split())}
    rows = {n: line.split(":") for n, line in lines.items() if line and line[0] not in "@#%"}
    if "@data" not in tags or not rows:
        raise InputError(f"{path} has no records after an @data line, so it is not a .ts file of series.")
    if tags.get("@timestamps") == ["true"]:
        raise InputError(f"{path} has time stamps. Resample its series at even steps, and save the values alone.")
    has_labels = "true" in tags.get("@classlabel", [])[:1] + tags.get("@targetlabel", [])
    rows = rows if has_labels else {n: [*row, ""] for n, row in rows.items()}
    if options.labelled and not has_labels:
        raise InputError(f"{path} has no labels. It needs @classLabel true, and a label at the end of each line.")
    series, declared = [], tags.get("@classlabel", [])[1:]
    for n, (*cells, label) in rows.items():
        if not cells or (declared and label.strip().lower() not in declared):
            raise InputError(f"{path}, line {n}: it does not end in a colon and one of @classLabel's classes.")
        channels = [numbers(cell.split(","), path, n) for cell in cells]
        if len(set(map(len, channels))) > 1:
            raise InputError(f"{path}, line {n}: its channels differ in length. Mark each missing value with ?.")
        series.append(np.array(channels))
    open_ended = (
        [each for each in series if np.isnan(each[:, -1]).all()] if tags.get("@equallength") == ["true"] else []
    )
    for each in open_ended:  # A final gap would be taken for the padding of a shorter series.
        each[:, -1] = pd.DataFrame(each).ffill(axis=1).iloc[:, -1]
    notes = (f"Gaps at the end of {len(open_ended):,} series take the last known value.",) if open_ended else ()
    labels = np.array([row[-1].strip() for row in rows.values()])
    return [Contents(np.fromiter(series, object, len(series)), labels, notes, lines=np.array(list(rows)))]


def numbers(cells: list[str], path: Path, line: int) -> np.ndarray:
    try:
        return np.array(["nan" if cell.strip() in ("", "?") else cell for cell in cells], dtype=float)
    except ValueError as error:
        raise InputError(f"{path}, line {line}: {error}. A series holds numbers with a decimal point.") from error
