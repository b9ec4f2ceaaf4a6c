"""Labels in a second file."""

from dataclasses import replace

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.side.by_record import join_by_record
from simlab.data.side.file import SideFile
from simlab.data.side.header import first_names
from simlab.data.side.keys import Keys, is_id_name
from simlab.data.side.table import Table, read_table, unmatched, without_totals
from simlab.data.tidy import types
from simlab.data.tidy.table import find_label, matches
from simlab.lib import listing


def read_label_file(options: ReadOptions, records: Keys) -> Table:
    file = SideFile.of("--label-file", str(options.label_file), ["id"])
    has_header = file.has_header is not False
    drop = unmatched(options.drop, list(records.table.columns))
    return without_totals(read_table(file, options, lambda rows: first_names(rows) if has_header else None, drop))


def with_labels(records: Keys, side: Table, options: ReadOptions) -> Contents:
    """The records with the label, group and time of the row of `side` that has their id."""
    side.require_even_rows()
    label, found = find_label(side.names, options.label), records.found
    join = join_by_record(side, records, not_ids=[label])
    every = replace(side, dropped=frozenset())  # A subject's column still groups the records if it is dropped.
    joined = join.cells(every)
    wanted = [
        name for each in (options.group_column, options.time_column) if each for name in matches(side.names, each)
    ]
    if (key := join.theirs.column) and (key in wanted or len(set(join.ours.ids)) < len(join.ours.ids)):
        joined[key] = join.ours.ids
    joined = types.without_words(joined, side.options.missing) if side.options.missing else joined
    roles = joined[[label, *wanted]]
    note = f"Took {listing(roles.columns)} from {side.file}. {join.said(side)}"
    names = join.ours.ids.astype(str) if not join.is_by_order else found.names
    found = replace(found, names=names, roles=joined.drop(columns=label), notes=(*found.notes, *side.notes, note))
    if records.table.empty:
        return replace(found, labels=roles[label].to_numpy(object))
    measured = records.table.drop(columns=roles.columns, errors="ignore")
    own = join.ours.column
    is_needed = own and own in matches(list(measured.columns), options.column or options.group_column or "")
    if (
        own in measured
        and own != options.id_column
        and not is_needed
        and any(it != own and not is_id_name(it) for it in measured.columns)
    ):
        measured = measured.drop(columns=own)
    return replace(found, records=pd.concat([measured, roles], axis=1), labels=label)
