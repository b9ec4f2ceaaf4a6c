"""The one figure of a study without labels."""

from collections.abc import Collection

from matplotlib.figure import Figure

from simlab.evaluation.details import Plot
from simlab.report.names import short
from simlab.report.style import COLOURS, panels

MOST_PANELS = 12


def draw(dataset: str, plot: Plot, own: Collection[str]) -> Figure:
    shown = plot.panels[:MOST_PANELS]
    more = f" (the first {len(shown)} of {len(plot.panels)})" if len(plot.panels) > len(shown) else ""
    figure, axes = panels(f"{short(dataset)}: {plot.title}{more}", len(shown))
    for ax, panel in zip(axes, shown, strict=True):
        if plot.style == "points":
            ax.scatter(panel.x, panel.y, 6, COLOURS[0], alpha=0.5, linewidths=0)
        elif plot.style == "bars":
            ax.fill_between(panel.x, panel.y, step="mid", color=COLOURS[0], linewidth=0)
            ax.axhline(0, color="black", linewidth=0.6)
        else:
            ax.plot(panel.x, panel.y, color=COLOURS[0])
            ax.set(xlim=(0, 1.04), ylim=(0, 1.04))
        if plot.diagonal:
            ax.axline((min(panel.x), min(panel.x)), slope=1, color="black", linewidth=0.8)
            ax.locator_params(nbins=4)
        if panel.mark:
            ax.plot(*panel.mark, "o", color="black", fillstyle="none")
        ax.set(title=short(panel.title, 26) + (" (yours)" if panel.title in own else ""), xlabel=plot.x, ylabel=plot.y)
        if panel.quantiles:
            for axis in (axis for axis in (ax.xaxis, ax.yaxis) if axis.get_label_text().startswith("distance")):
                axis.set_label_text(f"quantile of {axis.get_label_text()}")
        ax.tick_params(labelsize=8)
    return figure
