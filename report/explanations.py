"""A measure's diagnostics, each with a line on what it means."""

from dataclasses import dataclass

from simlab.experiment.results.findings import Findings
from simlab.lib import count


@dataclass(frozen=True)
class Diagnostic:
    value: str
    warning: str | None = None
    """What this value does to the scores, if it is large enough to matter."""
    merit: str | None = None
    """What it says in the measure's favour, if anything."""


MEANINGS = {
    "Triangle violations": "Triples in which a detour is shorter than the direct way. A metric has none.",
    "Negative spectrum": "The part of the distances that no Euclidean embedding can show.",
    "Hubness": "How unevenly records turn up as others’ neighbours. Above 2, a few dominate.",
    "Contrast": "How much farther the farthest record is than the nearest, as a multiple of the nearest.",
    "Tied neighbours": "Records whose k-th neighbour is no nearer than the next.",
    "Graph pieces": "Separate parts of the neighbour graph, which Isomap has to bridge.",
    "Degenerate clusterings": "Those with one giant cluster, or fewer clusters than asked for.",
    "Time": "All the time that the study spent on it, much of which is not in its distances.",
}
TRUST = "Whether neighbours in the embedding are true ones: 1 if all are, and 0.5 by chance."


def diagnostics(results: Findings, dataset: str, name: str) -> dict[str, Diagnostic]:
    facts = results.datasets[dataset].measures[name]
    found = {}

    def note(title: str, value: str, matters: bool = False, warning: str = "", merit: str = "") -> None:
        found[title] = Diagnostic(value, warning if matters else None, None if matters else merit or None)

    if d := facts.diagnosis:
        note(
            "Triangle violations",
            "<0.1%" if 0 < d.triangle_violations < 0.001 else f"{d.triangle_violations:.1%}",
            d.triangle_violations > 0.001,
            "it is not a metric, so Isomap finds shortcuts",
            "no detour was shorter than the direct way" if d.triangle_violations == 0 else "",
        )
        note("Negative spectrum", f"{d.negative_share:.0%}", d.negative_share > 0.2, "PCoA cannot show all of it")
        note(
            "Hubness",
            f"{d.hubness:z.1f}",
            d.hubness > 2,
            "a few records take part in most of k-NN’s votes",
            "no record dominates the votes",
        )
        if d.contrast is not None:
            note(
                "Contrast",
                f"{d.contrast:,.1f}",
                d.contrast < 0.5,
                "its nearest records barely stand out",
                "its nearest records stand out clearly" if d.contrast > 2 else "",
            )
        note(
            "Tied neighbours",
            f"{d.tied_share:.0%}",
            d.tied_share > 0.2,
            "it often cannot rank neighbours",
            "its neighbours seldom tie" if d.tied_share < 0.05 else "",
        )
        note("Graph pieces", str(d.pieces), d.pieces > 1, "Isomap’s paths run over bridges")
        for title, trust in d.trustworthiness.items():
            note(f"Trust in {title}", f"{trust:.2f}", trust < 0.9, f"{title} puts far records side by side")
    cells = [measures[name] for measures in results.cells(dataset).values() if name in measures]
    if total := sum(len(cell.cluster_sizes) for cell in cells):
        degenerate = sum(cell.degenerate for cell in cells)
        note(
            "Degenerate clusterings",
            f"{degenerate} of {total}",
            degenerate > 0,
            f"{count(degenerate, 'clustering')} had one giant cluster, or too few",
        )
    note("Time", f"{facts.seconds:,.1f} s")
    return found


def meaning(title: str) -> str:
    return MEANINGS.get(title, TRUST)


def in_a_line(found: dict[str, Diagnostic]) -> str:
    """Its merits, and then what counts against it."""
    merits = "; ".join(each.merit for each in found.values() if each.merit)
    warnings = "; ".join(each.warning for each in found.values() if each.warning)
    return " ".join(f"{side} it: {traits}." for side, traits in [("For", merits), ("Against", warnings)] if traits)
