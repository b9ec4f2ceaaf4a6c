"""A figure once it is drawn: its files, and how a notebook shows it."""

import io
import warnings
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from markupsafe import Markup
from matplotlib.figure import Figure

from simlab.experiment.results.storage import write_file
from simlab.lib import InputError, log
from simlab.report.files import data_url
from simlab.report.glossary import CAPTIONS

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Drawing:
    figure: Figure = field(repr=False)
    kind: str
    dataset: str | None
    files: dict[str, bytes] = field(repr=False)
    """By suffix."""
    size: tuple[int, int]
    """In hundredths of an inch, as the pieces are."""
    pieces: list[Box] = field(repr=False)
    """The left, top, width and height of each panel and legend, if a phone can show them one under another."""

    @classmethod
    def of(cls, figure: Figure, kind: str, dataset: str | None = None) -> "Drawing":
        with warnings.catch_warnings(record=True) as caught, io.BytesIO() as png, io.BytesIO() as pdf:
            warnings.simplefilter("always")
            figure.savefig(png, format="png")
            figure.set_layout_engine("none")  # Laying it out again would take as long as drawing it.
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
            pieces = [] if kind == "pairs" else _pieces(figure)  # Its panels share their labels.
            width, height = 100 * figure.get_size_inches()
            if any("Glyph" in str(warning.message) for warning in caught):
                log.warning("No font here has some of the names' characters. Install Noto Sans for their script.")
            files = {"png": png.getvalue(), "pdf": pdf.getvalue()}
        return cls(figure, kind, dataset, files, (round(width), round(height)), pieces)

    @property
    def title(self) -> str:
        return " ".join(self.figure.get_suptitle().split())

    @property
    def caption(self) -> str:
        return CAPTIONS[self.kind]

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
    if not all(190 < ax.bbox.width * scale < 500 for ax in figure.axes):
        return []
    boxes = filter(None, (each.get_tightbbox() for each in (*figure.legends, *figure.axes)))
    found = [(it.x0 - 2, top - it.y1 - 2, it.width + 4, it.height + 4) for it in boxes]
    pieces = [(round(x * scale), round(y * scale), round(w * scale), round(h * scale)) for x, y, w, h in found]
    return pieces if all(width < 530 for _, _, width, _ in pieces) else []
