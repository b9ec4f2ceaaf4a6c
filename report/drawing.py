"""A figure once it is drawn: its files, and how a notebook shows it."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from markupsafe import Markup
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from simlab.experiment.results.storage import write_file
from simlab.lib import InputError
from simlab.report.files import data_url
from simlab.report.style import DPI, lay_out, styled

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Rendered:
    title: str
    footnote: str
    files: dict[str, bytes] = field(repr=False)
    """By suffix."""
    light: bytes = field(repr=False)
    """The PNG file in fewer colours, for the page."""
    size: tuple[int, int]
    """In hundredths of an inch, as the pieces are."""
    pieces: list[Box] = field(repr=False)
    """The left, top, width and height of each panel and legend, if a phone can show them one under another."""
    lacks_glyphs: bool


def render(make: Callable[[], Figure | None]) -> Rendered | None:
    with styled(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if (figure := make()) is None:
            return None
        figure.set_dpi(DPI)
        canvas = FigureCanvasAgg(figure)
        lay_out(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        picture = Image.fromarray(np.asarray(canvas.renderer.buffer_rgba())).convert("RGB")
        pieces = _pieces(figure)
        png, light, pdf = io.BytesIO(), io.BytesIO(), io.BytesIO()
        picture.save(png, "png", dpi=(DPI, DPI), compress_level=3)
        picture.quantize(96, Image.Quantize.FASTOCTREE).save(light, "png")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    width, height = 100 * figure.get_size_inches()
    return Rendered(
        " ".join(figure.get_suptitle().split()),
        figure.get_supxlabel(),
        {"png": png.getvalue(), "pdf": pdf.getvalue()},
        light.getvalue(),
        (round(width), round(height)),
        pieces,
        any("Glyph" in str(warning.message) for warning in caught),
    )


@dataclass(frozen=True)
class Drawing:
    kind: str
    dataset: str | None
    make: Callable[[], Figure | None] = field(repr=False)
    rendered: Rendered
    caption: str

    @cached_property
    def figure(self) -> Figure:
        """Made again when it is asked for, since it may have been drawn in another process."""
        with styled():
            figure = self.make()
            assert figure
            lay_out(figure)
        return figure

    @property
    def title(self) -> str:
        return self.rendered.title

    @property
    def files(self) -> dict[str, bytes]:
        return self.rendered.files

    @property
    def size(self) -> tuple[int, int]:
        return self.rendered.size

    def save(self, path: str | PathLike[str]) -> Path:
        """Write it as a .png or a .pdf file."""
        if (content := self.files.get(Path(path).suffix.lower()[1:])) is None:
            raise InputError(f"A figure is saved as .png or .pdf, and {path} is neither.")
        return write_file(Path(path), content)

    def _repr_html_(self) -> str:
        html = Markup('<figure><img src="{}" alt="{}" width="{}"><figcaption>{}</figcaption></figure>')
        return str(html.format(data_url(self.files["png"]), self.title, self.size[0], self.caption))


class Drawings(dict[str, Drawing]):
    """Figures by name. A notebook shows them all."""

    def _repr_html_(self) -> str:
        return "\n".join(each._repr_html_() for each in self.values())


def _pieces(figure: Figure) -> list[Box]:
    """None where the panels are too small to stand alone, or too wide for a phone."""
    scale, top = 100 / figure.dpi, figure.bbox.height
    if any(ax.get_gid() == "shares labels" for ax in figure.axes):
        return []
    if len(figure.axes) == 1 or not all(120 < ax.bbox.width * scale < 500 for ax in figure.axes):
        return []
    boxes = filter(None, (each.get_tightbbox() for each in (*figure.legends, *figure.axes)))
    found = [(it.x0 - 2, top - it.y1 - 2, it.width + 4, it.height + 4) for it in boxes]
    pieces = [(round(x * scale), round(y * scale), round(w * scale), round(h * scale)) for x, y, w, h in found]
    return pieces if all(width < 530 for _, _, width, _ in pieces) else []
