"""Records as a file's columns."""

from dataclasses import replace

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.tidy.columns import as_text
from simlab.lib import InputError


def transposed(found: Contents) -> Contents:
    """The header gives the records' ids, and the first column the features' names."""
    if not isinstance(found.records, pd.DataFrame):
        raise InputError("--transpose goes with a table. Leave it out.")
    names, cells = as_text(found.records.iloc[:, 0]).astype(object), found.records.iloc[:, 1:]
    table = pd.DataFrame(cells.to_numpy().T, columns=names.tolist(), dtype=cells.to_numpy().dtype)
    return replace(found, records=table, names=as_text(pd.Series(cells.columns)).to_numpy(str), lines=None)
