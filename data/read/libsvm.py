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
        loaded = load_svmlight_files(files)
    except (ValueError, OverflowError) as error:
        raise InputError(f"Cannot read {path} as LIBSVM: {error}. Write each line as label index:value …") from error
    return [
        Contents(rows.toarray() if rows.shape[1] <= MOST_DENSE else as_records(rows), labels)
        for rows, labels in zip(loaded[::2], loaded[1::2], strict=True)
    ]
