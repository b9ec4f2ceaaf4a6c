"""A study of one dataset whose truth is not labels. Its findings have the same form as any other's."""

import copy
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pkgutil import resolve_name
from typing import TypeVar

import joblib
import numpy as np
from msgspec import structs

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.unlabelled import load_records
from simlab.evaluation.auto import Auto
from simlab.evaluation.cells import NO_MODEL, CellResult, Summary
from simlab.evaluation.repeats import RepeatsTest
from simlab.evaluation.search import Tried, as_text, combinations_of, with_params
from simlab.experiment.planning.datasets import asked_score
from simlab.experiment.planning.matrices import covered
from simlab.experiment.planning.measures import NamedMeasure, choose_measures
from simlab.experiment.planning.narration import describe_data
from simlab.experiment.planning.sizes import Sizes
from simlab.experiment.planning.study import Study
from simlab.experiment.results.comparisons import add_verdicts
from simlab.experiment.results.descriptions import description
from simlab.experiment.results.findings import DatasetFacts, Findings, MeasureFacts
from simlab.experiment.results.grounds import GUESS, Grounds
from simlab.experiment.results.procedure import MeasureProcedure, Procedure, SearchRecord
from simlab.experiment.results.recording import measure_procedure
from simlab.experiment.running.described import Behaviour, compared
from simlab.lib import InputError, Skip, log
from simlab.similarities.engine.space import encoded
from simlab.similarities.faults import MeasureError, as_measure_error
from simlab.similarities.lookup import grid_of
from simlab.similarities.measure import Measure
from simlab.similarities.search import LocallyScaled
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import unwrapped
from simlab.truths import JUDGED
from simlab.truths.judged import FOLDS, LEARNS_LABELS, Evaluated, Judged, Unlabelled
from simlab.truths.searches import Searches

T = TypeVar("T")
MOST_CHECKED, MOST_SAVED = 2000, 50_000
"""The records that a user's measure is fitted on for its check, and the cases whose contributions a file keeps."""


def add_judged(findings: Findings, study: Study, source: Source) -> None:
    form = str(source.options.form)
    for name in "group", "time", "test":
        if getattr(source.options, name):
            raise InputError(f"--{name} goes with labels, and not with --{form}. Leave it out.")
    if form == "unlabelled":
        _describe(findings, study, Unlabelled(covered(load_records(source), study)))
        return
    truth: Judged[object] = resolve_name(JUDGED[form]).read(source, lambda: covered(load_records(source), study))
    truth.prepare(asked_score(study), study.seed)
    describe_data(truth, briefly=study.is_suite)
    _Judging(replace(study, symmetrise=study.symmetrise or ""), source, truth).add_to(findings)


@dataclass
class _Entries:
    """The measures of a study, and what became of each."""

    study: Study
    truth: Unlabelled
    absent: dict[str, CellResult] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.measures, left_out, self.baseline = choose_measures(
            self.study, self.truth, np.unique(self.truth.fitting)[:MOST_CHECKED]
        )
        if refusal := next((each.refusal for each in left_out if each.refusal), None):
            raise InputError(refusal)
        self.absent = {each.name: CellResult(each.status, each.reason) for each in left_out}

    def each(self, work: Callable[[NamedMeasure], T]) -> dict[str, T]:
        found = {}
        for measure in self.measures:
            began = time.perf_counter()
            try:
                if measure.probed and measure.estimator.uses_labels:
                    raise Skip(LEARNS_LABELS)
                found[measure.name] = work(measure)
            except (MeasureError, InputError) as error:
                self.absent[measure.name] = CellResult("skipped" if isinstance(error, Skip) else "failed", str(error))
            self.seconds[measure.name] = round(time.perf_counter() - began, 2)
        if not found:
            reasons = [f"{name}: {cell.reason}" for name, cell in self.absent.items()] or ["Name one with --measure."]
            raise InputError(f"No measure can run on {self.truth.data.name}. {reasons[0]}")
        self.measures = [each for each in self.measures if each.name in found]
        return found

    def record(self, findings: Findings, procedure: Procedure) -> None:
        data, done = self.truth.data, procedure.measures
        measures = {
            it.name: MeasureFacts(
                it.spec.text,
                it.fingerprint,
                own=it.own,
                uses_labels=False,
                seconds=self.seconds[it.name],
                diagnosis=None,
                scale=it.options.scale,
                citation=done[it.name].citation,
                description=_description(it.estimator, done[it.name]),
                given=done[it.name].given,
                shown=it.shown,
            )
            for it in self.measures
        }
        findings.study.sizes[data.name] = Sizes(0, len(data), 0, 0, 0, repeats=1)
        findings.procedures[data.name] = structs.replace(
            procedure,
            cautions=[*data.cautions, *dict.fromkeys(it for each in self.measures for it in each.cautions)],
            dropped=list(data.dropped),
            unused=list(data.unused),
            left_out={name: str(cell.reason) for name, cell in self.absent.items()},
        )
        findings.datasets[data.name] = DatasetFacts(
            data.kind.name,
            len(data),
            [],
            data.digest,
            list(data.notes),
            self.baseline if self.baseline in measures else next(iter(measures)),
            overlapping=False,
            measures=measures,
            description=data.kind.headline(data.records),
            details=data.kind.details(data.shown),
            truth=self.truth.name,
            task=self.truth.task(None),
            contents=_contents(self.truth),
        )


def _description(measure: Measure, done: MeasureProcedure) -> str:
    if isinstance(measure, LocallyScaled):
        return f"{description(measure, {}).rstrip('.')}, locally scaled by each record's {measure.k} nearest"
    if not isinstance(measure, Auto):
        return description(measure, {})
    if done.search and "weighting" in done.search.grid:
        return "A logistic regression on each column's similarities, fitted to the matches of the training entities"
    return "A built-in measure, or a blend of two, chosen on the training judgements"


def _contents(truth: Unlabelled) -> str:
    """Other judgements on the same records are another dataset."""
    return truth.data.digest + (joblib.hash(truth.identity) if isinstance(truth, Judged) else "")


def _describe(findings: Findings, study: Study, truth: Unlabelled) -> None:
    data = truth.data
    if len(data) < 4:
        raise InputError(f"{data.name} has {len(data)} records. Give 4 or more.")
    describe_data(truth, briefly=study.is_suite)
    entries, order = _Entries(study, truth), np.random.default_rng(study.seed).permutation(len(data))
    found = entries.each(lambda measure: Behaviour(measure, data, order))
    for name, cell in entries.absent.items():
        log.warning(f"{name} is left out. {cell.reason}")
    done = {each.name: measure_procedure(each, data, None) for each in entries.measures}
    entries.record(findings, Procedure(done, "the records alone", "the records alone"))
    findings.agreement[data.name], findings.details[data.name] = compared(truth, found, order)


class _Judging:
    def __init__(self, study: Study, source: Source, truth: Judged[object]) -> None:
        self.study, self.source, self.truth, self.entries = study, source, truth, _Entries(study, truth)
        self.searches: dict[str, SearchRecord] = {}
        self._observed: dict[str, object] = {}

    def add_to(self, findings: Findings) -> None:
        truth, name, score = self.truth, self.truth.data.name, self.truth.chosen
        found, key = self.entries.each(self._evaluated), f"{name}_{NO_MODEL}_None"
        chose = self.searches or any(each.threshold for each in found.values())
        split = f"all {len(truth.items):,} {truth.case}"
        split += f", each scored under choices made without it, in {FOLDS} folds" if chose else ""
        procedure = Procedure(
            {each.name: self._procedure(each, found[each.name]) for each in self.entries.measures},
            *(split, split, key, score.name, score.title),
            judged=truth.judged,
            fitted_on=truth.fitted_on,
            units=truth.unit,
            trained=False,
        )
        self.entries.record(findings, procedure)
        sums = {each: it.contributions for each, it in found.items()}
        cells = {each: self._cell(each, it) for each, it in found.items()}
        findings.results[key] = cells | self.entries.absent
        if (chance := truth.chance()) is not None:
            sums[GUESS] = np.full(len(truth.items), chance)
        samples = joblib.hash((truth.identity, truth.seed))
        add_verdicts(
            findings, name, Grounds(samples, RepeatsTest([0.0, 0.0], len(truth.items)), [truth.evidence(sums)])
        )
        if len(truth.items) > MOST_SAVED:
            del findings.grounds[name]
        answer = findings.answers[name]
        thresholds = {each: it.threshold for each, it in found.items() if it.threshold}
        findings.answers[name] = structs.replace(answer, thresholds=thresholds)
        rival = next(iter(answer.against(answer.subject)), None)
        findings.details[name] = truth.details({each: found[each] for each in answer.shown}, answer.subject, rival)

    def _evaluated(self, measure: NamedMeasure) -> Evaluated[object]:
        truth, data = self.truth, measure.data or self.truth.data
        if isinstance(measure.estimator, Auto):
            names, found = truth.auto(partial(self._observe, data=data, optional=False))
            key = "weighting" if found.weights else "measure"
            grid, settings = {key: names if found.weights else []}, [{key: name} for name in names]
        else:
            tuned = grid_of(measure.estimator, data.records) if self.study.tune else measure.estimator.grid_to_tune
            typed = measure.own or measure.spec.given in (*self.study.measures, *self.study.rivals)
            candidates = [with_params(measure.estimator, params) for params in combinations_of(tuned)]
            observed = [self._observe(each, data, not typed, bool(measure.probed)) for each in candidates]
            found, settings = truth.evaluate(observed, keeps_first=False), list(map(as_text, combinations_of(tuned)))
            grid = {key: list(map(str, values)) for key, values in tuned.items()}
        if found.training:
            self.searches[measure.name] = SearchRecord(
                grid,
                settings[Counter(found.picks).most_common(1)[0][0]],
                method="comparison",
                criterion="F1" if found.threshold else truth.chosen.title,
                candidates=[Tried(it, [0], [score]) for it, score in zip(settings, found.training, strict=True)],
            )
        return found

    def _observe(self, measure: Measure, data: Data, optional: bool, is_users: bool = False) -> object:
        """What is observed of a built-in measure is kept, since auto may ask for it too."""
        if is_users or (key := repr(measure)) not in self._observed:
            fitted = copy.deepcopy(measure)
            with as_measure_error():
                fitted.fit(data.take(self.truth.fitting), None)
            rows = encoded(fitted, data.take(np.arange(len(data))))
            if isinstance(function := unwrapped(fitted), Function) and isinstance(self.truth, Searches):
                function.accelerate(rows[:32], len(self.truth.queries) * len(self.truth.collection.searched))
            found = self.truth.observe_rows(fitted, rows, optional)
            return found if is_users else self._observed.setdefault(key, found)
        return self._observed[key]

    def _cell(self, name: str, found: Evaluated[object]) -> CellResult:
        score, mean, chance = self.truth.chosen, float(found.contributions.mean()), self.truth.chance()
        picked = [self.searches[name].candidates[i].params for i in found.picks] if name in self.searches else [{}]
        return CellResult(
            "ok",
            metrics={score.name: Summary.of([mean])},
            score=score.name,
            chance=chance is not None and mean <= chance,
            chosen={key: dict(Counter(each[key] for each in picked).most_common()) for key in picked[0]},
        )

    def _procedure(self, measure: NamedMeasure, found: Evaluated[object]) -> MeasureProcedure:
        done = measure_procedure(measure, self.truth.data, search := self.searches.get(measure.name))
        if isinstance(measure.estimator, Auto):
            names = search.usual["measure"].split("+") if search and not found.weights else ["auto"]
            done = structs.replace(done, python=repr(names if names[1:] else names[0]), learned="")
        return structs.replace(done, use=self.truth.use(found, self._arguments()))

    def _arguments(self) -> str:
        """The records of a search, as `nearest` and `link` take them."""
        source, options = self.source, self.source.options
        files = ["records" if source.contents else repr(source.location)]
        if options.against:
            files.append("collection" if options.against in source.tables else repr(options.against))
        has_entities = isinstance(self.truth, Searches) and self.truth.collection.entities is not None
        options = replace(options, drop=(*options.drop, *[str(options.matches)] * has_entities))
        names = "drop", "column", "kind", "header", "encoding"
        reading = [f"{it}={getattr(options, it)!r}" for it in names if getattr(options, it) != getattr(Study, it)]
        return ", ".join([*files, *reading])
