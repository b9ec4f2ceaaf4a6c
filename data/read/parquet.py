"""Parquet files."""

import io
from pathlib import Path

import pandas as pd

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, damaged, read_bytes
from simlab.lib import InputError


def read(path: Path, options: ReadOptions) -> list[Contents]:
    from pyarrow import ArrowException, parquet

    content = io.BytesIO(read_bytes(path))
    try:
        metadata = parquet.read_metadata(content)
        check_size(path, cells=metadata.num_rows * metadata.num_columns)
        table = pd.read_parquet(content, dtype_backend="pyarrow") if options.as_written else pd.read_parquet(content)
        return [Contents(table.reset_index(allow_duplicates=True) if any(table.index.names) else table)]
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path, error) from error
