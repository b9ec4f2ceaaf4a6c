"""The versions of the user's measures that were tried on the same records, as the folder's results files show them."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct, structs

from simlab.data.signature import same_order, same_records
from simlab.evaluation.cells import CellResult, split_key
from simlab.evaluation.evidence import Evidence
from simlab.evaluation.family import Family
from simlab.evaluation.verdict import Verdict
from simlab.experiment.planning.naming import TWIN
from simlab.experiment.results.conclusion import Attempt, Final, History
from simlab.experiment.results.findings import DatasetFacts, Findings
from simlab.experiment.results.procedure import Procedure
from simlab.experiment.results.storage import saved_results


class _Saved(Struct):
    """The part of a results file that a history reads."""

    datasets: dict[str, DatasetFacts]
    procedures: dict[str, Procedure]
    results: dict[str, dict[str, CellResult]]
    grounds: dict[str, bytes] = {}


@dataclass(frozen=True, eq=False)
class ScoredVersion:
    """One of the user's measures in one study."""

    file: str
    name: str
    facts: DatasetFacts
    procedure: Procedure
    cell: CellResult
    evidence: Evidence | None

    @property
    def stem(self) -> str:
        """Its name without any options."""
        return self.name.partition(":")[0]

    def unlike(self, other: "ScoredVersion") -> str:
        """Why the two cannot be set against each other record by record, if they cannot."""
        ours, theirs = self.procedure, other.procedure
        if (ours.score, split_key(ours.cell)[1:]) != (theirs.score, split_key(theirs.cell)[1:]):
            return "the two studies differ in their score"
        if (ours.ks, ours.ties) != (theirs.ks, theirs.ties):
            return "the two studies differ in their k, or their rule for ties"
        if not (self.facts.digest == other.facts.digest or same_order(self.facts.signature, other.facts.signature)):
            return "rows have been moved, added or edited since"
        if not (self.evidence and other.evidence):
            return "its results do not hold each record's part in the score"
        if self.evidence.samples != other.evidence.samples and not (self._units and self._units == other._units):
            return "the two studies scored other samples"
        return ""

    @property
    def _units(self) -> object:
        """If it scored every record by cross-validation: what its units were, which no seed or repeats change."""
        procedure, found = self.procedure, self.evidence.contributions if self.evidence else []
        is_whole = procedure.shuffled and procedure.scored == self.facts.records and found
        return is_whole and (len(found[0].counts), procedure.kept_together, procedure.grouping, procedure.groups)

    def is_same_version(self, other: "ScoredVersion") -> bool:
        """On the same samples, what they did decides: a comment is no new version, and a changed variable is one."""
        ours, theirs = self.evidence, other.evidence
        if ours and theirs and ours.contributions and ours.samples == theirs.samples and not self.unlike(other):
            sums = ours.contributions[-1].sums[self.name], theirs.contributions[-1].sums[other.name]
            return np.array_equal(*sums) and self.cell.mean == other.cell.mean
        one, another = self.facts.measures[self.name], other.facts.measures[other.name]
        return (
            one.version == another.version
            if one.version and another.version
            else one.fingerprint == another.fingerprint
        )

    def against(self, other: "ScoredVersion") -> Verdict:
        assert self.evidence
        assert other.evidence
        if not self.evidence.contributions:
            assert self.evidence.over_repeats
            return self.evidence.over_repeats.judge([((self.name, other.name), self.cell, other.cell)])[0]
        ours, theirs = self.evidence.contributions[0], other.evidence.contributions[0]
        sums = {"now": ours.sums[self.name], "then": theirs.sums[other.name] * ours.counts / theirs.counts}
        halves = {"now": ours.halves[self.name], "then": theirs.halves[other.name]} if ours.halves else {}
        [found] = Family(replace(ours, sums=sums, halves=halves, trained=ours.trained or theirs.trained)).judge(
            [("now", "then")]
        )
        return structs.replace(found, measure=self.name, rival=other.name)


class Versions:
    """Those of this study's dataset. An audit has none, since each asks about other pairs."""

    def __init__(self, findings: Findings, dataset: str, evidence: Evidence) -> None:
        self.facts, self.procedure, self.evidence = findings.datasets[dataset], findings.procedures[dataset], evidence
        self.row = findings.results.get(self.procedure.cell, {})
        self.now = [] if self.procedure.asking else list(_scored("", self.facts, self.procedure, self.row, evidence))
        self.folder = Path(findings.study.out)

    def counted(self) -> Procedure:
        """The procedure, with the number of versions. Those of one study alone are allowed for by its tests."""
        every, seal = len(set(self._numbers([*self._open, *self.now]).values())), self.procedure.seal
        before = [each for each in self._earlier if seal and not each.procedure.seal]
        return structs.replace(
            self.procedure,
            versions=every if every > len(set(self._numbers(self.now).values())) else 0,
            before_the_seal=len(set(self._numbers(before).values())),
        )

    def histories(self) -> dict[str, History]:
        found = {}
        for now in () if self._is_final or self.procedure.withheld else self.now:
            numbers = self._numbers([*(each for each in self._open if each.stem == now.stem), now])
            others = [each for each in numbers if numbers[each] != numbers[now]]
            latest = {numbers[each]: each for each in others}
            if attempts := [_attempt(now, each, numbers[each]) for each in others if latest[numbers[each]] is each]:
                found[now.name] = History(numbers[now], attempts)
        return found

    def final(self) -> dict[str, Final]:
        found, contributions = {}, self.evidence.contributions
        for name in (name for name, cell in self.row.items() if cell.metrics and self._is_final):
            version, score = self.facts.measures[name].version, self.procedure.score
            same = [
                it for it in self._open if (it.facts.measures[it.name].version, it.procedure.score) == (version, score)
            ]
            low, high = (
                contributions[0].interval(name) if contributions and not self.procedure.withheld else (None, None)
            )
            found[name] = Final(low, high, same[-1].cell.mean if same else None)
        return found

    @property
    def _is_final(self) -> bool:
        return bool(self.procedure.seal and self.procedure.seal.final)

    @property
    def _open(self) -> list[ScoredVersion]:
        """The earlier ones that were under the same seal as this study, or under none as it is, and were not final."""
        seals = {each: each.procedure.seal for each in self._earlier}
        return [each for each, it in seals.items() if bool(it) == bool(self.procedure.seal) and not (it and it.final)]

    @cached_property
    def _earlier(self) -> list[ScoredVersion]:
        """A file that cannot be read is passed over."""
        found: list[ScoredVersion] = []
        for path in saved_results(self.folder) if self.now else ():
            with suppress(OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
                saved = msgspec.json.decode(path.read_text("utf-8-sig"), type=_Saved)
                for name, procedure in saved.procedures.items():
                    if self._has_same_records(facts := saved.datasets[name], procedure) and not procedure.asking:
                        evidence = Evidence.unpacked(saved.grounds[name]) if name in saved.grounds else None
                        found += _scored(path.name, facts, procedure, saved.results[procedure.cell], evidence)
        return found

    def _has_same_records(self, facts: DatasetFacts, procedure: Procedure) -> bool:
        seal = self.procedure.seal
        if procedure.seal:
            if not (seal and seal.name == procedure.seal.name):
                return False
            has_its_label = (
                procedure.trained and facts.label and (facts.label, facts.truth) == (self.facts.label, self.facts.truth)
            )
            return bool(has_its_label) or same_records(facts.signature, seal.open_signature or self.facts.signature)
        if seal or facts.signature:
            return same_records(facts.signature, seal.signature if seal else self.facts.signature)
        return facts.digest == self.facts.digest and procedure.trained  # From an earlier release.

    def _numbers(self, scored: list[ScoredVersion]) -> dict[ScoredVersion, int]:
        numbers: dict[ScoredVersion, int] = {}
        for each in scored:
            same = (number for earlier, number in numbers.items() if each.is_same_version(earlier))
            numbers[each] = next(same, max(numbers.values(), default=0) + 1)
        return numbers


def _scored(
    file: str, facts: DatasetFacts, procedure: Procedure, row: dict[str, CellResult], evidence: Evidence | None
) -> Iterator[ScoredVersion]:
    for name, each in facts.measures.items():
        if each.own and not name.endswith(TWIN) and name in row and row[name].metrics:
            yield ScoredVersion(file, name, facts, procedure, row[name], evidence)


def _attempt(now: ScoredVersion, then: ScoredVersion, version: int) -> Attempt:
    unlike = now.unlike(then)
    gap = None if unlike else now.against(then)
    return Attempt(version, then.name, then.file, then.procedure.title, then.cell.mean, gap, unlike)
