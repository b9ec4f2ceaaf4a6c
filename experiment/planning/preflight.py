"""Loading and planning each dataset. As far as it is cheap, that comes before any long work, so faults show early."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from simlab.data.source import Source
from simlab.experiment.planning.applicable import (
    require_applicable,
    require_askable,
    require_measures,
    require_models,
    require_sampling,
    require_taken,
)
from simlab.experiment.planning.datasets import truth_of, with_seal
from simlab.experiment.planning.narration import describe_data
from simlab.experiment.planning.plan import Plan, make_plan
from simlab.experiment.planning.sealing import sealing_of
from simlab.experiment.planning.study import Study
from simlab.lib import InputError, listing, log, tell_notes
from simlab.model.k_medoids import ENGINES
from simlab.similarities.lookup import get_measure, suited

CHEAP_BYTES = 50 * 10**6
"""Datasets are read ahead while their files add up to no more than this. The rest wait for their turn."""


def plans(study: Study, sources: Sequence[Source]) -> Iterator[tuple[str, Plan | InputError]]:
    """Each dataset's name, with its plan or what keeps it from having one. If nothing could run, that is raised."""
    require_taken(study, sources)
    require_models(study)
    require_sampling(study)
    require_askable(study, sources)
    require_applicable(study, sources)
    if "kmedoids" in study.algorithms and "engine" in study.given:
        ENGINES[study.engine](1 - np.eye(3), 2, 0)  # An engine that is not installed says so now.
    by_size = sorted(sources, key=lambda source: source.size)
    cheap = by_size[: max(1, sum(total <= CHEAP_BYTES for total in accumulate(each.size for each in by_size)))]
    ready = {source: _attempt(study, source, len(sources) > 1) for source in sources if source in cheap}
    if len(ready) == len(sources):
        _require_work(list(ready.values()))
        require_measures(
            study, [it.options for each in ready.values() if isinstance(each, Plan) for it in each.measures]
        )
    return ((each.name, ready.pop(each) if each in ready else _attempt(study, each, True)) for each in sources)


def all_fit_at_once(sources: Sequence[Source]) -> bool:
    return sum(source.size for source in sources) <= CHEAP_BYTES


def _attempt(study: Study, source: Source, among_others: bool) -> Plan | InputError:
    try:
        if sealing := sealing_of(study, source):
            source = with_seal(source, sealing.seal)
        truth = truth_of(source, study)
        describe_data(truth, briefly=study.is_suite)
        plan = make_plan(study, source, truth, among_others)
        notes = *plan.data.notes[len(truth.data.notes) :], *([sealing.note] if sealing else [])
        tell_notes(notes, plan.data.name if among_others else "")
        return replace(plan, sealing=sealing)
    except InputError as error:
        if among_others:
            first, *rest = str(error).split("\n")
            log.warning(f"{source.name} is left out. {first}")
            for line in rest:
                log.warning(line, extra={"heading": ""})
        return error


def _require_work(attempts: list[Plan | InputError]) -> None:
    """Refuse a study with no dataset to run on, or with a measure of the user's that can run on none."""
    made = [each for each in attempts if isinstance(each, Plan)]
    if not made:
        raise next(each for each in attempts if isinstance(each, InputError))
    running = {measure.name for plan in made for measure in plan.measures}
    absent = [each for plan in made for each in plan.left_out if each.name not in running]
    if refusal := next((each.refusal for each in absent if each.refusal), None):
        raise InputError(refusal)
    if absent and not running:
        truth = made[0].truth
        others = [name for name in suited(truth.data.records) if not truth.unsuited(get_measure(name))]
        hint = f" Try: {listing(others, 12)}." if others else " Give a function of two records: measures=[f]."
        raise InputError(f"{absent[0].name} cannot run on {truth.data.name}. {absent[0].reason}{hint}")
    if not running:
        raise InputError(
            f"There is no standard measure for {made[0].data.kind.name}. "
            "Name yours with --measure, or give a function of two records: measures=[f]."
        )
