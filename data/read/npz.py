"""numpy's .npz archives."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, damaged, locked
from simlab.lib import InputError, listing

TEST = "x_test", "y_test"
LAYOUTS = [("x_train", "y_train"), TEST], [("x", "y"), TEST], [("x", "y")]


def read(path: Path, options: ReadOptions) -> list[Contents]:
    """The one or two labelled sets of an .npz file, or its records alone where no labels are needed."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with np.load(path) as file:
            names = {name.lower(): name for name in file.files}
            for layout in LAYOUTS[-1:] if options.test and "x" in names else LAYOUTS:
                if (used := {name for pair in layout for name in pair}) <= names.keys():
                    unused = [name for name in file.files if name.lower() not in used]
                    notes = (f"Left out the arrays that are neither records nor labels: {listing(unused)}.",)
                    sets = [Contents(file[names[x]], file[names[y]]) for x, y in layout]
                    return [replace(sets[0], notes=notes if unused else ()), *sets[1:]]
            if not options.labelled and ("x" in names or len(names) == 1):
                return [Contents(file[names.get("x", file.files[0])])]
    except InputError:
        raise
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise damaged(path, error) from error
    except RuntimeError as error:
        raise locked(path) from error
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}. Save arrays of numbers, or of str.") from error
    raise InputError(
        f"{path} holds {listing(names.values()) or 'no arrays'}. Save X and y, or x_train, y_train, x_test and y_test."
    )
