"""Figures about measures: their unit circles, contrast, weights and confusions."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from simlab.report.names import short
from simlab.report.style import COLOURS, heatmap, look, panels

POWERS = {0.5: "½", 1: "1", 2: "2", 4: "4", np.inf: "∞"}
MOST_WEIGHTS = 20


def circles() -> Figure:
    figure, axes = panels(
        "Unit circles: the points at Lᵖ distance 1 from the origin", len(POWERS), (1.3, 1.6), across=5
    )
    angles = np.linspace(0, 2 * np.pi, 1441)
    rays = np.array([np.cos(angles), np.sin(angles)])
    names = {0.5: "not a metric", 1: "manhattan", 2: "euclidean", 4: "minkowski:p=4", np.inf: "chebyshev"}
    for ax, (p, symbol) in zip(axes, POWERS.items(), strict=True):
        x, y = rays / np.linalg.norm(rays, p, axis=0)
        ax.fill(x, y, facecolor="#dcebf5", edgecolor=COLOURS[0], linewidth=1.6)
        ax.plot(0, 0, "+", color="#555555")
        ax.set(title=f"p = {symbol}", xlabel=names[p], aspect=1, xlim=(-1.2, 1.2), ylim=(-1.2, 1.2))
        ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    return figure


def curse(
    dataset: str, dimensions: np.ndarray, curves: Mapping[float, list[float]], marks: Mapping[str, tuple[int, float]]
) -> Figure:
    figure, (ax,) = panels(
        f"{short(dataset)} and the curse of dimensionality: the nearest stands out less", 1, (6.5, 4)
    )
    shades = zip(["0.75", "0.6", "0.4", "0.25", "0.1"], [":", "-.", "-", (0, (6, 1)), "--"], strict=True)
    handles = [
        ax.loglog(dimensions, contrasts, color=grey, linestyle=dashes)[0]
        for contrasts, (grey, dashes) in zip(curves.values(), shades, strict=False)
    ]
    for i, (features, contrast) in enumerate(marks.values()):
        handles += ax.plot(
            features, contrast, color=look(i)[0], marker=look(i)[1], markersize=9, linestyle="", alpha=0.9
        )
    names = [*(f"random points, p = {POWERS[p]}" for p in curves), *marks]
    figure.legend(handles, names, loc="outside right center", fontsize=9)
    ax.set(xlabel="dimensions (numbers in an encoded record)", ylabel="contrast: (farthest − nearest) / nearest")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    return figure


def weights(dataset: str, importances: Mapping[str, Mapping[object, float]]) -> Figure:
    bars = min(MOST_WEIGHTS, max(map(len, importances.values())))
    figure, axes = panels(f"{short(dataset)}: how much each column counts", len(importances), (3.2, 1 + 0.2 * bars), 2)
    for ax, (name, shares) in zip(axes, importances.items(), strict=True):
        top, total = sorted(shares, key=lambda column: -shares[column])[:bars], sum(shares.values()) or 1
        drawn = ax.barh(range(len(top)), [shares[column] / total for column in top], color=COLOURS[0])
        ax.bar_label(drawn, fmt="{:.1%}", padding=3, fontsize=8)
        ax.set_yticks(range(len(top)), [short(column) for column in top])
        ax.set(title=name, xlabel="share of the total", xmargin=0.12, ylim=(len(top) - 0.4, -0.6))
        ax.locator_params(axis="x", steps=[1, 2, 5, 10])
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def confusions(dataset: str, classes: Sequence[str], counts: Mapping[str, list[list[int]]]) -> Figure:
    side = max(3.2, 1 + 0.14 * len(classes))  # Room to name every class.
    size = (side, side - 0.3) if len(classes) > 4 else (2.1, 1.7)
    figure, axes = panels(
        f"{short(dataset)}: k-NN's answers over all repeats", len(counts), size, 2 if len(classes) > 4 else 0
    )
    for ax, (name, table) in zip(axes, counts.items(), strict=True):
        heatmap(ax, np.array(table), classes, classes, named=len(classes))
        ax.set(title=name, xlabel="predicted class", ylabel="true class")
    return figure


def estimates(dataset: str, truth: np.ndarray, predicted: Mapping[str, np.ndarray]) -> Figure:
    figure, axes = panels(
        f"{short(dataset)}: each held-out record's estimate against its true value", len(predicted), (2.1, 2.2)
    )
    ends, shown = [truth.min(), truth.max()], slice(None, None, 1 + len(truth) // 2000)
    for ax, (name, values) in zip(axes, predicted.items(), strict=True):
        ax.plot(ends, ends, color=COLOURS[9], linewidth=0.8)
        ax.plot(truth[shown], values[shown], ".", color=COLOURS[0], markersize=4, alpha=0.5, markeredgewidth=0)
        ax.set(title=name, xlabel="true value", ylabel="estimate", aspect="equal")
        ax.locator_params(nbins=4)
    return figure
