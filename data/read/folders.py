"""A folder with a subfolder of files for each class, or two such folders called train and test."""

from pathlib import Path

import numpy as np

from simlab.data.contents import Contents
from simlab.lib import InputError

SYSTEM_FILES = "thumbs.db", "desktop.ini", "__macosx"


def files_by_set(folder: Path, what: str, needs_classes: bool) -> list[list[Path]]:
    parts = {part.name.lower(): part for part in _within(folder) if part.is_dir()}
    sets = [parts["train"], parts["test"]] if {"train", "test"} <= parts.keys() else [folder]
    files = [[file for part in _within(each) if part.is_dir() for file in _within(part)] for each in sets]
    files = files if needs_classes or all(files) else [_within(folder)]
    if not all(files):
        raise InputError(f"{folder} needs a subfolder of {what} for each class.")
    return files


def labelled_by_folder(records: np.ndarray, files: list[list[Path]]) -> list[Contents]:
    return [
        Contents(part, np.array([file.parent.name for file in each]), names=np.array([file.name for file in each]))
        for part, each in zip(np.split(records, [len(files[0])]), files, strict=False)
    ]


def _within(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if path.name[0] != "." and path.name.lower() not in SYSTEM_FILES]
