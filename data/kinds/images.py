"""Images of one size: grey, in shape (n, height, width), or in colour, in shape (n, height, width, 3)."""

import numpy as np

from simlab.data.kinds.kind import Records
from simlab.data.kinds.vectors import Vectors
from simlab.lib import InputError

SHADES = " .:-=+*#%@"


class Images(Vectors):
    name = "images"
    scale = None

    def holds(self, records: Records) -> bool:
        in_channels = records.ndim == 4 and bool({1, 3} & {records.shape[1], records.shape[3]})
        return (records.ndim == 3 or in_channels) and np.asarray(records).dtype.kind in "buif"

    def notices(self, records: Records, declared: bool) -> list[str]:
        short, long = sorted(records.shape[1:])[-2:]
        if not declared and long > 3 * short and short < 16:
            return [f"Records of {short} × {long} are taken as images. If they are time series, add --kind series."]
        return []

    def validated(self, records: Records) -> Records:
        images = np.asarray(records)
        if images.ndim == 4:
            first = images.shape[3] != 1 and (images.shape[1] == 1 or images.shape[3] != 3)
            images = np.moveaxis(images, 1, 3) if first else images
            images = images[..., 0] if images.shape[3] == 1 else images
        if images.dtype.kind == "f" and not np.isfinite(images).all():
            number = np.isfinite(images).reshape(len(images), -1).all(axis=1).argmin()
            raise InputError(f"Image {number} has a pixel that is NaN or infinite. Replace it, or drop the image.")
        return images

    def headline(self, records: Records) -> str:
        size = f"{records.shape[1]} × {records.shape[2]} pixels"
        return f"{size} in colour" if records.ndim == 4 else size

    def sketch(self, records: Records) -> list[str]:
        """Two characters to a pixel."""
        image = np.maximum(np.atleast_3d(np.asarray(records[0], dtype=float)).mean(axis=2), 0)
        return ["".join(2 * SHADES[round(9 * pixel)] for pixel in row) for row in image / (image.max() or 1)]

    def describe_input(self, records: Records, to_function: bool) -> str:
        if to_function:
            return f"each image of {self.headline(records)} as a read-only vector of {self.width(records)} floats"
        return f"floats of shape (n, {', '.join(map(str, records.shape[1:]))})"
