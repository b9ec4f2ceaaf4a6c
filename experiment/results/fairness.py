"""Where a comparison was not even: rivals that were left out, and measures tuned or tried more than others."""

import re
from collections.abc import Iterator, Sequence

from simlab.experiment.results.findings import Findings
from simlab.experiment.results.procedure import Procedure
from simlab.lib import count, joined, listing


def left_out(findings: Findings, datasets: Sequence[str]) -> list[str]:
    """A sentence for each reason for which measures have no score on some of these datasets."""
    absences: dict[str, dict[str, str]] = {}
    for dataset in datasets:
        for name, cell in findings.results[findings.procedures[dataset].cell].items():
            if cell.reason:
                absences.setdefault(name, {})[dataset] = cell.reason
    alike: dict[tuple[str, str], list[str]] = {}
    for name, reasons in absences.items():
        where = "" if len(reasons) == len(datasets) else f" on {listing(reasons, 3)}"
        alike.setdefault((where, next(iter(reasons.values()))), []).append(name)
    return [
        f"Left out{where}: {joined(names)}. {re.sub('^It ', 'Each ', reason) if len(names) > 1 else reason}"
        for (where, reason), names in alike.items()
    ]


def settings_tried(findings: Findings, datasets: Sequence[str], subject: str) -> tuple[int, list[int]]:
    """How many the subject chose among, k aside, and each rival. There are no rivals unless it is the user's.

    Nor are there if it is only fitted, and so learns from the truth as some rivals do.
    """
    settings: dict[str, int] = {}
    for procedure in (findings.procedures[name] for name in datasets):
        for name, measure in procedure.measures.items():
            settings[name] = max(settings.get(name, 1), measure.search.settings if measure.search else 1)
    rivals = [n for name, n in settings.items() if name not in findings.own]
    searches = (it.search for name in datasets if (it := findings.procedures[name].measures.get(subject)))
    is_fitted = settings.get(subject) == 1 and any(each and each.fitted for each in searches)
    return settings.get(subject, 1), rivals if subject in findings.own and not is_fitted else []


def unequal_tuning(findings: Findings, datasets: Sequence[str], subject: str) -> list[str]:
    """A caution if the user's measure chose among more settings than any rival did, or among none where they did."""
    ours, rivals = settings_tried(findings, datasets, subject)
    if not rivals:
        return []
    most = max(rivals)
    if ours > most:
        theirs = "no rival was tuned" if most == 1 else f"no rival among more than {most}"
        cure = "Add rivals that have parameters." if findings.study.tune else "Add --tune."
        return [f"The tuning is unequal, which favours {subject}: it chose among {ours} settings, and {theirs}. {cure}"]
    if ours == 1 < most:
        tuned = count(sum(n > 1 for n in rivals), "rival")
        return [f"The tuning is unequal: {tuned} chose among up to {most} settings, and {subject} had only one."]
    return []


def of_repeated_trials(procedure: Procedure) -> Iterator[str]:
    """Cautions on records that have had a say in the measure that they score."""
    seal = procedure.seal
    if seal and seal.final > 1:
        yield f"The sealed records have now been scored {seal.final} times. Only the first time is free of flattery."
    if seal and seal.final and procedure.before_the_seal:
        tried = count(procedure.before_the_seal, "version")
        yield f"These records had scored {tried} of your measures before the seal, which may flatter this score."
    if procedure.versions and not seal:
        yield (
            f"{procedure.versions} versions of your measures have been tried on these records. The best of many is "
            "flattered, and no interval here allows for that. On new data, start with --seal 0.2."
        )
