"""The paper on the records that stayed on one side of each split, and on how they were found."""

from collections.abc import Iterator, Mapping

import numpy as np

from simlab.data.dependence.in_order import FEWEST_STRETCHES, ROW, STRETCHES
from simlab.experiment.results.procedure import Procedure
from simlab.report import latex
from simlab.report.paper.scope import Scope, cases
from simlab.report.titles import quoted, series


def section(scope: Scope) -> Iterator[str]:
    """Each kind of group is explained where it is named. Those that were found take a paragraph of their own."""
    done = {name: each for name, each in scope.done.items() if each.kept_together}
    if was_found := any(each.groups or _has_stretches(each) for each in done.values()):
        yield ""
    for records, names in cases({name: _together(each) for name, each in done.items()}).items():
        yield f"{scope.where(names, scope.done)}{records} stayed on one side of each split."
        if any(_has_scaffolds(done[name]) for name in names):
            yield "RDKit found the scaffolds, ignoring chirality and keeping salts."
            yield "All the molecules without a ring are one group."
        if copied := {name: done[name] for name in names if done[name].groups}:
            yield from _near_copies(scope, copied)
        if stretched := {name: done[name] for name in names if _has_stretches(done[name])}:
            yield from _stretches(stretched)
    if counts := {name: f"{each.grouping.count:,} groups" for name, each in done.items() if each.grouping}:
        yield f"In all, the records formed {scope.by_case(counts)}."
        if scope.is_shuffled:
            yield "Whole groups were dealt out at random, each in the stratum of its first record."
    if was_found:
        yield ""


def _has_scaffolds(procedure: Procedure) -> bool:
    return bool(procedure.grouping and procedure.grouping.are_scaffolds)


def _has_stretches(procedure: Procedure) -> bool:
    """Other records that were found to be in order were scored from their past."""
    return bool(procedure.ordered_by and (procedure.shuffled or procedure.given_split))


def _together(procedure: Procedure) -> str:
    if _has_scaffolds(procedure):
        return r"molecules with the same Bemis--Murcko scaffold~\cite{bemis1996}"
    return latex.text(procedure.kept_together[:1].lower() + procedure.kept_together[1:])


def _near_copies(scope: Scope, done: Mapping[str, Procedure]) -> Iterator[str]:
    counts = {name: f"{np.sum(np.bincount(it.groups)[it.groups] > 1):,} records" for name, it in done.items()}
    measures = sorted({latex.text(each.copies_by or "the distances under study") for each in done.values()})
    yield f"This concerned {scope.by_case(counts)}."
    yield (
        "The near copies were found by a check that simlab makes before any evaluation. It looks for mutual neighbours "
        f"that are much closer to each other, by {series(measures)}, than to any other record, and whose labels agree "
        "unusually often."
    )


def _stretches(done: Mapping[str, Procedure]) -> Iterator[str]:
    orders = {"row" if each.ordered_by == ROW else quoted([each.ordered_by]) for each in done.values()}
    order = f"{' or '.join(sorted(orders))} order"
    yield (
        f"A check that simlab makes before any evaluation had found that consecutive records, in {order}, are more "
        "alike than chance explains."
    )
    yield (
        f"We therefore cut each class, in {order}, into stretches of nearly equal length: "
        rf"$\max({FEWEST_STRETCHES}, \lfloor {STRETCHES} w \rfloor)$ of them, where $w$ is its share of the records."
    )
    yield "Scores can be much higher in studies that split such records one by one, and are not comparable with ours."
