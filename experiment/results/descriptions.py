"""What a reader is told of each measure and dataset."""

import functools
import inspect
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from msgspec import structs

from simlab.data.data import Data, Strata
from simlab.data.privacy import without_values
from simlab.evaluation.auto import Auto
from simlab.experiment.planning.measures import NamedMeasure
from simlab.experiment.planning.plan import Plan
from simlab.experiment.results.findings import DatasetFacts, MeasureFacts
from simlab.experiment.results.procedure import Inputs, MeasureProcedure
from simlab.lib import joined
from simlab.similarities import DEFINED_HERE
from simlab.similarities.encoding import has_categories, has_gaps, has_numbers
from simlab.similarities.fit import starts_in
from simlab.similarities.lookup import get_measure
from simlab.similarities.measure import Measure
from simlab.similarities.shapes import Geometric
from simlab.similarities.user.function import Function
from simlab.similarities.user.wrapper import unwrapped
from simlab.truths.judged import Judged
from simlab.truths.truth import Truth

SCALED = {
    "tuned": "numbers on a tuned scale",
    "none": "numbers in their own units",
    "standard": "standardised numbers",
    "range": "numbers scaled by their range",
    "rank": "numbers replaced by their ranks",
}
GAPS = {
    "mean": "missing numbers replaced by the column's mean",
    "middle rank": "missing numbers given the middle rank",
    "kept": "missing numbers left missing",
}
FORMS = {"named": "each record's fields by name", "vector": "each record's values as a vector"}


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
        signature=truth.signature if any(each.own for each in plan.measures) else {},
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
        uses_labels=bool((measure.estimator.uses_labels or starts_in(measure.grid)) and truth.labelled),
        seconds=round(seconds, 2),
        diagnosis=None,
        scale=measure.options.scale,
        citation=procedure.citation,
        description=text,
        given=procedure.given,
        shown=measure.shown,
        version=measure.version if measure.own else "",
    )


def docstring(measure: Measure) -> str:
    """The first paragraph of a function's, or a class's own. One that is inherited says nothing of this measure."""
    inner = unwrapped(measure)
    described = inner.function if isinstance(inner, Function) else inner
    described = described.func if isinstance(described, functools.partial) else described
    return " ".join(inspect.cleandoc(str(described.__doc__ or "")).partition("\n\n")[0].replace("`", "").split())[:1200]


def description(measure: Measure, chosen: Mapping[str, str]) -> str:
    text = docstring(measure)
    if measure.local_scaling:
        text = f"{text.rstrip('.')}, locally scaled by each record's {measure.local_scaling} nearest"
    if usual := chosen.get("measure"):
        text = f"{text.rstrip('.')}. Here it most often chose {usual}. {description(get_measure(usual), {})}"
    return text


def defined_here(text: str | None) -> bool:
    """Whether the text names a built-in measure that simlab was the first to define."""
    return (text or "").partition(":")[0].lower() in DEFINED_HERE


def inputs(measure: Measure, data: Data, tuned: Collection[str]) -> Inputs | None:
    """How a table's columns reach a function, or a measure on points."""
    inner, kind = unwrapped(measure), data.kind
    if not (kind.has_columns and isinstance(inner, Function | Geometric)):
        return None
    if isinstance(inner, Geometric):
        scale = "tuned" if "scale" in tuned else str(inner._scale_to_learn(data.records))
        found = Inputs(scale, one_hot=has_categories(data.records), gaps="mean")
    else:
        scale = str(inner.scale) if inner.rescales else "none"
        found = Inputs(scale, inner.one_hot, "mean" if inner.filled else "kept", "named" if inner.named else "vector")
    gaps = "middle rank" if (found.gaps, scale) == ("mean", "rank") else found.gaps
    numbers = scale if has_numbers(data.records) else ""
    return structs.replace(found, numbers=numbers, gaps=gaps if has_gaps(data.records) else "")


def given(found: Inputs) -> str:
    """The same in words."""
    parts = [SCALED.get(found.numbers), "categories one-hot encoded" if found.one_hot else "", GAPS.get(found.gaps)]
    said = joined(list(filter(None, parts)))
    return ", with ".join(filter(None, [FORMS.get(found.form), said]))
