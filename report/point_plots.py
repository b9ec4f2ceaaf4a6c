"""Figures in which each record is a point: embeddings, clusters and pairs of columns."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from simlab.data.data import Data
from simlab.data.kinds.tables import is_number, time_text
from simlab.data.splits import Sample
from simlab.evaluation.steps import Picture
from simlab.evaluation.votes import count_table
from simlab.report.names import short
from simlab.report.style import MOST_IN_LEGEND, heatmap, legend, look, panels, ring, scatter

MOST_PAIRED = 4


def embeddings(data: Data, sample: Sample, title: str, pictures: Mapping[str, Picture]) -> Figure:
    first = next(iter(pictures.values()))
    which = "records" if np.array_equal(sample.train, sample.test) else "test records"
    faint = " (training records are faint)" if first.training else ""
    figure, axes = panels(f"{short(data.name)}: {title} of {len(first.points):,} {which}{faint}", len(pictures))
    for ax, (name, picture) in zip(axes, pictures.items(), strict=True):
        if picture.training:
            scatter(ax, np.array(picture.training), data.strata.codes[sample.train], faint=True)
        scatter(ax, np.array(picture.points), data.strata.codes[sample.plotted[: len(picture.points)]])
        shares = [f" ({share:.0%} explained)" for share in picture.shares] or ["", ""]
        if sum(picture.shares) > 1.005:  # Negative eigenvalues have made the total too small to mean anything.
            shares = [" (far from Euclidean)", ""]
        ax.set(title=name, xlabel=f"axis 1{shares[0]}", ylabel=f"axis 2{shares[1]}", xticks=[], yticks=[])
    legend(figure, list(data.strata.names))
    return figure


def clusters(
    data: Data,
    rows: np.ndarray,
    title: str,
    found: Mapping[str, tuple[np.ndarray, np.ndarray]],
    labels: Sequence[str],
    has_units: bool,
) -> Figure:
    """For each measure, given its points and clusters: the classes, the clusters, and one against the other."""
    among = f"all {len(data):,}" if len(rows) == len(data) else f"{len(rows):,} of the {len(data):,}"
    height = 1.9 + 0.7 / len(found)  # The rows share the room for the clusters' legend.
    heading = f"{short(data.name)}: true classes and {title}, on {among} records"
    figure, axes = panels(heading, 3 * len(found), (2.2, height), across=3)
    classes, rings = data.strata.codes[rows], dict[int, Line2D]()
    for i, (name, (points, assigned)) in enumerate(found.items()):
        counts = count_table(classes, assigned, (len(data.strata.names), assigned.max() + 1))
        # Numbering clusters after their main class puts a good match on the table's diagonal.
        order = np.lexsort((-counts.max(axis=0), counts.argmax(axis=0)))
        truth, groups, table = axes[3 * i : 3 * i + 3]
        scatter(truth, points, classes[: len(points)])
        for number, cluster in enumerate(order):
            [rings[number + 1]] = groups.plot(*points[assigned[: len(points)] == cluster].T, markersize=2.8)
            rings[number + 1].set(**ring(number))
        groups.locator_params(nbins=5)
        groups.tick_params(labelsize=8)
        for ax, what in (truth, "classes"), (groups, "clusters"):
            ax.set(
                title=f"{name}\n{what}",
                xlabel=labels[0],
                ylabel=labels[1],
                **({} if has_units else {"xticks": [], "yticks": []}),
            )
        heatmap(table, counts[:, order], list(data.strata.names), range(1, len(order) + 1))
        table.set(title="records in each", xlabel="cluster")
    legend(figure, list(data.strata.names))
    keyed = list(rings)[:MOST_IN_LEGEND]
    figure.legend([rings[n] for n in keyed], map(str, keyed), title="cluster", loc="outside lower center", ncols=10)
    return figure


def telling_columns(table: pd.DataFrame, codes: np.ndarray) -> list[str]:
    """The numeric columns, the most telling first: by the share of their ranks' variance between classes."""
    ranks = table[[name for name in table if is_number(table[name])]].rank()
    between = ranks.groupby(codes).transform("mean").var() / ranks.var()
    return list(between.fillna(0).sort_values(ascending=False, kind="stable").index)


def _mark_times(axis: Axis, unit: str | None) -> None:
    """Label an axis of days with dates or times, a fifth of the way in from each end so that they fit."""
    if unit:
        low, high = axis.get_view_interval()
        step = 86_400 if unit == "date" and high - low > 4 else 3600 if high - low > 0.2 else 1
        seconds = [round((low + share * (high - low)) * 86_400 / step) * step for share in (0.2, 0.8)]
        moments = pd.Series(np.array(seconds, "datetime64[s]" if unit == "date" else "timedelta64[s]"))
        axis.set_ticks(np.divide(seconds, 86_400), [time_text(each).replace(" ", "\n") for each in moments], size=7.5)


def pairs(data: Data, table: pd.DataFrame, codes: np.ndarray) -> Figure | None:
    telling = telling_columns(table, codes)
    names = [name for name in table.columns if name in telling[:MOST_PAIRED]]
    if not names:
        return None
    which = f"the {len(names)} most telling of {len(telling)}" if len(telling) > len(names) else "the"
    title, n = f"{short(data.name)}: {which} numeric columns, {len(table):,} records", len(names)
    figure, axes = panels(title, n * n, (1.65, 1.6), across=n)
    for (i, j), ax in zip(np.ndindex(n, n), axes, strict=True):
        if i == j:
            values = table[names[i]].to_numpy()
            distinct = np.unique(values[~np.isnan(values)])
            few_whole = len(distinct) > 0 and np.ptp(distinct) < 30 and (distinct % 1 == 0).all()
            edges = np.histogram_bin_edges(
                distinct, np.arange(distinct[0] - 0.5, distinct[-1] + 1) if few_whole else 20
            )
            for code in np.unique(codes):
                ax.stairs(np.histogram(values[codes == code], edges)[0], edges, color=look(code)[0], linewidth=1.4)
            ax.set_yticks([])
            ax.tick_params(labelsize=8)
        else:
            scatter(ax, table[[names[j], names[i]]].to_numpy(), codes)
        ax.locator_params(axis="x", nbins=3)
        _mark_times(ax.xaxis, data.units.get(names[j]))
        _mark_times(ax.yaxis, data.units.get(names[i]) if i != j else None)
        ax.set(
            xlabel=short(names[j], 22) if i == n - 1 else "",
            ylabel=short(names[i], 22) if j == 0 else "",
            gid="shares labels",
        )
        if i < n - 1:
            ax.set_xticks([])
        if j > (1 if i == 0 else 0):
            ax.set_yticks([])
    figure.align_labels()
    legend(figure, list(data.strata.names))
    return figure
