"""Telling the user what was understood, before the work starts."""

import logging

import numpy as np

from simlab.data.data import Data
from simlab.data.privacy import without_contents
from simlab.experiment.planning.plan import Plan
from simlab.lib import count, log, tell_notes
from simlab.similarities.encoding import deviation, observed
from simlab.similarities.user.function import Function
from simlab.similarities.user.spelling import near_misses
from simlab.similarities.user.wrapper import unwrapped
from simlab.truths.truth import Truth

MANY_COLUMNS = 32


def describe_data(truth: Truth, briefly: bool = False) -> None:
    data = truth.data
    second = "the test set" if truth.labelled else "the second file"
    fixed = "" if data.test_start is None else f" ({len(data) - data.test_start:,} in {second})"
    fixed = fixed if data.sealed is None else f" ({data.sealed.sum():,} sealed)"
    records = f"{data.name}: {count(len(data), 'record')}{fixed} of {data.kind.headline(data.records)}"
    label = f"{truth.headline()} in column {data.label!r}" if data.label else truth.headline()
    if briefly and not log.isEnabledFor(logging.DEBUG):
        log.info(" ".join([f"{records}, {label}.", *data.notes]))
        return
    if log.isEnabledFor(logging.INFO):
        log.info(records)
        for line in f"{label}: {truth.values()}", *data.kind.details(data.shown):
            log.info(f"  {line}")
    if log.isEnabledFor(logging.DEBUG):
        for line in (
            "Record 0:" if data.labels is None else f"Record 0, labelled {data.labels[0]}:",
            *data.kind.sketch(data.shown),
        ):
            log.debug(f"  {line}")
    tell_notes(data.notes)


def kept_private(reason: str, name: str, data: Data) -> str:
    """Why a measure gave no score, as the results keep it. If that hides anything, the whole is said now."""
    if (private := without_contents(reason, data)) != reason:
        log.warning(f"{name} on {data.name}: {reason}")
    return private


def introduce(plan: Plan) -> None:
    name, design = plan.data.name, plan.design
    ks = design.answer_cell.ks if design.answer_cell else ()
    if not plan.measures:
        log.warning(f"{name} is skipped, since none of the measures works on it.")
        return
    voting = "" if not ks else ", with k tuned" if len(ks) > 1 else f", with k = {ks[0]}"
    if design.split:
        log.info(f"{name}: {design.split}{voting}.")
    twins = [each.name for each in plan.measures if each.options.scale and not plan.study.scale]
    if not plan.study.is_suite and (columns := _standardised_by_surprise(plan)):
        log.warning(
            f"{name}'s {columns:,} columns are numbers of like spread, as an embedding's are. Standardising each, as "
            "is the default, changes lengths and angles. If they are in one unit, add --scale none."
        )
    for measure in plan.measures:
        if (
            isinstance(function := unwrapped(measure.estimator), Function)
            and function.form
            and measure.name not in twins
        ):
            log.info(f"{measure.name} gets {function.form}.")
            if not function.named:
                continue
            for text, category in near_misses(function, plan.data.records):
                log.warning(f"{measure.name} mentions {text!r}, which no record has. Did you mean {category!r}?")


def _standardised_by_surprise(plan: Plan) -> int:
    """The number of columns, if they are many, seem to be in one unit, and a rival rescales them unasked."""
    data = plan.data
    if plan.study.scale or data.kind.scale != "standard" or data.kind.width(data.records) < MANY_COLUMNS:
        return 0
    if all(each.probed or each.estimator._copy_on_scale("none") is each.estimator for each in plan.measures):
        return 0
    columns = data.kind.columns(data.take(plan.design.first.train)).values()
    if any(values.dtype == object for values in columns):
        return 0
    low, high = np.percentile([deviation(observed(values)) for values in columns], [10, 90])
    return len(columns) if high <= 3 * low else 0
