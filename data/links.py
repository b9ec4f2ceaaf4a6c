"""Files of relevance and of matches, which link queries to the records of a collection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data.collection import Collection, collection_of, require_distinct_ids
from simlab.data.contents import Contents
from simlab.data.judgement_file import JudgementFile, id_option
from simlab.data.side import refusals
from simlab.data.side.joins import FoundIds, find_ids
from simlab.data.side.keys import Rank
from simlab.data.side.layouts import MATCHES, Form
from simlab.data.side.table import some
from simlab.data.source import Source
from simlab.data.tidy.table import matches
from simlab.lib import InputError, count


@dataclass(frozen=True, eq=False)
class GradedPairs:
    """Pairs of a query and a record of the collection, each once, with its grade."""

    collection: Collection
    rows: np.ndarray
    """A document that the collection lacks has a number past its end."""
    grades: np.ndarray
    lost: list[str]
    """The ids of those documents."""


def read_links(source: Source, form: Form, sets: Sequence[Contents]) -> GradedPairs:
    """As in trec_eval, a judged document that the collection lacks still counts. An unknown match is left out."""
    found = JudgementFile.open(source, form, sets)
    table, is_search = found.table, "query" in found.reading
    joint, collection = joined_to(source, found, sets)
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
    data = collection.data.noted(*notes)
    return GradedPairs(replace(collection, data=data), pairs, distinct.to_numpy(), list(absent))


def joined_to(source: Source, found: JudgementFile, sets: Sequence[Contents]) -> tuple[FoundIds, Collection]:
    """The file's ids, and the records without the column that holds those."""
    if "left" in found.reading and len(sets) > 1:
        _require_one_source_a_side(found)
    joint = find_ids(found.table, found.reading, found.keys)
    ids = [
        key.name if keys.all[0].rank == Rank.ROW_NUMBER else id_option(keys, key, source.options)
        for keys, key in zip(found.keys, joint.keys, strict=True)
    ]
    collection = collection_of(replace(source, options=source.options.without(found.table.claimed)), sets, ids)
    require_distinct_ids(source, collection)
    return joint, collection


def _require_one_source_a_side(found: JudgementFile) -> None:
    """Splink says which table each id is from, and may list a pair either way round."""
    table, stems = found.table, [Path(each.title).name.partition(".")[0].casefold() for each in found.keys]
    if not (sources := matches(table.names, "source_dataset_l")):
        return
    names = [each.casefold() for each in table.sample(sources[0])]
    if names[1:]:
        raise InputError(
            f"In {table.file}, the left record is not always of one table, by its column {sources[0]!r}. "
            "Keep the pairs that have a record of each table, and list the dataset's first."
        )
    if (
        names == stems[1:] != stems[:1]
        and "left" not in table.file.said
        and found.reading["left"][0].lower().endswith("l")
    ):
        swapped = found.reading | {"left": found.reading["right"], "right": found.reading["left"]}
        raise refusals.several_readings(table, MATCHES, [swapped], [f"Its left records are those of {stems[1]}."])
