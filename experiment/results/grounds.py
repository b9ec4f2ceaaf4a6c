"""All that the tests on one dataset rest on. It is saved, so that two studies' measures can be judged together."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from simlab.data.timeline import stretches
from simlab.evaluation.paired import Evidence
from simlab.evaluation.repeats import MOST_REPEATS, RepeatsTest
from simlab.evaluation.score import Score, get_score
from simlab.experiment.planning.plan import Plan
from simlab.truths.truth import Scored

GUESS, LAST_KNOWN = "(guess)", "(last known)"
"""The names under which answers that ignore the records stand among the measures."""
BY_MEASURE = "sums", "halves"


@dataclass(frozen=True)
class Grounds:
    samples: str
    """A hash of the rows that trained and were scored."""
    over_repeats: RepeatsTest
    evidence: list[Evidence]
    """By the answer's score and then by any second one. A clustering has none."""

    @classmethod
    def of(cls, plan: Plan, row: Mapping[str, Scored]) -> "Grounds":
        """`row` has the measures that finished the answer's cell."""
        cell = plan.answer_cell
        rows = [part.tobytes() for fold in plan.answer_resampling.samples for part in (fold.train, fold.test)]
        overlap = [plan.splitter.overlap(repeats) for repeats in range(1 + max(MOST_REPEATS, plan.sizes.repeats))]
        scores = [] if cell.score.of_clusters or not row else filter(None, [cell.score, cell.second])
        return cls(
            hashlib.sha256(b" ".join(rows)).hexdigest(),
            RepeatsTest(overlap, plan.sizes.n_test),
            [_evidence(plan, score, row) for score in scores],
        )

    def with_measures(self, other: "Grounds", names: Mapping[str, str]) -> "Grounds":
        """With those of the other's measures that are in `names`, each under its name there."""

        def joined(ours: Mapping[str, np.ndarray], theirs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
            return {**ours, **{names[name]: values for name, values in theirs.items() if name in names}}

        pairs = zip(self.evidence, other.evidence, strict=True)
        evidence = [replace(a, sums=joined(a.sums, b.sums), halves=joined(a.halves, b.halves)) for a, b in pairs]
        return replace(self, evidence=evidence)

    def packed(self) -> bytes:
        """As an .npz file."""
        arrays = {"samples": self.samples, **vars(self.over_repeats), "scores": [it.score.name for it in self.evidence]}
        for i, evidence in enumerate(self.evidence):
            arrays[f"{i}.measures"] = list(evidence.sums)
            for name, value in vars(evidence).items():
                if name != "score" and value is not None:
                    arrays[f"{i}.{name}"] = list(value.values()) if name in BY_MEASURE else value
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> "Grounds":
        arrays, evidence = np.load(io.BytesIO(content)), []
        for i, score in enumerate(arrays["scores"].tolist()):
            names = [each.name for each in fields(Evidence) if f"{i}.{each.name}" in arrays]
            values = {name: it if (it := arrays[f"{i}.{name}"]).ndim else it.item() for name in names}
            for name in BY_MEASURE:
                values[name] = dict(zip(arrays[f"{i}.measures"].tolist(), values[name], strict=False))
            evidence.append(Evidence(get_score(score), **values))
        return cls(str(arrays["samples"]), RepeatsTest(arrays["overlap"].tolist(), int(arrays["scored"])), evidence)


def _evidence(plan: Plan, score: Score, row: Mapping[str, Scored]) -> Evidence:
    resampling, units = plan.answer_resampling, plan.truth.units
    scored, trained = resampling.scored, resampling.trained
    unit_of, items, allowance = _units(plan)
    # A score is a mean over the repeats, so the records of a short one count for more.
    sizes = np.array([sum(len(fold.test) for fold in folds) for folds in resampling.repeats])
    weights = np.repeat(sizes.mean() / sizes, sizes)

    def by_unit(contributions: np.ndarray) -> np.ndarray:
        return np.bincount(unit_of, weights * contributions)

    guesses = {GUESS: plan.truth.guess(score, resampling), LAST_KNOWN: plan.truth.last_known(score, resampling)}
    sums = {name: by_unit(each.contributions[score.name]) for name, each in row.items()}
    sums |= {name: by_unit(each) for name, each in guesses.items() if each is not None}
    halves = {}
    for name in sums if resampling.halves else ():
        parts = row[name].halves[score.name] if name in row else np.zeros((len(resampling.halves), len(scored)))
        halves[name] = np.array(list(map(by_unit, parts[::2] - parts[1::2])))
    records, known = len(np.unique(scored)), len(np.unique(units[trained]))
    both = len(np.intersect1d(units[scored], units[trained]))
    if items is not None:  # The training records count in units of the same size as the scored ones.
        known, both = (round(len(items) * n / records) for n in (len(trained), len(np.intersect1d(scored, trained))))
    return Evidence(score, sums, np.bincount(unit_of, weights), records, max(known, 1), both, halves, items, allowance)


def _units(plan: Plan) -> tuple[np.ndarray, np.ndarray | None, float]:
    """Each scored record's unit. For consecutive records, also each unit's stretch and group, and the allowance."""
    data, scored = plan.data, plan.answer_resampling.scored
    unit_of = np.unique(plan.truth.units[scored], return_inverse=True)[1]
    if not plan.splitter.in_order:
        return unit_of, None, 0
    order = plan.splitter.order
    stretch, allowance = stretches(data.labels[order], np.argsort(order)[scored], data.continuous, plan.sizes.repeats)
    if data.groups is None:
        return np.arange(len(scored)), stretch[:, None], allowance
    items, unit_of = np.unique(np.c_[stretch, stretch.max() + 1 + unit_of], axis=0, return_inverse=True)
    return unit_of.ravel(), items, allowance
