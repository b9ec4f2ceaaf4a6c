"""Folders of text files."""

from pathlib import Path

import numpy as np

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size, read_text
from simlab.data.read.folders import files_by_set, labelled_by_folder
from simlab.lib import InputError


def read(folder: Path, options: ReadOptions) -> list[Contents]:
    files = files_by_set(folder, "text files", options.labelled)
    every = [file for each in files for file in each]
    check_size(folder, size=sum(file.stat().st_size for file in every))
    texts = ["\n".join(read_text(file, options.encoding).splitlines()).strip() for file in every]
    if "" in texts:
        raise InputError(f"{every[texts.index('')]} has no text. Move it out of the folder.")
    return labelled_by_folder(np.array(texts, object), files)
