"""The original study's measures for images: sums of ink along the two axes."""

import math
from typing import Self

import numpy as np

from simlab.data.kinds.images import Images
from simlab.data.kinds.kind import Records
from simlab.similarities.shapes import Norm


class ImageNorm(Norm):
    """A norm on images, which scikit-learn may hand over as flat vectors."""

    kinds = ("images",)
    shape_: tuple[int, ...] | None = None

    def fit(self, records: Records, labels: np.ndarray | None = None) -> Self:
        self.shape_ = np.shape(records)[1:] if np.ndim(records) > 2 else None
        return self

    def _learns(self, records: Records) -> bool:
        return self._overrides_fit(ImageNorm.fit)

    def planes(self, records: Records) -> list[np.ndarray]:
        """Each channel as (n, height, width). Flat records take the fitted shape, or else a square one."""
        pixels = np.asarray(records, dtype=float)
        if pixels.ndim == 2:
            shape = self.shape_ or (math.isqrt(pixels.shape[1]),) * 2
            if math.prod(shape) != pixels.shape[1]:
                raise ValueError(f"{pixels.shape[1]} pixels make no square. Fit on images of shape (n, height, width).")
            pixels = pixels.reshape(-1, *shape)
        pixels = np.asarray(Images().validated(pixels))
        return [pixels] if pixels.ndim == 3 else list(np.moveaxis(pixels, 3, 0))


def profiles(images: np.ndarray) -> list[np.ndarray]:
    """Each image's sums down the columns, and its sums along the rows."""
    return [images.sum(axis=1), images.sum(axis=2)]


def edges(profile: np.ndarray) -> np.ndarray:
    """Where each profile first exceeds 65% of its peak. A blank image has its edge at 0."""
    above: np.ndarray = 20 * profile > 13 * profile.max(axis=1, keepdims=True)
    return np.asarray(above.argmax(axis=1))


def aligned(profile: np.ndarray) -> np.ndarray:
    """Each profile, rolled to put its edge at 0."""
    length = profile.shape[1]
    return np.take_along_axis(profile, (np.arange(length) + edges(profile)[:, None]) % length, axis=1)


class Profiles(ImageNorm):
    """L1 between the column and row profiles."""

    title = "profile distance"
    formula = r"\sum_j |c_j(a) - c_j(b)| + \sum_i |r_i(a) - r_i(b)|"
    _legend = "Here $c_j$ sums an image's pixels down column $j$, and $r_i$ sums them along row $i$, in each channel."
    p = 1

    def encode(self, records: Records) -> np.ndarray:
        return np.hstack([profile for plane in self.planes(records) for profile in profiles(plane)])


class AlignedProfiles(ImageNorm):
    """L1 between the profiles, once one image's are rolled so that their edges meet the other's.

    Rolling both by the same amount changes nothing, so each is rolled just once, to put its edge at 0.
    """

    title = "aligned profile distance"
    formula = r"\sum_j |c_j(a) - c_j(b)| + \sum_i |r_i(a) - r_i(b)|"
    _legend = (
        "Here $c$ holds an image's column sums, and $r$ its row sums, in each channel. Each is shifted cyclically to "
        "start where it first exceeds 65% of its peak."
    )
    p = 1

    def encode(self, records: Records) -> np.ndarray:
        return np.hstack([aligned(profile) for plane in self.planes(records) for profile in profiles(plane)])
