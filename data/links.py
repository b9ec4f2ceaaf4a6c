"""Files of relevance and of matches, which link queries to the records of a collection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlab.data.collection import Collection, collection_of, require_distinct_ids
from simlab.data.contents import Contents
from simlab.data.judgement_file import JudgementFile, id_option
from simlab.data.side.joins import join
from simlab.data.side.keys import Rank
from simlab.data.side.layouts import Form
from simlab.data.side.table import some
from simlab.data.source import Source
from simlab.lib import count


@dataclass(frozen=True, eq=False)
class Links:
    """Pairs of a query and a record of the collection, each once, with its grade."""

    collection: Collection
    rows: np.ndarray
    """A document that the collection lacks has a number past its end."""
    grades: np.ndarray
    lost: list[str]
    """The ids of those documents."""


def read_links(source: Source, form: Form, sets: Sequence[Contents]) -> Links:
    """As in trec_eval, a judged document that the collection lacks still counts. An unknown match is left out."""
    found = JudgementFile.open(source, form, sets)
    table, is_search = found.table, "query" in found.reading
    joint = join(table, found.reading, found.keys)
    ids = [
        key.name if keys.all[0].rank == Rank.ROW_NUMBER else id_option(keys, key, source.options)
        for keys, key in zip(found.keys, joint.keys, strict=True)
    ]
    collection = collection_of(replace(source, options=table.left_for_dataset(source.options)), sets, ids)
    require_distinct_ids(source, collection)
    grades = table.numbers(names[0]) if (names := found.reading["grade"]) else np.ones(len(table))
    empty, rows, unknown_at = joint.gaps | np.isnan(grades), joint.places.copy(), joint.places < 0
    if is_search:
        unknown_at[:, 1] = False
    kept, notes = found.kept(joint, empty, unknown_at)
    codes, absent = pd.factorize(joint.ids[(gone := kept & (rows[:, 1] < 0)), 1])
    rows[gone, 1] = len(collection.searched) + codes
    if missed := int((gone & (grades > 0)).sum()):
        notes.append(
            f"{count(missed, 'relevant row')} of {table.file} name documents that the collection lacks, "
            f"such as {some(absent)}. They count as missed."
        )
    ordered = np.sort(rows) if collection.within and not is_search else rows
    distinct = pd.Series(grades[kept]).groupby(list(ordered[kept].T)).max()
    if again := int(kept.sum()) - len(distinct):
        notes.append(f"{count(again, 'row')} of {table.file} repeated a pair, which takes its highest grade.")
    pairs = np.column_stack([distinct.index.get_level_values(level) for level in (0, 1)])
    data = replace(collection.data, not_its_own=table.dropped_by).noted(*notes)
    return Links(replace(collection, data=data), pairs, distinct.to_numpy(), list(absent))
