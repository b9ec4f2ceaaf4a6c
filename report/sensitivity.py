"""How the score depends on each tuned parameter and on k, from the search's own scores."""

import textwrap
from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from simlab.evaluation.score import score_has_units, score_sign
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.procedure import with_k
from simlab.lib import count
from simlab.report.names import short
from simlab.report.style import COLOURS, OWN, panels
from simlab.report.titles import Titles

MOST_PANELS = 9


def curves(results: Findings, datasets: Sequence[str], name: str) -> dict[str, pd.Series]:
    """For each parameter, the score at each of its values with the others at their best. Datasets are averaged.

    What auto chose among lies on no scale, so it has none.
    """
    rows = [
        {**with_k(tried.params, k), " dataset": dataset, " score": score}
        for dataset in datasets
        if (measure := results.procedures[dataset].measures.get(name)) and measure.search
        if not ("measure" in measure.search.grid or results.datasets[dataset].measures[name].builtin == "auto")
        for tried in measure.search.candidates
        for k, score in tried.by_k
    ]
    if not rows:
        return {}
    table, score, found = pd.DataFrame(rows), results.procedures[datasets[0]].score, {}
    for key in (key for key in table if not str(key).startswith(" ") and table[key].nunique() > 1):
        best = table.pivot_table(" score", " dataset", key, "max" if score_sign(score) > 0 else "min", sort=False)
        best = best.dropna(axis=1)  # A value that some dataset could not try would be a mean over easier ones.
        if score_has_units(score) and len(datasets) > 1:
            best = best.div(best.min(axis=1), axis=0)
        numbers = pd.to_numeric(best.columns.to_series(), errors="coerce")
        found[str(key)] = best.mean()[numbers.sort_values().index] if numbers.notna().all() else best.mean()
    return {key: curve for key, curve in found.items() if len(curve) > 1}


def wanted_curves(results: Findings, datasets: Sequence[str], names: Sequence[str]) -> list[tuple[str, str, pd.Series]]:
    """Each with its measure and parameter. The user's come first, as named, and alone if the rest would not fit."""
    own = [name for name in results.datasets[datasets[0]].measures if name in names and name in results.own]
    ordered = dict.fromkeys([*own, *names])
    every = [(name, *each) for name in ordered for each in curves(results, datasets, name).items()]
    ours = [each for each in every if each[0] in own]
    return ours if ours and len(every) > MOST_PANELS else every


def sensitivity(results: Findings, datasets: Sequence[str], names: Sequence[str]) -> Figure | None:
    every = wanted_curves(results, datasets, names)
    if not (drawn := every[:MOST_PANELS]):
        return None
    titles = Titles(results)
    where = titles.of_dataset(datasets[0]) if len(datasets) == 1 else count(len(datasets), "dataset")
    searches = [it.search for name in datasets for it in results.procedures[name].measures.values() if it.search]
    score = " or ".join(sorted({it.criterion for it in searches if "measure" not in it.grid}))
    title = f"Validation {score} against each tuned parameter, on {short(where)}"
    more = f" ({len(drawn)} of {len(every)} curves)" if len(every) > len(drawn) else ""
    figure, axes = panels(title + more, len(drawn), (2, 1.9))
    for ax, (name, key, curve) in zip(axes, drawn, strict=True):
        ax.plot(
            range(len(curve)), curve.to_numpy(), "o-", color=OWN if name in results.own else COLOURS[0], markersize=4
        )
        step = 1 + len(curve) // 9
        labels = [short(each, 9) for each in curve.index[::step]]
        ax.set_xticks(range(0, len(curve), step), labels, rotation=90 if sum(map(len, labels)) > 20 else 0)
        ax.set_title(textwrap.fill(short(titles.of_measure(name), 56), 28), pad=3)
        ax.set_ylabel(score if ax.get_subplotspec().is_first_col() else "")  # type: ignore[union-attr]
        ax.set_xlabel(short(key), labelpad=1)
        ax.tick_params(labelsize=8)
    low, high = min(curve.min() for *_, curve in drawn), max(curve.max() for *_, curve in drawn)
    for ax in axes if high > low else ():
        ax.set_ylim(low - 0.08 * (high - low), high + 0.08 * (high - low))
    return figure
