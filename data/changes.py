"""Small changes to an image or a series, after which it should still be much the same record."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import scipy

from simlab.data.kinds.kind import Records, kind_of

Change: TypeAlias = Callable[[np.ndarray, np.random.Generator], np.ndarray]
"""It gets an image as (height, width, channels), or a series as (channels, length)."""
SHORTEST = 8
"""With a shorter side, no change is small."""


def changes_of(records: Records) -> dict[str, Change]:
    """By name. Other kinds of record have none."""
    kind = kind_of(records).name
    if kind == "images" and min(records.shape[1:3]) >= SHORTEST:
        return OF_IMAGES
    return OF_SERIES if kind == "series" and min(each.shape[1] for each in np.asarray(records)) >= SHORTEST else {}


def changed(records: Records, change: Change) -> Records:
    """Each record is changed in a direction of its own, which is the same for every measure."""
    rng, given = np.random.default_rng(0), np.asarray(records)
    if given.dtype == object:
        return np.fromiter((change(each, rng) for each in given), object)
    images = np.array([change(np.atleast_3d(each), rng) for each in given])
    return np.asarray(np.clip(images.reshape(given.shape), given.min(), given.max()))


def _either_way(rng: np.random.Generator) -> int:
    return int(rng.choice([-1, 1]))


def _shifted(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What leaves by one edge comes back by the other."""
    axis = int(rng.integers(2))
    return np.roll(image, _either_way(rng) * round(0.08 * image.shape[axis]), axis)


def _mapped(image: np.ndarray, size: float, angle: float) -> np.ndarray:
    """About its centre."""
    matrix, centre = np.eye(3), (np.array(image.shape) - 1) / 2
    matrix[:2, :2] = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) / size
    return np.asarray(scipy.ndimage.affine_transform(image, matrix, centre - matrix @ centre, order=1, mode="nearest"))


def _thickened(image: np.ndarray, _: np.random.Generator) -> np.ndarray:
    """The strokes are light if most of the image is dark, and otherwise dark."""
    grow = scipy.ndimage.grey_dilation if np.median(image) <= image.mean() else scipy.ndimage.grey_erosion
    return np.asarray(grow(image, footprint=scipy.ndimage.generate_binary_structure(2, 1)[..., None]))


OF_IMAGES: dict[str, Change] = {
    "a shift": _shifted,
    "a change of size": lambda image, rng: _mapped(image, 1.25 ** _either_way(rng), 0),
    "a rotation": lambda image, rng: _mapped(image, 1, np.radians(20) * _either_way(rng)),
    "a thicker stroke": _thickened,
    "a blur": lambda image, _: scipy.ndimage.gaussian_filter(image, [len(image) / 20] * 2 + [0]),
    "less contrast": lambda image, _: (image + np.median(image)) / 2,
    "noise": lambda image, rng: image + rng.normal(0, 0.5 * image.std(), image.shape),
}


def _resampled(series: np.ndarray, offsets: np.ndarray | float) -> np.ndarray:
    """The offsets are shares of its length. Beyond an end, it keeps that end's value."""
    times = np.arange(series.shape[1])
    return np.array([np.interp(times + offsets * len(times), times, channel) for channel in series])


def _ramp(series: np.ndarray) -> np.ndarray:
    return np.linspace(-1, 1, series.shape[1])


def _spread(series: np.ndarray) -> np.ndarray:
    return np.asarray(series.std(axis=1, keepdims=True))


OF_SERIES: dict[str, Change] = {
    "a shift": lambda it, rng: _resampled(it, 0.08 * _either_way(rng)),
    "a warp": lambda it, rng: _resampled(it, 0.08 * _either_way(rng) * np.sin(np.pi * _ramp(it))),
    "a change of scale": lambda it, rng: it * 1.5 ** _either_way(rng),
    "an offset": lambda it, rng: it + 0.5 * _either_way(rng) * _spread(it),
    "a trend": lambda it, rng: it + 0.5 * _either_way(rng) * _spread(it) * _ramp(it),
    "noise": lambda it, rng: it + 0.25 * _spread(it) * rng.normal(size=it.shape),
}
