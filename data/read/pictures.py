"""Folders of PNG or JPEG files."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read.files import check_size
from simlab.data.read.folders import files_by_set, labelled_by_folder
from simlab.lib import InputError


def read(folder: Path, options: ReadOptions) -> list[Contents]:
    files = files_by_set(folder, "PNG or JPEG files", options.labelled)
    every = [file for each in files for file in each]
    first = _pixels(every[0])
    check_size(folder, size=len(every) * first.nbytes)
    images = [first, *(_pixels(file, like=(every[0], first)) for file in every[1:])]
    if any(image.ndim == 3 for image in images):
        images = [image if image.ndim == 3 else np.dstack([image] * 3) for image in images]
    return labelled_by_folder(np.stack(images), files)


def _pixels(file: Path, like: tuple[Path, np.ndarray] | None = None) -> np.ndarray:
    """From 0 to 255, grey or in three colours, turned upright, and on white where the image is transparent."""
    try:
        with Image.open(file, formats=["PNG", "JPEG"]) as stored:
            image = ImageOps.exif_transpose(stored)
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip to 8. Fractions keep every level.
                pixels = np.asarray(image, np.float32) / 257
            else:
                colours = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
                pixels = np.asarray(colours.convert("L" if Image.getmodebase(image.mode) == "L" else "RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{file} is not a whole PNG or JPEG image. Move it out of the folder.") from error
    if like and pixels.shape[:2] != like[1].shape[:2]:
        own, other = (" × ".join(map(str, each.shape[:2])) for each in (pixels, like[1]))
        raise InputError(f"{file} is {own} pixels, but {like[0]} is {other}. Resize them to one size.")
    return np.asarray(pixels)
