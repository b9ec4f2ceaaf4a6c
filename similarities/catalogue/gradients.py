"""A measure for images: which way the edges run, and where."""

import numpy as np
from scipy.ndimage import gaussian_filter

from simlab.data.kinds.kind import Records
from simlab.similarities.catalogue.profiles import ImageNorm
from simlab.similarities.engine.jit import compiled
from simlab.similarities.engine.resources import in_threads
from simlab.similarities.options import switch

SIDE = 28  # The lengths below are pixels of an image with this side, and scale with it.
INK_HEIGHT, INK_WIDTH = 5.8, 5.2  # The deviations that deskewing gives the ink.
DIRECTIONS, GRID, MARGIN, BLUR = 12, 7, 2.0, 2.0


class Gradients(ImageNorm):
    """L2 between histograms of gradient directions, pooled on a 7 × 7 grid and scaled to unit length.

    `deskew` first removes the ink's position, slant and size. That suits handwriting; switch it off
    for images in which those mean something. By default it is on for grey images, and off for colour ones,
    whose three channels each get their own histograms.
    """

    title = "gradient-histogram distance"
    formula = r"\|h(a) - h(b)\|"
    _legend = (
        r"Here $h$ pools an image's Sobel gradients into 12 directions on a $7 \times 7$ grid, normalises their "
        "contrast and scales them to unit length. Unless deskew is set otherwise, a grey image first has the "
        "position, slant and size of its ink removed, and a colour image does not."
    )
    p = 2

    def __init__(self, deskew: bool | None = None) -> None:
        self.deskew = None if deskew is None else switch("deskew", deskew)

    def encode(self, records: Records) -> np.ndarray:
        planes = self.planes(records)
        deskew = len(planes) == 1 if self.deskew is None else self.deskew
        parts = [self._histograms(np.ascontiguousarray(plane), deskew) for plane in planes]
        return parts[0] if len(parts) == 1 else np.hstack(parts) / np.sqrt(len(parts))

    def _histograms(self, images: np.ndarray, deskew: bool) -> np.ndarray:
        # Resampling a tiny image at its own size would lose detail, so deskewing enlarges it.
        height, width = (max(length, SIDE) if deskew else length for length in images.shape[1:])
        down, across = _pooling(height), _pooling(width)
        out = np.zeros((len(images), GRID, DIRECTIONS * GRID))

        def fill(part: slice) -> None:
            # Only deskewing needs to tell ink from background. A photograph has neither.
            framed = np.pad(_ink(images[part]) if deskew else images[part], [(0, 0), (1, 1), (1, 1)])
            for image, pooled in zip(framed, out[part], strict=True):
                _pool(_deskewed(image, height, width) if deskew else image, down, across, pooled)
            out[part] = _contrast_normalised(out[part].reshape(-1, GRID, DIRECTIONS, GRID)).reshape(out[part].shape)

        in_threads(fill, len(images), 128)
        return out.reshape(len(images), -1)


def _contrast_normalised(cells: np.ndarray) -> np.ndarray:
    """Histograms of shape (image, row, direction, column), with what sets each cell apart brought out."""

    def unit(cells: np.ndarray) -> np.ndarray:
        lengths = np.sqrt(np.square(cells).sum(axis=(1, 2, 3), keepdims=True))
        return np.asarray(cells / np.where(lengths > 0, lengths, 1))

    cells = unit(cells**0.35)  # A faint stroke counts nearly as much as a heavy one,
    cells -= 0.5 * cells.mean(axis=2, keepdims=True)  # a direction by how it stands out among the others,
    cells /= np.sqrt(np.linalg.norm(cells, axis=2, keepdims=True) + 0.05)  # a weak cell nearly as a strong one,
    return unit(cells - 0.4 * gaussian_filter(cells, (0, 1, 0, 1)))  # and a cell by how it differs from those around.


def _pooling(length: int) -> np.ndarray:
    """The Gaussian weight of each pixel along an axis in each cell of the grid."""
    scale = length / SIDE
    centres = scale * (MARGIN + (np.arange(GRID) + 0.5) * (SIDE - 2 * MARGIN) / GRID) - 0.5
    return np.asarray(np.exp(-0.5 * ((np.arange(length)[:, None] - centres) / (scale * BLUR)) ** 2))


def _ink(images: np.ndarray) -> np.ndarray:
    """The images with their background at 0, be the ink lighter or darker than the border."""
    low, high = images.min(axis=(1, 2), keepdims=True), images.max(axis=(1, 2), keepdims=True)
    border = np.hstack([images[:, 0], images[:, -1], images[:, :, 0], images[:, :, -1]]).mean(axis=1)
    return np.asarray(np.where(border[:, None, None] > (low + high) / 2, high - images, images - low))


@compiled
def _deskewed(framed: np.ndarray, height: int, width: int) -> np.ndarray:
    """Resample an image, framed by zeros, so that its ink is centred, upright and of a standard size."""
    rows, columns = framed.shape[0] - 2, framed.shape[1] - 2
    mass = y = x = yy = xx = xy = 0.0
    for r in range(1, rows + 1):
        for c in range(1, columns + 1):
            ink = framed[r, c]
            mass, y, x = mass + ink, y + ink * r, x + ink * c
            yy, xx, xy = yy + ink * r * r, xx + ink * c * c, xy + ink * r * c
    out = np.zeros((height + 2, width + 2))
    if mass == 0:
        return out
    y, x = y / mass, x / mass
    tall, covariance = max(yy / mass - y * y, 0.25 * (rows / SIDE) ** 2), xy / mass - y * x
    shear = covariance / tall
    wide = max(xx / mass - x * x - shear * covariance, 0.25 * (columns / SIDE) ** 2)
    y_step = np.sqrt(tall) / (INK_HEIGHT * height / SIDE)
    # Width is corrected only halfway, or a 1 would be stretched into a blot.
    x_step = np.sqrt(y_step * np.sqrt(wide) / (INK_WIDTH * width / SIDE))
    for r in range(1, height + 1):
        rise = y_step * (r - (height + 1) / 2)
        for c in range(1, width + 1):
            out[r, c] = _bilinear(framed, y + rise, x + shear * rise + x_step * (c - (width + 1) / 2))
    return out


@compiled
def _bilinear(framed: np.ndarray, y: float, x: float) -> float:
    if not (0 < y < framed.shape[0] - 1 and 0 < x < framed.shape[1] - 1):
        return 0.0
    r, c = int(y), int(x)
    upper = framed[r, c] + (x - c) * (framed[r, c + 1] - framed[r, c])
    lower = framed[r + 1, c] + (x - c) * (framed[r + 1, c + 1] - framed[r + 1, c])
    return float(upper + (y - r) * (lower - upper))


@compiled
def _pool(f: np.ndarray, down: np.ndarray, across: np.ndarray, pooled: np.ndarray) -> None:
    """Split each Sobel gradient between its two nearest directions, and pool along one axis, then the other."""
    line = np.empty(DIRECTIONS * GRID)
    for r in range(len(down)):
        line[:] = 0
        for c in range(len(across)):
            gx = f[r, c + 2] - f[r, c] + 2 * (f[r + 1, c + 2] - f[r + 1, c]) + f[r + 2, c + 2] - f[r + 2, c]
            gy = f[r + 2, c] - f[r, c] + 2 * (f[r + 2, c + 1] - f[r, c + 1]) + f[r + 2, c + 2] - f[r, c + 2]
            if gx == 0 and gy == 0:
                continue
            size, turn = np.sqrt(gx * gx + gy * gy), (np.arctan2(gy, gx) / (2 * np.pi) + 1) * DIRECTIONS
            first, second, share = int(turn) % DIRECTIONS, (int(turn) + 1) % DIRECTIONS, turn - int(turn)
            for cell in range(GRID):
                line[first * GRID + cell] += size * (1 - share) * across[c, cell]
                line[second * GRID + cell] += size * share * across[c, cell]
        for cell in range(GRID):
            for j in range(len(line)):
                pooled[cell, j] += down[r, cell] * line[j]
