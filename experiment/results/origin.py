"""Finding a finished study's data and measures again, as far as they are still what it ran on."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from simlab.data import DATASETS
from simlab.data.dependence.in_order import in_order
from simlab.data.kinds.molecules import canonical, scaffolds
from simlab.data.source import Source
from simlab.data.tidy.assemble import SCAFFOLD
from simlab.evaluation import methods
from simlab.evaluation.search import as_text, combinations_of, from_text, with_params
from simlab.experiment.planning.datasets import read_truth, sources_of, truth_of, with_own_options, with_seal
from simlab.experiment.planning.measures import NamedMeasure, checked_measure
from simlab.experiment.planning.noticing import with_near_copies
from simlab.experiment.planning.plan import first_fitting
from simlab.experiment.planning.study import SIDES, Study
from simlab.experiment.results.descriptions import stored_digest
from simlab.experiment.results.findings import Findings
from simlab.lib import InputError
from simlab.model import ALGORITHMS, TRANSFORMATIONS
from simlab.similarities import MEASURES
from simlab.similarities.build import Options
from simlab.similarities.lookup import grid_of
from simlab.similarities.measure import Measure
from simlab.similarities.spec import Spec
from simlab.truths.judged import Judged
from simlab.truths.no_labels import WithoutLabels
from simlab.truths.truth import Truth

Tell = Callable[[str], None]
CHANGED = "It has changed since the study ran."


@dataclass(frozen=True)
class Origin:
    """Where some findings came from: a results file, or a study whose sources and measures are still in memory."""

    file: Path | None = None
    cache: Path | None = None
    """The folder that holds their cache."""
    study: Study | None = None
    sources: Sequence[Source] = ()
    measures: Mapping[str, Sequence[NamedMeasure]] = field(default_factory=dict)

    @classmethod
    def of_file(cls, file: Path) -> "Origin":
        file = file.absolute()
        return cls(file, file.parent if (file.parent / "cache").is_dir() else None)


@dataclass(frozen=True, eq=False)
class Restored:
    """One dataset of a finished study, and one of its measures before any choice was made for it."""

    study: Study
    source: Source
    truth: Truth
    measure: NamedMeasure


def restore(findings: Findings, origin: Origin, dataset: str, name: str) -> Restored:
    """It is an InputError if either is no longer as the study found it. A seal that was scored is lifted."""
    locator = Locator(findings, origin.file, lambda _: None)
    if study := origin.study:
        source = next(each for each in origin.sources if each.name == dataset)
        truth = locator.unchanged(source, study)
    elif _is_in_memory(findings.study):
        raise InputError("The study's data was given in memory. Call best() on what run_study gives, and pickle that.")
    else:
        source, truth = locator.named(study := locator.relocated(findings.study), dataset)
    measure = next((each for each in origin.measures.get(dataset, ()) if each.name == name), None)
    try:
        measure = measure or locator.checked(name, truth, first_fitting(study, truth))
        if measure.spec.origin == "object":
            _require_same_answers(measure, truth, first_fitting(study, truth))
    except InputError as error:
        raise InputError(f"{name} is not to be had as the study ran it. {error} Run the study again.") from error
    if (seal := findings.procedures[dataset].seal) and seal.is_spent:
        truth = truth_of(source, study)
        measure = checked_measure(name, measure.spec, measure.options, truth, first_fitting(study, truth))
    return Restored(study, source, truth, measure)


def as_usually_chosen(findings: Findings, truth: Truth, measure: NamedMeasure) -> list[Measure]:
    """With the values that the study chose most often. In a search, `auto` may be a blend of two."""
    estimator, search = measure.estimator, findings.procedures[truth.data.name].measures[measure.name].search
    grid = truth.grid(estimator, findings.study.tune) if isinstance(truth, WithoutLabels) else {}
    chosen = search.usual if search else as_text(combinations_of(grid)[0])
    params = from_text(chosen, grid or grid_of(estimator, truth.data.records))
    if isinstance(truth, Judged):
        return truth.final_measure(estimator, params, measure.data or truth.data)
    return [with_params(estimator, params)]


def _require_same_answers(measure: NamedMeasure, truth: Truth, fitting: np.ndarray) -> None:
    """A function in memory may read a variable that has changed."""
    assert measure.probed
    for slow in False, True:
        again = checked_measure(measure.name, measure.spec, measure.options, truth, fitting, slow).probed
        if again and np.array_equal(again.distances, measure.probed.distances):
            return
    raise InputError(CHANGED)


def _is_in_memory(study: Study) -> bool:
    sides = [each for name in SIDES for each in np.ravel(getattr(study, name))]
    return not study.datasets or any(re.fullmatch(r"<\w+>", str(each)) for each in sides)


def _readings(source: Source, study: Study) -> Iterator[Truth]:
    """The dataset as it is read today, and then as earlier releases read it.

    Those took no safe split unasked, kept samples with few reads, and gave each molecule without a ring its own group.
    They also let settings name columns of records that have none.
    """
    options = source.options
    columns = filter(None, [options.label, *options.drop, *options.numeric, *options.categorical])
    options = replace(options, shared=options.shared.union(columns))
    plain = replace(options, group=options.group or "none", time=options.time or "none")
    for read, its in (truth_of, options), (read_truth, plain):
        try:
            truth = read(replace(source, options=its), study)
        except InputError:
            if its is plain:
                raise
            continue
        yield truth
        if (data := truth.data).dropped and data.has_named_columns:
            yield read(replace(source, options=replace(its, kind="tables")), study)
        if data.kind.name == "molecules" and data.grouped_by == SCAFFOLD:
            cores = [core or canonical(it) for core, it in zip(scaffolds(data.records), data.records, strict=True)]
            truth.data = replace(data, groups=pd.factorize(np.array(cores, object))[0])
            yield type(truth)(truth.data) if options.labelled else truth


@dataclass(frozen=True)
class Locator:
    """Looks for each file where the study named it, and then beside the results file."""

    findings: Findings
    file: Path | None
    missing: Tell

    def relocated(self, study: Study) -> Study:
        if _is_in_memory(study):
            self.missing("The data was given in memory, so only the results themselves can be drawn.")
        saved = self.findings.study
        return replace(
            study,
            transforms=tuple(self._methods(saved.transforms, methods.transformations)),
            algorithms=tuple(self._methods(saved.algorithms, methods.algorithms)),
            datasets=tuple(map(self._present, saved.datasets)),
            # The measures have a say in which records are kept and how they are read, so they are needed first.
            measures=tuple(map(self._measure_found, saved.measures)),
            rivals=tuple(map(self._measure_found, saved.rivals)),
            **{name: self._all_present(getattr(saved, name)) for name in (*SIDES, "label_file")},  # type: ignore[arg-type]
        )

    def _measure_found(self, text: str) -> str:
        spec = Spec.of(text)
        return self._present(str(spec.text)) if spec.path else text

    def in_memory(self, study: Study, sources: Sequence[Source]) -> Iterator[Truth]:
        for source in (each for each in sources if each.name in self.findings.datasets):
            try:
                yield self.unchanged(source, study)
            except InputError as error:
                self.missing(f"The records of {source.location} are not drawn. {error}")

    def in_files(self, study: Study) -> Iterator[Truth]:
        if _is_in_memory(study):
            return iter(())
        if study.inline:
            return self.in_memory(study, self._inline_sources(study))
        return filter(None, (self._in_file(study, *each) for each in study.locations))

    def _inline_sources(self, study: Study) -> Sequence[Source]:
        try:
            return sources_of(study)
        except InputError as error:
            self.missing(f"The records are shown by their ids alone. {error}")
            return []

    def _in_file(self, study: Study, text: str, own: str) -> Truth | None:
        try:
            found = self._at(study, text, own, lambda source: source.name in self.findings.datasets)
        except InputError as error:
            self.missing(f"The records of {text} are not drawn. {error}")
            return None
        return found and found[1]

    def named(self, study: Study, dataset: str) -> tuple[Source, Truth]:
        if study.inline:
            source = next(each for each in sources_of(study) if each.name == dataset)
            return source, self.unchanged(source, study)
        error = InputError(f"The files of {dataset} are no longer where the study found them. Run it again.")
        for text, own in study.locations:
            try:
                if found := self._at(study, text, own, lambda source: source.name == dataset):
                    return found
            except InputError as fault:  # It may be another dataset's.
                error = fault
        raise error

    def _at(
        self, study: Study, text: str, own: str, is_wanted: Callable[[Source], bool]
    ) -> tuple[Source, Truth] | None:
        moved_own = re.sub(r"(?<=test=)[^,]+", lambda found: self._moved(found[0]), own)
        moved = self._moved(text), moved_own, study.test and self._moved(study.test)
        for location, options, test in dict.fromkeys([(text, own, study.test), moved]):
            try:
                source = next(filter(is_wanted, with_own_options(location, options, replace(study, test=test))), None)
                return (source, self.unchanged(source, study)) if source else None
            except InputError as error:
                last = error
        raise last

    def unchanged(self, source: Source, study: Study) -> Truth:
        digest = self.findings.datasets[source.name].digest
        source = with_seal(source, self.findings.procedures[source.name].seal)
        for truth in map(self._as_noticed, _readings(source, study)):
            if stored_digest(truth.data) == digest:
                return truth
        raise InputError(f"{source.location} has changed since the study ran. Run it again.")

    def _as_noticed(self, truth: Truth) -> Truth:
        """With what the study found from the distances."""
        data, procedure = truth.data, self.findings.procedures[truth.data.name]
        if len(procedure.groups) == len(data):
            data = with_near_copies(data, np.array(procedure.groups))
        if (name := procedure.ordered_by) in data.sequences and not data.ordered_by:
            data = in_order(data, data.sequences[name], name)
        return truth if data is truth.data else type(truth)(data)

    def measure(self, name: str, truth: Truth, fitting: np.ndarray) -> NamedMeasure | None:
        try:
            return self.checked(name, truth, fitting)
        except InputError as error:
            self.missing(f"{name} is left out of the figures of records. {error}")
            return None

    def checked(self, name: str, truth: Truth, fitting: np.ndarray) -> NamedMeasure:
        data, cause = truth.data, "It was not defined in a file."
        facts, done = (
            self.findings.datasets[data.name].measures[name],
            self.findings.procedures[data.name].measures[name],
        )
        options = Options(scale=done.scale, symmetrise=done.symmetrise, similarity=done.similarity)
        for source in dict.fromkeys([facts.source, self._moved(facts.source)]) if facts.source else ():
            try:
                for slow in None, True, False:  # The fingerprint holds the distances that the check computed.
                    measure = checked_measure(name, Spec.of(source), options, truth, fitting, slow)
                    if measure.fingerprint == facts.fingerprint:
                        return measure
                cause = CHANGED
            except InputError as error:
                cause = str(error).splitlines()[0]
        raise InputError(cause)

    def _methods(self, texts: Sequence[str], load: Callable[[list[str]], object]) -> Iterator[str]:
        """The transformations or algorithms that can be had again."""
        for text in map(self._present, texts):
            try:
                load([text])
            except (InputError, KeyError):
                self.missing(f"{text} is left out of the figures of records, since it can no longer be loaded.")
            else:
                yield text

    def _all_present(self, files: tuple[str, ...] | str | None) -> tuple[str, ...] | str | None:
        return tuple(map(self._present, files)) if isinstance(files, tuple) else files and self._present(files)

    def _present(self, text: str) -> str:
        return text if _split(text)[0].exists() else self._moved(text)

    def _moved(self, text: str) -> str:
        """The text, with the path that it starts with found again near the results file, if it can be.

        It is sought from the file's folder up to the one that the study would have run in, by ever shorter ends.
        """
        (path, rest), out = _split(text), Path(self.findings.study.out)
        folders = self.file.parents[: 2 if out.is_absolute() else 1 + len(out.parts)] if self.file else ()
        ends = [Path(*path.parts[i:]) for i in range(path.is_absolute(), len(path.parts))]
        found = (folder / end for end in ends for folder in folders if (folder / end).exists())
        named = str(path).lower() in {"uci", *DATASETS, *MEASURES, *ALGORITHMS, *TRANSFORMATIONS}
        return text if named else next((f"{each}{rest}" for each in found), text)


def _split(text: str) -> tuple[Path, str]:
    """A path, and the name or the options that follow it. A drive's colon is part of the path."""
    head, colon, rest = text[2:].partition(":")
    return Path(text[:2] + head), colon + rest
