"""Finding a finished study's data and measures again, as far as they are still what it ran on."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from simlab.data import DATASETS
from simlab.data.source import Source
from simlab.evaluation import methods
from simlab.experiment.planning.datasets import source_of
from simlab.experiment.planning.matrices import covered
from simlab.experiment.planning.measures import NamedMeasure, checked_measure
from simlab.experiment.planning.plan import Plan, make_plan
from simlab.experiment.planning.study import Study
from simlab.experiment.results.findings import Findings, MeasureFacts
from simlab.lib import InputError, log
from simlab.model import ALGORITHMS, TRANSFORMATIONS
from simlab.similarities import MEASURES
from simlab.similarities.lookup import get_measure, is_matrix

Tell = Callable[[str], None]


@dataclass(frozen=True)
class Origin:
    """Where some findings came from: a results file, or a study and its sources that are still in memory."""

    file: Path | None = None
    cache: Path | None = None
    """The folder that holds their cache."""
    study: Study | None = None
    sources: Sequence[Source] = ()

    @classmethod
    def of_file(cls, file: Path) -> "Origin":
        file = file.absolute()
        return cls(file, file.parent if (file.parent / "cache").is_dir() else None)


def replan(findings: Findings, origin: Origin, missing: Tell = log.warning) -> Iterator[Plan]:
    """The plan of each dataset that is as the study found it, with the measures that are. `missing` hears the rest."""
    study = replace(origin.study or findings.study, memory=findings.study.memory, scheduler=None, jobs=None)
    study = replace(study, out=str(origin.cache), cache=study.cache and origin.cache is not None)
    if origin.study:
        return _from_memory(findings, study, origin.sources, missing)
    return _Search(findings, origin.file, missing).plans(study)


def _from_memory(findings: Findings, study: Study, sources: Sequence[Source], missing: Tell) -> Iterator[Plan]:
    for source in (each for each in sources if each.name in findings.datasets):
        try:
            plan = make_plan(study, source, covered(source.load(), study), len(sources) > 1)
            _require_same(findings, plan, source.location)
        except InputError as error:
            missing(f"The records of {source.location} are not drawn. {error}")
            continue
        facts = findings.datasets[source.name].measures
        same = [it for it in plan.measures if it.name in facts and it.fingerprint == facts[it.name].fingerprint]
        for name in facts.keys() - {each.name for each in same}:
            missing(f"{name} is left out of the figures of records. It has changed since the study ran.")
        yield replace(plan, measures=tuple(same))


def _require_same(findings: Findings, plan: Plan, location: str) -> None:
    if plan.data.digest != findings.datasets[plan.data.name].digest:
        raise InputError(f"{location} has changed since the study ran. Run it again.")


@dataclass(frozen=True)
class _Search:
    """Looks for each file where the study named it, and then beside the results file."""

    findings: Findings
    file: Path | None
    missing: Tell

    def plans(self, study: Study) -> Iterator[Plan]:
        study = replace(
            study,
            transforms=tuple(self._methods(self.findings.study.transforms, methods.transformations)),
            algorithms=tuple(self._methods(self.findings.study.algorithms, methods.algorithms)),
        )
        if not study.datasets:
            self.missing("The data was given in memory, so only the results themselves can be drawn.")
        study = replace(study, datasets=tuple(map(self._present, study.datasets)))
        # The matrices decide which records are kept, so they are needed before the datasets are read.
        moved = (self._present(each) if isinstance(each, str) and is_matrix(each) else each for each in study.measures)
        study = replace(study, measures=tuple(moved))
        for text, own in study.locations:
            if plan := self._plan(study, text, own):
                measures = self.findings.datasets[plan.data.name].measures.items()
                yield replace(plan, measures=tuple(filter(None, (self._measure(*each, plan) for each in measures))))

    def _plan(self, study: Study, text: str, own: str) -> Plan | None:
        moved_own = re.sub(r"(?<=test=)[^,]+", lambda found: self._moved(found[0]), own)
        errors = []
        for location, options, test in dict.fromkeys(
            [(text, own, study.test), (self._moved(text), moved_own, study.test and self._moved(study.test))]
        ):
            try:
                source = source_of(location, options, replace(study, test=test))
                if (facts := self.findings.datasets.get(source.name)) is None:
                    return None
                data = covered(source.load(), study)
                plan = Plan(study, data, self.findings.study.sizes[source.name], baseline=facts.baseline)
                _require_same(self.findings, plan, location)
                return plan
            except InputError as error:
                errors.append(error)
        self.missing(f"The records of {text} are not drawn. {errors[-1]}")
        return None

    def _measure(self, name: str, facts: MeasureFacts, plan: Plan) -> NamedMeasure | None:
        cause = "It was not defined in a file."
        for source in dict.fromkeys([facts.source, self._moved(facts.source)]) if facts.source else ():
            try:
                fitting = plan.samples[0].fitting
                measure = checked_measure(
                    name, source, get_measure(source), plan.study, plan.data, fitting, facts.scale
                )
                if measure.fingerprint == facts.fingerprint:
                    return measure
                cause = "It has changed since the study ran."
            except InputError as error:
                cause = str(error).splitlines()[0]
        self.missing(f"{name} is left out of the figures of records. {cause}")
        return None

    def _methods(self, texts: Sequence[str], load: Callable[[list[str]], object]) -> Iterator[str]:
        """The transformations or algorithms that can be had again."""
        for text in map(self._present, texts):
            try:
                load([text])
            except (InputError, KeyError):
                self.missing(f"{text} is left out of the figures of records, since it can no longer be loaded.")
            else:
                yield text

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
