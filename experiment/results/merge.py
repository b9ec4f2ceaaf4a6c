"""The findings of two studies on the same samples, as if they had been one."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import TypeVar

from msgspec import structs

from simlab.evaluation.cases import Cases
from simlab.evaluation.details import Details
from simlab.evaluation.evidence import Evidence
from simlab.experiment.results.comparisons import add_verdicts
from simlab.experiment.results.conclusion import with_thresholds
from simlab.experiment.results.findings import FORMAT, Findings
from simlab.experiment.results.overall import overall
from simlab.lib import InputError, listing

T = TypeVar("T")


def merged(a: Findings, b: Findings) -> Findings:
    """It has the datasets and the cells that both have, and the measures of either."""
    datasets = [name for name in a.answers if name in b.answers]
    if not datasets:
        lists = (listing(each.answers) or "none" for each in (a, b))
        raise InputError("The studies share no dataset: one has {}, and the other {}.".format(*lists))
    for dataset in datasets:
        _require_alike(a, b, dataset)
    names = _names(a, b, datasets)

    def both(ours: Mapping[str, T], theirs: Mapping[str, T]) -> dict[str, T]:
        return {**ours, **{names[name]: it for name, it in theirs.items() if name in names}}

    sizes = {name: each for name, each in a.study.sizes.items() if name in datasets}
    study = replace(a.study, sizes=sizes, margin=a.study.margin or b.study.margin)
    study = replace(study, measures=tuple(dict.fromkeys(a.study.measures + b.study.measures)))
    same_grid = a.study.sizes == b.study.sizes and a.study.components == b.study.components
    found = Findings(FORMAT, study, a.environment, None, a.partial or b.partial, {}, [], [], {})
    for dataset in datasets:
        facts, procedure = a.datasets[dataset], a.procedures[dataset]
        for key in a.cells(dataset):
            if key == procedure.cell or (same_grid and key in b.results):
                found.results[key] = both(a.results[key], b.results[key])
        found.datasets[dataset] = structs.replace(facts, measures=both(facts.measures, b.datasets[dataset].measures))
        found.procedures[dataset] = structs.replace(
            procedure,
            measures=both(procedure.measures, b.procedures[dataset].measures),
            seal=max(procedure.seal, b.procedures[dataset].seal, key=lambda seal: seal.final if seal else -1),
            versions=max(procedure.versions, b.procedures[dataset].versions),
            withheld=procedure.withheld or b.procedures[dataset].withheld,
            cautions=list(dict.fromkeys(procedure.cautions + b.procedures[dataset].cautions)),
        )
        if held_out := a.held_out.get(dataset):
            predicted = both(held_out.predicted, b.held_out[dataset].predicted)
            votes = both(held_out.votes, b.held_out[dataset].votes)
            found.held_out[dataset] = structs.replace(held_out, predicted=predicted, votes=votes)
        ours, theirs = (Evidence.unpacked(each.grounds[dataset]) for each in (a, b))
        add_verdicts(found, dataset, ours.with_measures(theirs, names))
        thresholds = both(a.answers[dataset].thresholds, b.answers[dataset].thresholds)
        added = [
            structs.replace(it, measure=names[it.measure])
            for it in b.answers[dataset].suggestions
            if it.measure in names
        ]
        found.answers[dataset] = structs.replace(
            with_thresholds(found.answers[dataset], thresholds),
            suggestions=[*a.answers[dataset].suggestions, *added],
            robustness=both(a.answers[dataset].robustness, b.answers[dataset].robustness),
            final=both(a.answers[dataset].final, b.answers[dataset].final),
        )
        if details := _details(a, b, dataset, names, found.answers[dataset].subject):
            found.details[dataset] = details
    return structs.replace(found, overall=overall(found))


def _details(a: Findings, b: Findings, dataset: str, names: Mapping[str, str], subject: str) -> Details | None:
    """The figure has a panel for each measure of either. One that is all about a study's subject comes whole."""
    ours, theirs = a.details.get(dataset), b.details.get(dataset)
    if not (ours and theirs):
        return ours or theirs
    keeps_names, plot = all(name == new for name, new in names.items()), ours.plot
    if keeps_names and theirs.plot and (not plot or subject in names):
        plot = theirs.plot
    if ours.plot and theirs.plot and ours.plot.panels[0].title in a.datasets[dataset].measures:
        added = [structs.replace(it, title=names[it.title]) for it in theirs.plot.panels if it.title in names]
        plot = structs.replace(ours.plot, panels=[*ours.plot.panels, *added])
    curves = ours.curves | {names[name]: it for name, it in theirs.curves.items() if name in names}
    found = structs.replace(ours, plot=plot, curves=curves, cases=_cases(ours, theirs, names))
    if not keeps_names:  # Its sentences would speak of a namesake.
        return found
    listings = {each.title: each for each in (*ours.listings, *theirs.listings)}
    return structs.replace(
        found, listings=list(listings.values()), notes=list(dict.fromkeys([*ours.notes, *theirs.notes]))
    )


def _cases(ours: Details, theirs: Details, names: Mapping[str, str]) -> bytes:
    """Those that a study did not keep cannot be had for its measures, so the first study's then stand alone."""
    both = [Cases.unpacked(each.cases) for each in (ours, theirs) if each.cases]
    if len(both) < 2 or any(len(each) < each.total for each in both):
        return ours.cases
    return both[0].with_measures(both[1], names).kept().packed()


def _require_alike(a: Findings, b: Findings, dataset: str) -> None:
    if dataset not in a.grounds or dataset not in b.grounds:
        if not a.procedures[dataset].trained:
            raise InputError(
                f"{dataset} has too many judgements for results to keep. Run one study with all the measures."
            )
        raise InputError("Results of an earlier release lack each record's part in the score. Run that study again.")

    def facts(it: Findings) -> dict[str, object]:
        procedure = it.procedures[dataset]
        return {
            "records": it.datasets[dataset].digest,
            "score": (procedure.score, procedure.cell),
            "samples": Evidence.unpacked(it.grounds[dataset]).samples,
            "k or rule for ties": (procedure.ks, procedure.ties),
        }

    ours, theirs = facts(a), facts(b)
    if differing := [what for what in ours if ours[what] != theirs[what]]:
        raise InputError(
            f"The studies differ in their {differing[0]} on {dataset}. Run both on the same data with the same "
            "score, seed, repeats, sizes and k, or run one study with all the measures."
        )


def _names(a: Findings, b: Findings, datasets: list[str]) -> dict[str, str]:
    """What each measure of b is called. One that a has too is left out, and a namesake with other scores is NAME#2."""

    def outcomes(it: Findings, name: str) -> list[object]:
        cells = [it.results[it.answers[each].cell].get(name) for each in datasets]
        return [*cells, *(it.held_out[each].predicted.get(name) for each in datasets if each in it.held_out)]

    ours, theirs = ({name for each in datasets for name in it.datasets[each].measures} for it in (a, b))
    names = {name: name for name in theirs - ours}
    for name in sorted(ours & theirs):
        if outcomes(a, name) != outcomes(b, name):
            names[name] = next(new for i in count(2) if (new := f"{name}#{i}") not in ours | theirs)
    return names
