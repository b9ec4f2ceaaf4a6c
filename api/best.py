"""From a study's results to its measure at work."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simlab.api.fitted import FittedMeasure
from simlab.api.fitted_matcher import FittedMatcher
from simlab.api.fitted_search import FittedSearch
from simlab.data.answers.obeyed import Obeyed
from simlab.data.new import Reader
from simlab.data.record_set import RecordSet
from simlab.evaluation.auto import Auto
from simlab.evaluation.cases import unpacked
from simlab.evaluation.cells import split_key
from simlab.evaluation.score import get_score
from simlab.evaluation.threshold_words import refusal
from simlab.experiment.planning.naming import TWIN
from simlab.experiment.planning.sizes import models_of
from simlab.experiment.results.conclusion import Answer
from simlab.experiment.results.findings import Findings
from simlab.experiment.results.origin import Origin, Restored, as_usually_chosen, restore
from simlab.lib import GB, InputError, listing, log, unknown
from simlab.model.model import Classifier, Regressor, Transformer
from simlab.similarities.user.run import Run
from simlab.truths.answers import Answers
from simlab.truths.judged import Judged
from simlab.truths.labels import Predict
from simlab.truths.matches import Matches
from simlab.truths.relevance import Relevance
from simlab.truths.searches import Searches


def best(
    findings: Findings, origin: Origin, measure: str | None, dataset: str | None
) -> tuple[FittedMeasure, Restored]:
    """With the dataset that it was fitted on."""
    dataset = _dataset(findings, dataset)
    name = _measure(findings, dataset, measure)
    found = restore(findings, origin, dataset, name)
    if isinstance(found.measure.estimator, Run):
        raise InputError(f"{name} holds the results of another engine, and cannot search. Name another measure.")
    make = _search if isinstance(found.truth, Searches) else _plain
    return make(findings, dataset, found), found


def _dataset(findings: Findings, asked: str | None) -> str:
    names = list(findings.datasets)
    if asked is None:
        if len(names) != 1:
            raise InputError(f"The study has the datasets {listing(names) or 'none'}. Name one with dataset=.")
        return names[0]
    if (name := str(asked).upper().replace(":", "-")) not in names:
        raise unknown("dataset", str(asked), names)
    return name


def _measure(findings: Findings, dataset: str, asked: object) -> str:
    """What the study could not show is said."""
    answer, procedure = findings.answers.get(dataset), findings.procedures[dataset]
    if not answer and dataset not in findings.agreement:
        raise InputError(f"No measure has a score on {dataset}. Run the study again.")
    names = answer.measures if answer else [it for it in procedure.measures if it not in procedure.left_out]
    name = _advised(answer, names, findings.own) if asked is None else str(getattr(asked, "__name__", asked))
    if name not in names:
        raise unknown("measure", name, names)
    if answer and answer.withheld:
        log.warning(f"The study proves nothing of {name}, since {answer.withheld}.")
    elif answer and answer.standing(name).guessing:
        log.warning(f"In the study, {name} was not shown to do better than guessing.")
    return name


def _advised(answer: Answer | None, names: list[str], own: set[str]) -> str:
    """Where the study gives no advice, simlab does not choose among several."""
    if answer and not answer.withheld:
        return answer.first
    users = [name for name in names if name in own and not name.endswith(TWIN)]
    if not answer and len(users) == 1:
        return users[0]
    if len(names) > 1:
        doubt = answer.withheld if answer else "the study has no truth"
        raise InputError(f"No measure is advised, since {doubt}. To use one anyway, name it: {listing(names)}.")
    return names[0]


def _readers(found: Restored, sides: int) -> list[Reader]:
    return [] if found.measure.data else [Reader.of(found.truth.data, found.source, side) for side in range(sides)]


def _memory(findings: Findings) -> float:
    return (findings.study.memory or 4) * GB


def _plain(findings: Findings, dataset: str, found: Restored) -> FittedMeasure:
    """A fixed test set stays out, so that it can still test."""
    truth, data = found.truth, found.truth.data
    transformer, model = _models(findings, dataset, found) if truth.labelled else (None, None)
    fitted = FittedMeasure(
        name=found.measure.name,
        measures=as_usually_chosen(findings, truth, found.measure),
        readers=_readers(found, 1),
        memory=_memory(findings),
        transformer=transformer,
        model=model,
    )
    known = RecordSet((found.measure.data or data).records, _ids(found))
    if truth.labelled:
        return fitted._learn(known.take(data.pools[0]), _as_given(data.known_labels[data.pools[0]]))
    return fitted._learn(known, None, truth.fitting if isinstance(truth, Judged) else None)


def _as_given(labels: np.ndarray) -> np.ndarray:
    """A study reads True and False as words."""
    words = np.char.lower(labels) if labels.dtype.kind == "U" else labels[:0]
    return np.asarray(words == "true") if set(np.unique(words)) == {"true", "false"} else labels


def _ids(found: Restored) -> pd.Index:
    """A column's, or an index's, or else the rows' numbers. A text that stood in a file of judgements is its own."""
    data, contents = found.truth.data, found.source.contents
    ids: np.ndarray = data.ids
    if data.names is not None:
        ids = data.names.astype(object)
    elif found.source.inline and data.kind.name == "text":
        ids = np.asarray(data.records)
    elif contents and isinstance(table := contents[0].records, pd.DataFrame):
        ids = table.index.to_numpy()[np.minimum(ids, len(table) - 1)]  # Those of a test set are not used.
    index: pd.Index = pd.Index(ids)
    return index


def _models(
    findings: Findings, dataset: str, found: Restored
) -> tuple[Transformer | None, Classifier | Regressor | None]:
    """Those of the answer's cell, if that predicts."""
    answer, name = findings.answers[dataset], found.measure.name
    if (score := get_score(answer.score)).of_clusters:
        return None, None
    cells = found.truth.cells(models_of(found.study, findings.study.sizes[dataset]), score)
    if not (cell := next((each for each in cells if each.key == answer.cell), None)):
        raise InputError(f"The study's model, {split_key(answer.cell)[1]}, can no longer be loaded. Run it again.")
    if not isinstance(step := cell.steps[0], Predict):
        return None, None
    model, k = step.algorithm.model, findings.procedures[dataset].k_of(name)
    if step.transformation and (times := findings.results[answer.cell][name].chosen.get("k")):
        k = int(next(iter(times)))  # An embedding has a k of its own.
    if k and step.algorithm.fingerprint == "knn":
        model.set_params(k=k)
    assert isinstance(model, Classifier | Regressor)
    return step.transformation.model if step.transformation else None, model


def _search(findings: Findings, dataset: str, found: Restored) -> FittedSearch:
    truth, name = found.truth, found.measure.name
    assert isinstance(truth, Searches)
    sets = RecordSet.sets_of(replace(truth.collection, data=found.measure.data or truth.data))
    if (seal := findings.procedures[dataset].seal) and not seal.is_spent and isinstance(truth, Relevance) and sets[1:]:
        sets[0] = sets[0].take(np.setdiff1d(truth.collection.queries, seal.records))
    procedure, answer = findings.procedures[dataset].measures[name], findings.answers[dataset]
    chose = procedure.search.usual if procedure.search and isinstance(found.measure.estimator, Auto) else {}
    learns_weights = procedure.weights or "weighting" in chose
    if learns_weights and not procedure.weights:
        raise InputError("An earlier release did not keep auto's weights in its results. Run the study again.")
    common: dict[str, Any] = {
        "name": name,
        "measures": [] if learns_weights else as_usually_chosen(findings, truth, found.measure),
        "readers": _readers(found, len(sets)),
        "memory": _memory(findings),
        "queries": sets[0] if sets[1:] else None,
        "seed": found.study.seed,
    }
    if not isinstance(truth, Matches | Answers):
        skips_itself = isinstance(truth, Relevance) and bool((truth.itself != truth.nothing).any())
        return FittedSearch(**common, skips_itself=skips_itself)._learn(sets[-1])
    asking = findings.procedures[dataset].asking
    return FittedMatcher(
        **common,
        threshold=answer.thresholds[name].threshold,
        for_longer=answer.thresholds[name].for_longer,
        precision=answer.thresholds[name].precision,
        chosen_among=len(sets[-1]),
        weights=procedure.weights,
        one_to_one=findings.study.one_to_one,
        answered=Obeyed(sets, **unpacked(asking.known)) if asking else None,
        refusal=refusal(answer.thresholds, name),
    )._learn(sets[-1])
