"""mothur's shared file: each sample's counts of taxa, at one cut-off or at several."""

from pathlib import Path

import numpy as np

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.delimited import split
from simlab.data.read.files import read_text
from simlab.data.read.grid import records_of
from simlab.lib import InputError, listing


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """Its column `label` is the cut-off. The first is taken, as by those of mothur's commands that need just one."""
    if not options.labels_elsewhere:
        raise InputError(f"{path} is mothur's shared file, which holds no labels. Give them to --label-file.")
    rows, lines = split(path, read_text(path, options.encoding), "\t")
    (_, header), *body = ((line, row) for line, row in zip(lines, rows, strict=True) if "".join(row).strip())
    cutoffs = list(dict.fromkeys(row[0] for _, row in body if row[0] != header[0]))
    first = {line: row for line, row in body if row[0] in cutoffs[:1]}
    table, kept = records_of(path, header, list(first.values()), list(first))
    notes = [f"Read the first of the cut-offs {listing(cutoffs)}. For another, take the earlier rows out of the file."]
    names = np.asarray(table["Group"], str)
    return [Contents(table.iloc[:, 3:], notes=tuple(notes if cutoffs[1:] else ()), lines=kept, names=names)]
