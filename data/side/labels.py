"""Labels in a second file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.grid import Rows, find_header
from simlab.data.side.by_record import Join, join_by_record
from simlab.data.side.file import SideFile
from simlab.data.side.header import first_names
from simlab.data.side.keys import Keys, is_id_name
from simlab.data.side.reader import read_table, without_totals
from simlab.data.side.table import Table, unmatched
from simlab.data.tidy import types
from simlab.data.tidy.table import NO_LABELS, find_label, matches, quantity
from simlab.lib import InputError, listing


def _read(options: ReadOptions, records: Keys) -> Table:
    """Its header is the row that names the label."""
    file = SideFile.of("--label-file", str(options.label_file), ["id"])

    def header_row(rows: Rows) -> int | None:
        named = find_header(rows, ReadOptions(label=options.label))
        return None if file.has_header is False else first_names(rows) if named is None else named

    table = read_table(file, options, header_row, unmatched(options.drop, list(records.table.columns)))
    table.require_even_rows()
    return without_totals(table)


def with_labels(sets: Sequence[Keys], options: ReadOptions) -> list[Contents]:
    """Each set's records with the label, group and time of the row of --label-file that has their id."""
    side = _read(options, sets[0])
    label = _label(side, options)
    joins = [join_by_record(side, each, not_ids=[label]) for each in sets]
    if joins[1:] and joins[1].ours.is_position and np.intersect1d(joins[0].rows, joins[1].rows).max(initial=-1) >= 0:
        raise InputError(
            f"The training and the test records have no ids, so both would get the same rows of {side.file}. "
            "Give all three files a column called id."
        )
    return [_labelled(records, join, side, label, options) for records, join in zip(sets, joins, strict=True)]


def _labelled(records: Keys, join: Join, side: Table, label: str, options: ReadOptions) -> Contents:
    found = records.found
    cells = join.cells(replace(side, dropped=frozenset()))  # A subject's column groups the records even if dropped.
    cells = types.without_words(cells, side.options.missing)
    if options.continuous:
        own = types.with_comma_if_proven(cells, side.options, side.separator)
        cells[label] = quantity(cells[[label]], own, side.separator, [])
    wanted = [name for it in (options.group_column, options.time_column) if it for name in matches(side.names, it)]
    if (key := join.theirs.column) and (key in wanted or join.ours.index.repeated):
        cells[key] = join.ours.ids
    roles, names = cells[[label, *wanted]], found.names if join.is_by_order else join.ours.ids.astype(str)
    notes = *found.notes, *side.notes, f"Took {listing(roles.columns)} from {side.file}. {join.said(side)}"
    found = replace(found, names=names, roles=cells.drop(columns=label), notes=notes)
    if records.table.empty:
        return replace(found, labels=roles[label].to_numpy(object))
    measured = records.table.drop(columns=roles.columns, errors="ignore")
    if join.ours.column in measured and _is_only_a_key(str(join.ours.column), list(measured.columns), options):
        measured = measured.drop(columns=join.ours.column)
    return replace(found, records=pd.concat([measured, roles], axis=1), labels=label)


def _label(side: Table, options: ReadOptions) -> str:
    try:
        return find_label(side.names, options.label)
    except InputError as error:
        cure = f"If it has no header, write {side.file.saying({'header': ['false']}).words}, and give --label a number."
        said = str(error).removesuffix(f" {NO_LABELS}")
        raise InputError(f"In {side.file}: {said} {cure if side.has_header else ''}".strip()) from error


def _is_only_a_key(name: str, names: list[str], options: ReadOptions) -> bool:
    """A column that the user names, or that alone holds the records, must stay."""
    told = filter(None, [options.id_column, options.column, options.group_column, options.time_column, *options.drop])
    return not any(matches([name], each) for each in told) and any(it != name and not is_id_name(it) for it in names)
