"""LIBSVM: a label and then index:value pairs on each line. An index that is absent has the value 0."""

import io
from pathlib import Path

from sklearn.datasets import load_svmlight_files

from simlab.data.contents import Contents
from simlab.data.kinds.kind import as_records
from simlab.data.options import ReadOptions
from simlab.data.read.files import read_text
from simlab.lib import InputError

MOST_DENSE = 1000
"""Up to so many features make a table, and more stay sparse."""


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """It is read together with any test file, so that both have the same features."""
    paths = [path, *([Path(options.test).expanduser()] if options.test else [])]
    if paths[1:] == [path]:
        return []
    files = [io.BytesIO(read_text(each, options.encoding).encode()) for each in paths]
    try:
        loaded = load_svmlight_files(files, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"Cannot read {path} as LIBSVM: {error}. Write each line as label index:value …") from error
    first = 0 if any(not rows.nnz or rows.indices.min() == 0 for rows in loaded[::2]) else 1
    indices, sets = options.indices or range(first, loaded[0].shape[1]), []
    for rows, labels in zip(loaded[::2], loaded[1::2], strict=True):
        rows.resize(rows.shape[0], indices.stop)
        kept = rows[:, indices.start :]
        sets.append(
            Contents(kept.toarray() if len(indices) <= MOST_DENSE else as_records(kept), labels, indices=indices)
        )
    return sets
