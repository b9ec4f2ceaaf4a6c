"""Showing images."""

import io
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from simlab.data.data import Data
from simlab.report.names import short
from simlab.report.records.display import Display
from simlab.report.style import COLOURS, panels
from simlab.similarities.catalogue.profiles import aligned, edges, profiles
from simlab.similarities.engine.neighbours import Neighbours


class ImageDisplay(Display):
    def fields(self, row: int) -> dict[str, str]:
        return {}

    def thumbnail(self, row: int) -> bytes | None:
        image = _viewable(np.asarray(self.data.records)[row])
        grey = 1 - (image - float(image.min())) / (float(image.max()) - float(image.min()) or 1)
        shades = grey if image.ndim == 2 else image / (255 if image.dtype == np.uint8 else 1)
        picture = Image.fromarray((255 * shades).round().astype(np.uint8))
        picture.thumbnail((64, 64))
        with io.BytesIO() as file:
            picture.save(file, "png")
            return file.getvalue()

    def figure(self, name: str) -> Figure | None:
        return _profile_method(self.data) if name == "profiles" and self.data.records.ndim == 3 else None

    def nearest(self, row: int, rankings: Mapping[str, Neighbours], title: str) -> Figure:
        data = self.data
        across = 1 + max(len(found.indices) for found in rankings.values())
        figure, axes = panels(title, across * len(rankings), (0.75, 1.4), across)
        for i, (name, found) in enumerate(rankings.items()):
            own, *others = axes[i * across : (i + 1) * across]
            _thumbnail(own, np.asarray(data.records[row]))
            own.set_title(name.replace("\n", " "), loc="left").set_in_layout(False)
            own.set_xlabel("chosen", fontsize=8)
            for ax, distance, other in zip(others, *found, strict=True):
                _thumbnail(ax, np.asarray(data.records[other]))
                colour = COLOURS[5] if self.unlike(row, other) else "black"
                ax.set_xlabel(
                    f"{self.described(other, 8) or short(self.name(other), 12)}\n{distance:,.5g}",
                    fontsize=8,
                    color=colour,
                )
                ax.set_title(" ")
        figure.supxlabel(
            f"Under each image are its {self.noun or 'name'} and its distance. {self.orange_key}", fontsize=9
        )
        return figure


def _viewable(image: np.ndarray) -> np.ndarray:
    """Colours that are not bytes are stretched to run from 0 to 1."""
    if image.ndim == 2 or image.dtype == np.uint8:
        return image
    return np.asarray((image - float(image.min())) / (float(image.max()) - float(image.min()) or 1))


def _thumbnail(ax: Axes, image: np.ndarray) -> None:
    ax.imshow(_viewable(image), cmap="gray_r")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="#cccccc")


def _profile_method(data: Data) -> Figure:
    """Two images, their profiles with the edges marked, and the profiles once aligned."""
    rows = np.array([7, 6] if len(data) > 7 else [0, 1])  # The pair that the original study worked through.
    images = np.asarray(data.take(rows))
    totals = [sum(np.abs(np.diff(step(p), axis=0)).sum() for p in profiles(images)) for step in (np.asarray, aligned)]
    title = (
        f"{short(data.name)}: two images are {totals[0]:,.6g} apart by their profiles, {totals[1]:,.6g} once aligned"
    )
    figure, axes = panels(title, 6, (2.3, 2.1))
    for i, (profile, what) in enumerate(zip(profiles(images), ["column", "row"], strict=True)):
        picture, before, after = axes[3 * i : 3 * i + 3]
        _thumbnail(picture, images[i])
        picture.set_title(f"{data.record_name(rows[i])}, {Display(data).described(rows[i])}", color=COLOURS[5 * i])
        picture.axvline(edges(profiles(images)[0])[i], color=COLOURS[5 * i], linestyle=":")
        picture.axhline(edges(profiles(images)[1])[i], color=COLOURS[5 * i], linestyle=":")
        for ax, curves, state in (before, profile, "sums, edges dotted"), (after, aligned(profile), "sums, aligned"):
            ax.fill_between(range(curves.shape[1]), *curves, color="#e4e4e4")
            for curve, edge, colour in zip(curves, edges(curves), (COLOURS[0], COLOURS[5]), strict=True):
                ax.plot(curve, color=colour)
                ax.axvline(edge, color=colour, linestyle=":")
            area = np.abs(curves[0] - curves[1]).sum()
            ax.set(title=f"{what} {state}", xlabel=f"{what}; grey area {area:,.6g}", ylabel="ink")
    return figure
