"""JSON Lines: an object on each line."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, read_text
from simlab.lib import InputError


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """A nested field is a column such as meta.year. A list is a set of items."""
    objects = {}
    for number, line in enumerate(read_text(path, options.encoding).split("\n"), 1):
        try:
            if line.strip():
                objects[number] = dict(json.loads(line).items())
        except (ValueError, AttributeError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: it is no whole JSON object. Give one on each line.") from error
    check_size(path, cells=len(objects) * len(set().union(*objects.values())))
    table = pd.json_normalize(list(objects.values()))
    for name in table.columns[table.dtypes == np.dtype(object)]:
        table[name] = table[name].map(lambda cell: frozenset(map(str, cell)) if isinstance(cell, list) else cell)
    return [Contents(table, lines=np.array(list(objects)))]
