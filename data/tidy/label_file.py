"""Records as a file's columns, and labels in a second file."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.tidy.checks import ID_NAME
from simlab.data.tidy.columns import as_text
from simlab.data.tidy.table import find_label, matches, stacked
from simlab.lib import InputError, count, listing


def transposed(found: Contents) -> Contents:
    """The header gives the records' ids, and the first column the features' names."""
    if not isinstance(found.records, pd.DataFrame):
        raise InputError("--transpose goes with a table. Leave it out.")
    names, cells = as_text(found.records.iloc[:, 0]).astype(object), found.records.iloc[:, 1:]
    table = pd.DataFrame(cells.to_numpy().T, columns=names.tolist(), dtype=cells.to_numpy().dtype)
    return replace(found, records=table, names=as_text(pd.Series(cells.columns)).to_numpy(str), lines=None)


def with_labels(found: Contents, side: pd.DataFrame, options: ReadOptions) -> Contents:
    """The records with the label, group and time of the row of `side` that has their id."""
    side = stacked([side])
    label = find_label(list(side.columns), options.label)
    wanted = [
        name for it in (options.group_column, options.time_column) if it for name in matches(list(side.columns), it)
    ]
    table = stacked([found.records]) if isinstance(found.records, pd.DataFrame) else pd.DataFrame()
    ours = {it: table[it] for i, it in enumerate(table.columns) if i < 2 or ID_NAME.search(it) or it in side}
    ours |= {} if found.names is None else {"": pd.Series(found.names)}
    own, theirs = _keys(ours, side.drop(columns=label), str(options.label_file))
    ids = as_text(ours[own]).to_numpy(str)
    rows = pd.Index(as_text(side[theirs]).astype(object)).get_indexer(pd.Index(ids))
    joined = side.reindex(rows).reset_index(drop=True)
    roles = joined[[label, *wanted]]
    notes = [f"Took {listing(roles.columns)} from {options.label_file}, by the ids in its column {theirs!r}."]
    if (rows < 0).any():
        notes.append(f"It has no row for {listing(ids[rows < 0])}.")
    if spare := len(side) - len(set(rows) - {-1}):
        notes.append(f"Left out its {count(spare, 'row')} with no record.")
    found = replace(found, names=ids, roles=joined.drop(columns=label), notes=(*found.notes, " ".join(notes)))
    if table.empty:
        return replace(found, labels=roles[label].to_numpy(object))
    measured = table.drop(columns=[own, *roles.columns], errors="ignore")
    return replace(found, records=pd.concat([measured, roles], axis=1), labels=label)


def _keys(ours: dict[str, pd.Series], side: pd.DataFrame, file: str) -> tuple[str, str]:
    """The two columns that share the most ids. Of those that tie, two of one name are taken."""
    texts = {name: as_text(column).astype(object) for name, column in ours.items()}
    unique = {str(name): text for name, it in side.items() if (text := as_text(it).astype(object)).is_unique}
    shared = {(a, b): len(set(texts[a]) & set(unique[b])) for a in texts for b in unique}
    most = max(shared.values(), default=0)
    if 2 * most <= min(len(side), max(map(pd.Series.nunique, texts.values()), default=0)):
        some = listing(next(reversed(texts.values())) if texts else ["none"], 3)
        raise InputError(
            f"No column of {file} holds the records' ids, each once. The records have {some}. Give both files a "
            "column called id, and add --transpose if the records are the dataset's columns."
        )
    best = [pair for pair in shared if shared[pair] == most]
    best = [(a, b) for a, b in best if a.casefold() == b.casefold() != "column 1"] or best
    joins = [pd.Index(unique[b]).get_indexer(pd.Index(texts[a])) for a, b in best]
    if other := next((it for it, rows in zip(best, joins, strict=True) if not np.array_equal(rows, joins[0])), None):
        ways = " or ".join(f"{a or 'the ids'!r} with {b!r}" for a, b in (best[0], other))
        raise InputError(f"The records could be joined to {file} in two ways: {ways}. Call the right two id.")
    return best[0]
