"""A study of one dataset whose truth is not labels. Its findings have the same form as any other's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from statistics import mode

import joblib
import numpy as np
from msgspec import structs

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.unlabelled import load_records
from simlab.evaluation.auto import Auto
from simlab.evaluation.cells import NO_MODEL, CellResult, Summary, cell_key, counted
from simlab.evaluation.repeats import RepeatsTest
from simlab.evaluation.search import Tried, Tuning, as_text, combinations_of, with_params
from simlab.experiment.planning.datasets import asked_score
from simlab.experiment.planning.matrices import covered
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.narration import describe_data
from simlab.experiment.planning.study import Study, flag
from simlab.experiment.results.comparisons import add_verdicts
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.grounds import GUESS, Grounds
from simlab.experiment.results.procedure import MeasureProcedure, Procedure, SearchRecord
from simlab.experiment.results.recording import measure_procedure
from simlab.experiment.running.cache import Cache
from simlab.experiment.running.described import describe
from simlab.experiment.running.measure_runs import MeasureRuns
from simlab.experiment.running.tasks import context_of, keeping
from simlab.lib import InputError, joined, log
from simlab.similarities.engine.space import encoded, fitted_copy
from simlab.similarities.lookup import grid_of
from simlab.similarities.measure import Measure
from simlab.truths import JUDGED
from simlab.truths.judged import FOLDS, Evaluated, Judged
from simlab.truths.searches import Searches
from simlab.truths.unlabelled import Unlabelled

MOST_SAVED = 50_000
"""The cases whose contributions a results file keeps."""
FOR_LABELS = "transforms", "algorithms", "k", "repeats", "n_train", "n_test", "sampling", "jobs", "scheduler"


def warn_of_unused(study: Study) -> None:
    """For a study in which no dataset has labels."""
    unused = (*FOR_LABELS, "score", "tune") if study.unlabelled else FOR_LABELS
    if flags := [flag(name) for name in unused if name in study.given and getattr(study, name) != getattr(Study, name)]:
        log.warning(f"This study has no labels, so it does not use {joined(flags)}.")


def add_judged(findings: Findings, study: Study, source: Source, cache: Cache | None) -> None:
    form = str(source.options.form)
    for name in "group", "time", "test":
        if getattr(source.options, name):
            raise InputError(f"--{name} goes with labels, and not with --{form}. Leave it out.")
    if form == "unlabelled":
        describe(findings, study, Unlabelled(covered(load_records(source), study)))
        return
    truth: Judged[object] = resolve_name(JUDGED[form]).read(source, lambda: covered(load_records(source), study))
    truth.prepare(asked_score(study), study.seed)
    describe_data(truth, briefly=study.is_suite)
    _JudgedStudy(replace(study, symmetrise=study.symmetrise or ""), source, truth, cache).add_to(findings)


class _JudgedStudy:
    def __init__(self, study: Study, source: Source, truth: Judged[object], cache: Cache | None) -> None:
        self.study, self.source, self.truth, self.runs = study, source, truth, MeasureRuns(study, truth)
        self.cache = cache
        self.searches: dict[str, SearchRecord] = {}
        self._observed: dict[str, object] = {}

    def add_to(self, findings: Findings) -> None:
        truth, name, score = self.truth, self.truth.data.name, self.truth.chosen
        found, key = self.runs.each(self._evaluated), cell_key(name, NO_MODEL)
        chose = self.searches or any(each.threshold for each in found.values())
        split = f"all {len(truth.items):,} {truth.case}"
        split += f", each scored under choices made without it, in {FOLDS} folds" if chose else ""
        procedure = Procedure(
            {each.name: self._procedure(each, found[each.name]) for each in self.runs.measures},
            *(split, split, key, score.name, score.title),
            judged=truth.judged,
            fitted_on=truth.fitted_on,
            units=truth.unit,
            scored=len(truth.items) if truth.items.shape[1] == 1 else None,  # Cases that share items count for less.
        )
        self.runs.record(findings, procedure, str(joblib.hash(truth.identity)))
        sums = {each: it.contributions for each, it in found.items()}
        cells = {each: self._cell(each, it) for each, it in found.items()}
        findings.results[key] = cells | self.runs.absent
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
            tuned = self._grid(measure)
            typed = measure.own or measure.spec.given in (*self.study.measures, *self.study.rivals)
            candidates = [with_params(measure.estimator, params) for params in combinations_of(tuned)]
            observed = [
                self._observe(each, data, not typed, measure if measure.probed else None) for each in candidates
            ]
            found, settings = truth.evaluate(observed), list(map(as_text, combinations_of(tuned)))
            grid = {key: list(map(str, values)) for key, values in tuned.items()}
        if found.training:
            self.searches[measure.name] = SearchRecord(
                grid,
                settings[mode(found.picks)],
                method="comparison",
                criterion="F1" if found.threshold else truth.chosen.title,
                candidates=[Tried(it, [0], [score]) for it, score in zip(settings, found.training, strict=True)],
            )
        return found

    def _grid(self, measure: NamedMeasure) -> Mapping[str, Sequence[object]]:
        if self.study.tune:
            return grid_of(measure.estimator, (measure.data or self.truth.data).records)
        return measure.estimator.grid_to_tune

    def _observe(self, measure: Measure, data: Data, optional: bool, users: NamedMeasure | None = None) -> object:
        """What is observed of a built-in measure is kept, since auto may ask for it too."""
        if not users and repr(measure) in self._observed:
            return self._observed[repr(measure)]
        fitted = fitted_copy(measure, data.take(self.truth.fitting))
        fingerprint = (users.cache_key if users else repr(measure)) if self.cache else None
        with keeping(self.cache, context_of(measure, fingerprint, data, self.truth.fitting)):
            rows = encoded(fitted, data.take(np.arange(len(data))))
        found = self.truth.observe_rows(fitted, rows, optional)
        return found if users else self._observed.setdefault(repr(measure), found)

    def _cell(self, name: str, found: Evaluated[object]) -> CellResult:
        score, mean, chance = self.truth.chosen, float(found.contributions.mean()), self.truth.chance()
        picked = [self.searches[name].candidates[i].params for i in found.picks] if name in self.searches else [{}]
        return CellResult(
            "ok",
            metrics={score.name: Summary.of([mean])},
            score=score.name,
            chance=chance is not None and mean <= chance,
            chosen={key: counted(each[key] for each in picked) for key in picked[0]},
        )

    def _procedure(self, measure: NamedMeasure, found: Evaluated[object]) -> MeasureProcedure:
        search, tuned = self.searches.get(measure.name), replace(measure, tuning=Tuning(self._grid(measure)))
        done = measure_procedure(tuned, self.truth.data, search)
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
        if isinstance(self.truth, Searches) and self.truth.collection.entities is not None:
            options = replace(options, drop=(*options.drop, str(options.matches)))
        names = "drop", "column", "numeric", "categorical", "kind", "header", "encoding"
        reading = [f"{it}={getattr(options, it)!r}" for it in names if getattr(options, it) != getattr(Study, it)]
        return ", ".join([*files, *reading])
