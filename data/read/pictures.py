"""A folder of PNG or JPEG files with a subfolder for each class, or two such folders called train and test."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size
from simlab.lib import InputError

SYSTEM_FILES = "thumbs.db", "desktop.ini", "__macosx"


def read(folder: Path, options: ReadOptions) -> list[Contents]:
    parts = {part.name.lower(): part for part in _within(folder) if part.is_dir()}
    sets = [parts["train"], parts["test"]] if {"train", "test"} <= parts.keys() else [folder]
    files = [[file for part in _within(each) if part.is_dir() for file in _within(part)] for each in sets]
    if not all(files):
        raise InputError(f"{folder} needs a subfolder of PNG or JPEG files for each class.")
    every = [file for each in files for file in each]
    first = _pixels(every[0])
    check_size(folder, size=len(every) * first.nbytes)
    images = [first, *(_pixels(file, like=(every[0], first)) for file in every[1:])]
    if any(image.ndim == 3 for image in images):
        images = [image if image.ndim == 3 else np.dstack([image] * 3) for image in images]
    return [
        Contents(records, np.array([file.parent.name for file in each]), names=np.array([file.name for file in each]))
        for records, each in zip(np.split(np.stack(images), [len(files[0])]), files, strict=False)
    ]


def _within(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if path.name[0] != "." and path.name.lower() not in SYSTEM_FILES]


def _pixels(file: Path, like: tuple[Path, np.ndarray] | None = None) -> np.ndarray:
    """Bytes, grey or in three colours, turned upright, and on white where the image is transparent."""
    try:
        with Image.open(file, formats=["PNG", "JPEG"]) as stored:
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip to 8.
                pixels = (np.asarray(image) >> 8).astype(np.uint8)
            else:
                colours = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
                pixels = np.asarray(colours.convert("L" if Image.getmodebase(image.mode) == "L" else "RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{file} is not a whole PNG or JPEG image. Move it out of the folder.") from error
    if like and pixels.shape[:2] != like[1].shape[:2]:
        own, other = (" × ".join(map(str, each.shape[:2])) for each in (pixels, like[1]))
        raise InputError(f"{file} is {own} pixels, but {like[0]} is {other}. Resize them to one size.")
    return np.asarray(pixels)
