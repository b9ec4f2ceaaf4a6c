"""What a reader is told of each measure and dataset."""

import functools
import inspect
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from simlab.data.data import Data, Strata
from simlab.data.kinds.kind import Kind
from simlab.data.privacy import without_values
from simlab.evaluation.auto import Auto
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.findings import DatasetFacts, MeasureFacts
from simlab.experiment.results.procedure import MeasureProcedure
from simlab.lib import joined
from simlab.similarities import DEFINED_HERE
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.similarities.shapes import Geometric
from simlab.similarities.user.function import Function
from simlab.similarities.user.symmetrised import unwrapped
from simlab.truths.judged import Judged
from simlab.truths.truth import Truth

SCALED = {
    "tuned": "numbers on a tuned scale",
    "none": "numbers in their own units",
    "standard": "standardised numbers",
    "range": "numbers scaled by their range",
    "rank": "numbers replaced by their ranks",
}
FILLED = "missing numbers replaced by the training mean"


def dataset_facts(plan: Plan, measures: dict[str, MeasureFacts]) -> DatasetFacts:
    data, truth, splitter, repeats = (
        plan.data,
        plan.truth,
        plan.design.splitter,
        len(plan.design.grid_resampling.repeats),
    )
    return DatasetFacts(
        kind=data.kind.name,
        records=len(data),
        classes=truth.classes,
        digest=stored_digest(data),
        notes=[without_values(note, data) for note in data.notes],
        baseline=plan.baseline,
        overlapping=bool(splitter and repeats > 1 and splitter.overlap(repeats) > 0),
        measures=measures,
        description=data.kind.headline(data.records),
        details=data.kind.outline(data.shown),
        label=data.label,
        truth=truth.name,
        task=truth.task(data.label),
        contents=truth.contents if plan.among_others else "",
    )


def stored_digest(data: Data) -> str:
    """The hash by which `compare` knows the records of two results files to be the same.

    The format hashes a stratum for each record. Where there are no labels, it has the parity of the record's place.
    """
    if data.labels is not None:
        return data.digest
    places = np.arange(len(data)) if data.kind.name == "text" and data.test_start else data.ids
    return replace(data, strata=Strata.of(places % 2)).digest


def measure_facts(measure: NamedMeasure, procedure: MeasureProcedure, truth: Truth, seconds: float) -> MeasureFacts:
    if isinstance(truth, Judged) and isinstance(measure.estimator, Auto) and not measure.estimator.measure:
        text = truth.auto_description
    else:
        text = description(measure.estimator, procedure.search.usual if procedure.search else {})
    return MeasureFacts(
        source=measure.spec.text,
        fingerprint=measure.fingerprint,
        own=measure.own,
        uses_labels=bool(measure.estimator.uses_labels and truth.labelled),
        seconds=round(seconds, 2),
        diagnosis=None,
        scale=measure.options.scale,
        citation=procedure.citation,
        description=text,
        given=procedure.given,
        shown=measure.shown,
    )


def description(measure: Measure, chosen: Mapping[str, str]) -> str:
    """A function's own docstring, or a class's. One that is only inherited says nothing of this measure."""
    inner = unwrapped(measure)
    described = inner.function if isinstance(inner, Function) else inner
    described = described.func if isinstance(described, functools.partial) else described
    text = " ".join(inspect.cleandoc(str(described.__doc__ or "")).partition("\n\n")[0].replace("`", "").split())[:1200]
    if measure.local_scaling:
        text = f"{text.rstrip('.')}, locally scaled by each record's {measure.local_scaling} nearest"
    if usual := chosen.get("measure"):
        text = f"{text.rstrip('.')}. Here it most often chose {usual}. {description(get_measure(usual), {})}"
    return text


def defined_here(text: str | None) -> bool:
    """Whether the text names a built-in measure that simlab was the first to define."""
    return (text or "").partition(":")[0].lower() in DEFINED_HERE


def given(measure: Measure, kind: Kind, tuned: Collection[str]) -> str:
    """How a table's columns reach a function, or a measure on points."""
    inner = unwrapped(measure)
    if not (kind.has_columns and isinstance(inner, Function | Geometric)):
        return ""
    if isinstance(inner, Geometric):
        scale, categories = inner.scale or inner.usual_scale or kind.scale, "any categories one-hot encoded"
        return f"{SCALED['tuned' if 'scale' in tuned else str(scale)]}, {categories} and any {FILLED}"
    parts = [SCALED[str(inner.scale) if inner.rescales else "none"]]
    if inner.one_hot:
        parts.append("categories one-hot encoded")
    if inner.has_gaps:
        parts.append(FILLED if inner.filled else "missing numbers left missing")
    return f"each record's {'fields by name' if inner.named else 'values as a vector'}, with {joined(parts)}"
