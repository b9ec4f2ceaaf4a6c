"""Tables in which one column holds the records, a text or a set in each cell."""

import pandas as pd

from simlab.data.kinds import KINDS
from simlab.data.kinds.kind import Kind, kind_named
from simlab.data.options import ReadOptions
from simlab.data.tidy import checks, types
from simlab.lib import InputError, listing

MOST_SEARCHED = 50  # The columns of the widest table that is searched for one.


def record_column(
    features: pd.DataFrame, options: ReadOptions, forced: set[str], separator: str | None, notes: list[str]
) -> tuple[str, Kind] | None:
    """The column and its kind, if the options name them, or if all other columns are of no use."""
    declared = kind_named(options.kind) if options.kind else None
    if options.shape or (declared and not declared.in_one_column):
        if options.column:
            raise InputError("--column names a column of text or sets. Leave it out, and use --drop.")
        return None
    names = [name for name in features.columns if not checks.ID_NAME.search(name)] or list(features.columns)
    if declared and len(names) == 1:
        return names[0], declared
    molecules = kind_named("molecules")  # They need an extra, so they are taken only when asked for.
    if not declared and (smiles := next((name for name in names if molecules.fills(features[name])), None)):
        notes.append(f"Column {smiles!r} looks like molecules. To measure it as such, add --kind molecules.")
    kinds = (
        [declared] if declared else [it for it in map(kind_named, KINDS) if it.in_one_column and it is not molecules]
    )
    searched = [name for name in names if name not in forced] if len(names) <= MOST_SEARCHED else []
    found = [(name, kind) for name in searched for kind in kinds if kind.fills(features[name])]
    if options.column and names:
        return found[0] if found else (names[0], kind_named("text"))
    if len(found) == 1 and declared is molecules:
        notes.append(f"Only the column {found[0][0]!r} is measured.")
        return found[0]
    if len(found) == 1 and forced.isdisjoint(features.columns):
        others = types.type_columns(features.drop(columns=found[0][0]), set(), set(), options, separator, [])[0]
        if len(checks.useless_columns(others, set(), [])) == len(others):
            notes += [f"Only the column {found[0][0]!r} is measured."] if len(names) > 1 else []
            return found[0]
    if declared:
        raise InputError(f"Name the column that holds the {declared.name} with --column: {listing(names, 20)}.")
    notes += [
        f"Column {name!r} looks like {kind.name}. To measure it as such, name it in --column." for name, kind in found
    ]
    return None
