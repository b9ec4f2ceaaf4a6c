"""The UCR archive: NAME_TRAIN.tsv and NAME_TEST.tsv, with a label and then a series on each line."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read import arff, delimited, ts
from simlab.data.read.files import read_text, unpacked
from simlab.lib import InputError, listing


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """A file of that name whose first line has words in it is an ordinary table."""
    lines = [(n, line.strip()) for n, line in enumerate(read_text(path, options.encoding).splitlines(), 1)]
    rows = {n: re.split(r"\t" if "\t" in line else r"[,;]| +", line) for n, line in lines if line.strip(",;")}
    if not rows or options.label or not all(map(_is_number, next(iter(rows.values())))):
        return delimited.read(path, options)
    series = np.fromiter((ts.numbers(row[1:], path, n) for n, row in rows.items()), object, len(rows))
    return [Contents(series, np.array([row[0] for row in rows.values()]), lines=np.array(list(rows)))]


def read_folder(folder: Path, options: ReadOptions) -> list[Contents]:
    """The archive's own split."""
    for suffix, reader in (".tsv", read), (".ts", ts.read), (".txt", read), (".arff", _read_arff):
        found = sorted(file for file in folder.glob("[!.]*_TRAIN.*") if unpacked(file).suffix == suffix)
        if len(found) > 1:
            raise InputError(
                f"{folder} holds {listing(file.name for file in found)}. Give each dataset its own folder."
            )
        if found:
            test = found[0].with_name("_TEST.".join(found[0].name.rsplit("_TRAIN.", 1)))
            if not test.exists():
                raise InputError(f"{folder} has no {test.name}. To split {found[0].name} itself, name that file.")
            return [*reader(found[0], options), *reader(test, options)]
    raise InputError(f"{folder} needs NAME_TRAIN.tsv and NAME_TEST.tsv, or the same in .ts, .txt or .arff.")


def _read_arff(path: Path, options: ReadOptions) -> list[Contents]:
    """Numbered attributes and then a label are series. Any others are a table."""
    (found,) = arff.read(path, options)
    table = pd.DataFrame(found.records)
    points = table.iloc[:, :-1]
    if options.kind == "tables" or points.columns.str.rstrip("0123456789").nunique() > 1 or any(points.dtypes != "f8"):
        return [found]
    return [Contents(np.fromiter(points.to_numpy(), object), table.iloc[:, -1].to_numpy(object), found.notes)]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+\d.,eE]*|nan|\?", cell.strip(), re.IGNORECASE))
