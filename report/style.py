"""The look that all figures share."""

import itertools
import logging
import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from simlab.report.names import short

# Okabe and Ito's colours, then three of Paul Tol's. Each also has a marker, so colour is never the only cue.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#222222", "#DDCC77", "#882255", "#999999"]
CLUSTER_COLOURS = ["#332288", "#999933", "#44AA99", "#CC6677", "#117733", "#AA4499", "#6699CC", "#661100", "#555555"]
OWN = "#6A3FA0"  # The user's measures, in figures and on the page.
MARKERS = "o^sDvPX<>*"
MOST_IN_LEGEND, DPI = 20, 160
PAGE = 7
"""The inches across a printed page. Figures are about this wide, so that their text prints at its own size."""
FALLBACK_FONTS = [
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "Hiragino Sans", "Malgun Gothic"),
    *("Arial Unicode MS", "Noto Sans Devanagari", "Nirmala UI", "Noto Sans Thai"),
]


@contextmanager
def styled() -> Iterator[None]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    logging.getLogger("matplotlib.font_manager").setLevel("ERROR")
    with mpl.style.context(  # A user's own matplotlibrc does not apply.
        {
            "font.family": ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed)],
            "font.size": 9,
            "text.parse_math": False,  # A class called $x_1$ is just that.
            "text.usetex": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": "#888888",
            "axes.titlesize": 9,
            "axes.titley": 1.0,  # Otherwise each title's place is worked out from all the ticks, at every pass.
            "figure.titlesize": 11,
            "figure.constrained_layout.hspace": 0.06,
            "legend.frameon": False,
            "savefig.dpi": DPI,
            "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
        },
        after_reset=True,
    ):
        yield


def panels(title: str, n: int, size: tuple[float, float] = (2.15, 2.2), across: int = 0) -> tuple[Figure, list[Axes]]:
    across = min(n, across or (2 if n == 4 else 3))
    down = math.ceil(n / across)
    figure = Figure((max(across * size[0] + 1, PAGE), down * size[1] + 0.5), layout="constrained")
    # matplotlib's own wrapping parses $…$ as mathematics, whatever the settings say.
    figure.suptitle(textwrap.fill(title, int(11 * figure.get_figwidth())))
    return figure, [figure.add_subplot(down, across, i + 1) for i in range(n)]


def lay_out(figure: Figure) -> None:
    """Once. Left to itself, matplotlib would do it again, with a draft of the whole figure, for each file."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)  # With "none", it still draws that draft.


def look(code: int) -> tuple[str, str]:
    """The colour and marker of a class, the same in every figure."""
    return COLOURS[code % 10], MARKERS[(code + code // 10) % 10]


def scatter(axes: Axes, points: np.ndarray, codes: np.ndarray, faint: bool = False) -> None:
    """Points by class, drawn in turns so that no class buries another."""
    size, alpha = (24, 0.9) if len(points) <= 60 else (8, 0.85) if len(points) <= 600 else (4, 0.6)
    turns = np.arange(len(points)) % (6 if len(points) > 600 else 1 + len(points) // 140)
    for turn, code in itertools.product(np.unique(turns), np.unique(codes)):
        colour, marker = look(code)
        x, y = points[(codes == code) & (turns == turn)].T
        # The markers of a line are drawn in half the time of a scatter's.
        axes.plot(x, y, marker, markersize=size**0.5, color=colour, alpha=alpha / 3 if faint else alpha, mew=0)
    axes.locator_params(nbins=5)
    axes.tick_params(labelsize=8)


def ring(number: int) -> dict[str, object]:
    """The look of a cluster: hollow, and in colours that no class has."""
    colour, marker = CLUSTER_COLOURS[number % len(CLUSTER_COLOURS)], MARKERS[number // len(CLUSTER_COLOURS) % 10]
    return {"color": colour, "marker": marker, "markerfacecolor": "none", "linestyle": ""}


def legend(figure: Figure, names: Sequence[object]) -> None:
    shown = [short(name, 18) for name in names[:MOST_IN_LEGEND]]
    handles = [Line2D([], [], color=look(i)[0], marker=look(i)[1], linestyle="") for i in range(len(shown))]
    title = f"class\n({len(shown)} of {len(names)})" if len(shown) < len(names) else "class"
    figure.legend(handles, shown, title=title, loc="outside right center", fontsize=8)


def heatmap(axes: Axes, counts: np.ndarray, rows: Sequence[object], columns: Sequence[object], named: int = 16) -> None:
    """Counts, shaded by their share of the row. At most `named` rows and columns get their name."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    step = math.ceil(max(counts.shape) / named)
    down, across = ([short(name, 12) for name in names[::step]] for names in (rows, columns))
    angle = 0 if sum(map(len, across)) <= 30 else 45 if len(across) <= 16 else 90
    axes.set_yticks(range(0, len(rows), step), down)
    axes.set_xticks(range(0, len(columns), step), across, rotation=angle, ha="right" if angle == 45 else "center")
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    if max(counts.shape) <= 12:
        for i, j in np.argwhere(counts):
            colour, size = "white" if shares[i, j] > 0.6 else "black", 7.5 if max(counts.shape) > 6 else 9
            axes.text(j, i, str(counts[i, j]), ha="center", va="center", color=colour, fontsize=size)
