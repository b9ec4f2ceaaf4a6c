"""The figures of the answer across datasets. Each is None if there is nothing to draw."""

import math
from collections.abc import Callable, Mapping
from itertools import product

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter
from matplotlib.transforms import Bbox

from simlab.evaluation.score import score_title
from simlab.lib import count
from simlab.report.names import short
from simlab.report.numbers import p_equals
from simlab.report.style import COLOURS, OWN, panels
from simlab.report.suite import Suite

BLUE, ORANGE, INK, GREY = COLOURS[0], COLOURS[5], COLOURS[6], COLOURS[9]
MOST_RIVALS, MOST_ACROSS = 6, 11


def ranks(suite: Suite) -> Figure | None:
    """The critical-difference diagram."""
    ranking, bars, total = (
        sorted(suite.ranking, key=lambda it: it.mean_rank),
        suite.overall.alike,
        len(suite.means),
    )
    if len(ranking) < 2:
        return None
    half, first = math.ceil(len(ranking) / 2), 1.2 + 0.4 * len(bars)
    title = f"Mean rank by {score_title(suite.overall.score)} over {count(total, 'dataset')}"
    figure, [axes] = panels(title, 1, (6, 0.9 + 0.2 * (first + half)))
    low, high = (
        np.floor(ranking[0].mean_rank - 1e-9).clip(1),
        np.ceil(ranking[-1].mean_rank + 1e-9).clip(max=len(ranking)),
    )
    margin = 0.03 * (high - low)
    for i, each in enumerate(ranking):
        left, own = i < half, each.measure in suite.overall.own
        x, y = (low - margin, first + i) if left else (high + margin, first + len(ranking) - 1 - i)
        axes.plot(
            [each.mean_rank, each.mean_rank, x], [0, y, y], color=OWN if own else GREY, linewidth=1.6 if own else 0.8
        )
        partly = "" if each.datasets == total else f", on {each.datasets}"
        label = f" {short(each.measure, 32)} ({each.mean_rank:.1f}{partly}) "
        axes.text(x, y, label, ha="right" if left else "left", va="center", size=9, color=OWN if own else INK)
    places = {each.measure: each.mean_rank for each in ranking}
    for i, bar in enumerate(bars):
        ends = [min(places[name] for name in bar), max(places[name] for name in bar)]
        axes.plot(ends, [0.6 + 0.4 * i] * 2, color=INK, linewidth=3, marker="s", markersize=2, gid="alike")
    axes.set(xlim=(low - margin, high + margin), ylim=(first + half - 0.4, 0), yticks=[])
    axes.set_xlabel("1 is best. A bar joins measures that Wilcoxon's corrected test cannot tell apart.")
    axes.xaxis.label.set_fontsize(8)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    return figure


def rivals(suite: Suite) -> Figure | None:
    """The subject's score against each main rival's, with a point for each dataset."""
    subject, means = suite.overall.subject, suite.means
    shown = [name for name in suite.foremost(MOST_RIVALS + 1) if name in suite.verdicts]
    if not shown:
        return None
    title = f"{short(subject, 40)} against its main rivals: {suite.title} on each dataset"
    figure, grid = panels(title, len(shown), (2.1, 2.45))
    low, high = np.nanmin(means[[subject, *shown]]), np.nanmax(means[[subject, *shown]])
    limits = np.array([low, high]) + np.array([-1, 1]) * (0.06 * (high - low) or 0.01)
    named = []
    for axes, rival in zip(grid, shown, strict=True):
        pairs = means[[rival, subject]].dropna()
        leads = (suite.sign * (pairs[subject] - pairs[rival])).round(12)
        axes.plot(limits, limits, color=GREY, linewidth=0.8, zorder=0)
        for side, colour, marker in (1, BLUE, "^"), (0, GREY, "o"), (-1, ORANGE, "v"):
            x, y = pairs[np.sign(leads) == side].to_numpy().T
            axes.scatter(x, y, s=16, color=colour, marker=marker, linewidths=0)
        it = suite.verdicts[rival]
        axes.set_title(f"▲ wins {it.wins}, ● ties {it.ties}, ▼ loses {it.losses}\n{p_equals(it.p or 0)}", size=8)
        axes.set(xlim=limits, ylim=limits, xlabel=short(rival, 28), ylabel=short(subject, 28), aspect="equal")
        axes.locator_params(nbins=4)
        named.append((pairs, list(leads[leads != 0].abs().nlargest(2).index if len(leads) > 6 else leads.index)))
    figure.draw_without_rendering()
    for axes, (pairs, widest) in zip(grid, named, strict=True):
        _name_points(axes, pairs, dict.fromkeys(widest, INK))
    return figure


def gaps(suite: Suite) -> Figure | None:
    """Each main rival's score less the subject's. Each square has its signed number, so it reads in grey too."""
    subject = suite.overall.subject
    rivals = [name for name in suite.foremost(MOST_ACROSS + 1) if name != subject]
    table = suite.means[rivals].sub(suite.means[subject], axis=0)
    if not table.notna().to_numpy().any():
        return None
    (down, across), values = table.shape, table.to_numpy()
    which = "each rival" if across + 1 == len(suite.ranking) else f"each of {across} rivals"
    figure, [axes] = panels(
        f"The {suite.title} of {which}, minus that of {short(subject, 40)}", 1, (6, 1.3 + 0.17 * max(down, 4))
    )
    most = float(np.nanquantile(np.abs(values), 0.95)) or 0.01  # A few wide gaps must not wash out the rest.
    shades = mpl.colormaps["RdBu" if suite.sign > 0 else "RdBu_r"].with_extremes(bad="#bbbbbb")
    axes.imshow(values, cmap=shades, vmin=-most, vmax=most, aspect="auto", interpolation="none")
    axes.set_yticks(range(down), [short(name, 22) for name in table.index])
    axes.set_xticks(range(across), [short(name, 22) for name in table], rotation=35, ha="right", rotation_mode="anchor")
    axes.set_title(
        "Blue where the rival does better, red where worse, and empty where one of the two did not run", size=8
    )
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    for i, j in np.argwhere(~np.isnan(values)):
        text, colour = f"{values[i, j]:+z.3f}".replace("-", "−"), "white" if abs(values[i, j]) > 0.6 * most else "black"
        axes.text(j, i, text, ha="center", va="center", size=8, color=colour, in_layout=False)
    return figure


def cost(suite: Suite) -> Figure | None:
    """Mean score against the time of one distance, for the measures that ran wherever the subject did."""
    means = suite.means.dropna(subset=[suite.overall.subject])
    facts = {dataset: suite.results.datasets[dataset].measures for dataset in means.index}
    times = pd.DataFrame([{name: it.seconds_a_pair or np.nan for name, it in row.items()} for row in facts.values()])
    points = pd.DataFrame({"cost": 1e9 * times.median(), "score": means.dropna(axis=1).mean()})
    points = points.reindex(means.columns).dropna()
    if points.empty:
        return None
    score = suite.title
    title = f"Mean {score} against cost, over {count(len(means), 'dataset')}"
    figure, [axes] = panels(title, 1, (6, 4) if len(points) <= 15 else (6.5, 8))
    colours = {name: OWN if name in suite.overall.own else INK for name in points.index}
    axes.scatter(points["cost"], points["score"], s=24, c=list(colours.values()), linewidths=0, zorder=3)
    axes.set(xscale="log", xlabel="nanoseconds a pair, encoding aside (median over the datasets)", ylabel=score)
    axes.margins(0.15, 0.1)
    decades = np.ptp(np.log10(axes.get_xlim()))
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if decades > 3 else (1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    if absent := means.shape[1] - len(points):
        axes.set_title(f"Left out: {count(absent, 'measure')} with no time, or no score on some dataset", size=8)
    figure.draw_without_rendering()
    _name_points(
        axes, points, {name: colours[name] for name in sorted(colours, key=lambda it: it not in suite.overall.own)}
    )
    return figure


def _name_points(axes: Axes, points: pd.DataFrame, colours: Mapping[str, str]) -> None:
    """Name some points of a laid-out plot, each in the nearest place that is free, if any is."""
    pixels = axes.figure.dpi / 72
    places = dict(zip(points.index, axes.transData.transform(points.to_numpy()), strict=True))
    taken = [Bbox([place - 3 * pixels, place + 3 * pixels]) for place in places.values()]
    for name, colour in colours.items():
        x, y = points.loc[name].to_numpy()
        text = axes.annotate(short(name), (x, y), (0, 0), textcoords="offset points", size=8)
        text.set(color=colour, ha="center", va="center", in_layout=False)
        half = np.array(text.get_window_extent().size) / 2 + pixels
        for reach, way in product(
            (4, 12, 24, 40, 60, 85), [(1, 0), (-1, 0), (0, 1), (0, -1), *product((1, -1), repeat=2)]
        ):
            shift = np.array(way) * (half + reach * pixels)
            box = Bbox([places[name] + shift - half, places[name] + shift + half])
            if all(axes.bbox.contains(*corner) for corner in box.get_points()) and not box.count_overlaps(taken):
                taken.append(box)
                text.set_position(tuple(shift / pixels))
                end = axes.transData.inverted().transform(places[name] + np.array(way) * reach * pixels)
                axes.plot(*np.transpose([(x, y), end]), color=GREY, linewidth=0.4, scalex=False, scaley=False)
                break
        else:
            text.remove()


PLOTS: dict[str, Callable[[Suite], Figure | None]] = {"ranks": ranks, "rivals": rivals, "gaps": gaps, "cost": cost}
