"""Keeping the records' contents out of the sentences that a results file holds. People send those files on."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from simlab.data.data import Data

QUOTED = re.compile(r"""(?<!\w)(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")(?!\w)""")
NAMES_NEXT = re.compile(r"(?i)(columns?|label|sheet|--\w+) $")
FIRST_ROWS = re.compile(r" It starts:(\n  .*)+")
SHORTEST = 4
"""A shorter value could be a word of the sentence itself, and is hidden only where it is quoted."""


def without_values(message: str, data: Data | None = None) -> str:
    """For simlab's own words, which quote what they take from a file. Only the names of columns and classes stay."""
    names = _names(data) if data else set()
    message = FIRST_ROWS.sub("", message)
    return _hidden(message, lambda quoted, before: quoted not in names and not NAMES_NEXT.search(before))


def without_contents(message: str, data: Data) -> str:
    """For words that a user's code may have put together. Whatever the records hold is hidden."""
    names, texts = _names(data), list(_texts(data))
    for text in sorted((it for it in texts if len(it) >= SHORTEST and it in message), key=len, reverse=True):
        message = message if text in names else re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", "…", message)
    every = "\n".join(texts).casefold()
    return _hidden(message, lambda quoted, _: quoted not in names and quoted.rstrip(".…").casefold() in every)


def _hidden(message: str, is_private: Callable[[str, str], bool]) -> str:
    def shown(found: re.Match[str]) -> str:
        quoted = found[1] or found[2]
        return "'…'" if quoted and is_private(quoted, message[: found.start()]) else found[0]

    return QUOTED.sub(shown, message)


def _names(data: Data) -> set[str]:
    columns = data.records.columns if isinstance(data.records, pd.DataFrame) else ()
    roles = data.label, data.grouped_by, data.timed_by, data.ordered_by
    return set(map(str, [*columns, *data.unused, *data.leaks, *roles, *data.strata.names]))


def _texts(data: Data) -> Iterator[str]:
    """All the text that the records hold, and any names that are more than ids."""
    yield from map(str, data.names) if data.names is not None and not data.names_are_ids else ()
    if isinstance(data.records, pd.DataFrame):
        for _, column in data.records.select_dtypes(exclude="number").items():
            yield from map(str, column.dropna().unique())
    elif data.kind.in_one_column:
        for record in np.asarray(data.records):
            yield from [str(record)] if isinstance(record, str) else map(str, record)
    elif data.records.dtype == object and data.kind.name == "objects":
        yield from map(repr, data.records)
