"""The records and the settings of `distances`, `nearest` and `link`, taken as a study takes them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike

from simlab.api.inputs import Given, in_memory
from simlab.data.options import InMemory
from simlab.data.side.file import SideFile
from simlab.data.source import Source
from simlab.data.suites import beir_files
from simlab.experiment.planning.datasets import read_options
from simlab.experiment.planning.study import Study, make_study
from simlab.lib import InputError, start_logging, unknown
from simlab.similarities.spec import Metric, Spec
from simlab.truths.truth import READING, Truth, names

SETTINGS = names(READING, "label scale symmetrise similarity seed memory log_level")


def study_of(measures: Sequence[Metric], options: Mapping[str, object]) -> Study:
    """`similarity=True` declares every measure one."""
    specs = list(map(Spec.of, measures))
    if matrix := next((spec for spec in specs if spec.is_stored), None):
        raise InputError(f"{matrix.name} was computed elsewhere, so it cannot measure records. Name another measure.")
    if odd := [name for name in options if name.removeprefix("no_") not in SETTINGS]:
        raise unknown("option", odd[0], sorted(SETTINGS))
    if isinstance(declared := options.get("similarity"), bool):
        options = {**options, "similarity": [spec.name for spec in specs] if declared else None}
    return make_study({**options, "measures": list(measures)}, in_memory=True)


def source_of(X: Given, Y: Given | None, study: Study, truth: type[Truth]) -> Source:
    """X, with Y as its collection. An array of numbers that is given in memory stays one, unless a kind is named."""
    start_logging(study.log_level)
    if isinstance(X, str | PathLike) and beir_files(str(X)):
        raise InputError(f"{X} holds queries and documents. Give its queries.jsonl as X, and its corpus.jsonl as Y.")
    options = replace(read_options(study, truth), label=study.label)
    options = replace(options, bare_arrays=not (study.kind or isinstance(X, str | PathLike)))
    against = None if Y is None else str(Y) if isinstance(Y, str | PathLike) else InMemory("Y", Y)
    if isinstance(X, str | PathLike):
        file = SideFile.of("X", str(X), ["id"])
        if odd := sorted(file.said.keys() - {"id"}):
            raise InputError(f"Only id= may follow the file's name here. Give {odd[0]} as a keyword.")
        return Source(str(file), replace(options, id=file.word("id") or None), against=against)
    return Source("records", options, [in_memory(X, study)], against=against)
