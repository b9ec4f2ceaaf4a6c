"""JSON: an object on each line, a list of rows, a table by columns, or numbers by query and document."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, read_text
from simlab.data.tidy.lists import as_set
from simlab.lib import InputError, listing

MOST_COLUMNS = 4
"""In a side file, more keys than this, each with a number in it, are queries and no columns."""


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """A nested field is a column such as meta.year. A list of anything but numbers is a set of items."""
    text, whole = read_text(path, options.encoding), None
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
    if options.as_written and isinstance(whole, list) and all(isinstance(each, dict) for each in whole):
        return [Contents(_as_written(whole))]
    if isinstance(whole, list) or (isinstance(whole, dict) and all(map(_is_nested, whole.values()))):
        check_size(path, memory=20 * len(text))
        table, lines = as_table(path, whole, is_side_file=bool(options.header_row)), None
    else:
        objects = _by_line(path, text)
        if options.as_written:
            return [Contents(_as_written(list(objects.values())), lines=np.array(list(objects)))]
        table, lines = _from_objects(path, list(objects.values())), np.array(list(objects))
    for name in table.columns[table.dtypes == np.dtype(object)]:
        lists = [cell for cell in table[name] if isinstance(cell, list)]
        if not any(lists) or not all(isinstance(item, int | float | None) for cell in lists for item in cell):
            table[name] = table[name].map(as_set)
    return [Contents(table, lines=lines)]


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


def _as_written(objects: list[dict[str, object]]) -> pd.DataFrame:
    """Whole numbers stay whole beside a null, and what is nested stays JSON."""
    rows = [
        {key: json.dumps(it, ensure_ascii=False) if _is_nested(it) else it for key, it in row.items()}
        for row in objects
    ]
    return pd.DataFrame(rows, dtype=object)


def _by_line(path: Path, text: str) -> dict[int, dict[str, object]]:
    objects = {}
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                objects[number] = dict(json.loads(line).items())
        except (ValueError, AttributeError, RecursionError) as error:
            raise InputError(
                f"{path}, line {number}: it is no whole JSON object. Give one on each line, or one list of them."
            ) from error
    return objects


def _from_objects(path: Path, objects: list[dict[str, object]]) -> pd.DataFrame:
    check_size(path, cells=len(objects) * len(set().union(*objects)))
    return pd.json_normalize(objects)


def as_table(path: Path, whole: list[Any] | dict[Any, Any], is_side_file: bool) -> pd.DataFrame:
    parts = whole if isinstance(whole, list) else list(whole.values())
    are_objects = all(isinstance(each, dict) for each in parts)
    are_equal_lists = all(isinstance(each, list) and len(each) == len(parts[0]) for each in parts)
    if isinstance(whole, list):
        if are_objects:
            return _from_objects(path, whole)
        if are_equal_lists:
            return pd.DataFrame(whole).rename(columns=lambda place: str(place + 1))
        raise InputError(f"{path} is a list, but not of objects or of rows of one length. Save it as one of those.")
    are_numbers = are_objects and all(isinstance(value, int | float) for each in parts for value in each.values())
    are_queries = is_side_file and len(whole) > MOST_COLUMNS and all(any(map(str.isdigit, str(key))) for key in whole)
    if are_queries and all(isinstance(each, list) for each in parts):
        return pd.DataFrame([(key, it) for key, each in whole.items() for it in each], columns=["query", "document"])
    if are_equal_lists or (are_objects and _are_columns(parts) and not (are_numbers and are_queries)):
        return pd.DataFrame(whole).reset_index(drop=True)
    if are_numbers:
        rows = [(query, *pair) for query, each in whole.items() for pair in each.items()]
        return pd.DataFrame(rows, columns=["query", "document", "score"])
    raise InputError(
        f"{path} holds no one table, but the parts {listing(whole)}. Save the one that you mean as CSV, as with "
        "pandas.DataFrame(json.load(open(FILE))[PART]).to_csv(NEW, index=False)."
    )


def _are_columns(parts: list[dict[str, object]]) -> bool:
    """As pandas writes a table: each column has a cell for every row's number."""
    return all(each.keys() == parts[0].keys() for each in parts) and all(
        str(key).isdecimal() for each in parts[:1] for key in each
    )
