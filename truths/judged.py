"""The contract of a truth that is not labels. Measures are fitted on the records, and never see the judgements."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeVar, cast

import joblib
import numpy as np
from msgspec import structs

from simlab.data.signature import signature
from simlab.data.splits import Resampling, Sample
from simlab.evaluation import score_entry
from simlab.evaluation.auto import Auto
from simlab.evaluation.cases import Cases
from simlab.evaluation.cells import NO_MODEL, CellResult, Summary, cell_key
from simlab.evaluation.details import Details
from simlab.evaluation.evidence import GUESS, Evidence
from simlab.evaluation.paired import Contributions
from simlab.evaluation.score import Score, get_score
from simlab.evaluation.search import Chosen, Tried
from simlab.evaluation.steps import Step
from simlab.evaluation.trial import Trial
from simlab.lib import InputError
from simlab.similarities.lookup import get_measure, grid_of
from simlab.similarities.measure import Measure
from simlab.similarities.user.surroundings import code_fingerprint
from simlab.truths.choosing import FEWEST_UNITS, FOLDS, Choosing
from simlab.truths.design import Cell, Design, Evaluated, Scored
from simlab.truths.no_labels import Grid
from simlab.truths.truth import READING, VERDICTS, names

T = TypeVar("T")


def allowance_for(items: np.ndarray) -> float:
    """Where cases share their records, the variance is itself uncertain if those are few."""
    return float(4 / (items.max(initial=0) + 1))


class Judged(Choosing[T]):
    """A subclass names its scores, sets `items` and gives `find`, whose result `T` is what its scores are functions of.

    A case is what one contribution comes from: a judgement, a query or an entity.
    """

    settings = names(READING, VERDICTS, "label complete")
    needs_symmetry = False
    given_away = "the truth"
    judged: str = "its distances"
    """What its scores are of, as in "its distances with the ratings"."""
    scored_on: str = ""
    """What follows the score's name in headings, if that alone would mislead."""
    case: ClassVar[str] = "cases"
    unit: str = ""
    """What the evidence is counted in, if not in cases."""
    fitted_on: str = "all the records, without the judgements"
    is_final: bool = False
    """Whether its cases are the sealed ones."""

    def chance(self) -> float | None:
        """The score of a measure that ignores the records."""
        return None

    def cases(self, found: Mapping[str, Evaluated]) -> Cases | None:
        """How each measure did on each case. A twin in report/truths puts them into words."""
        return None

    def described(self, found: Mapping[str, Evaluated], subject: str) -> Details:
        """A figure, and notes that go beside the ranking."""
        return Details()

    # What a plan asks.

    def prepare(self, asked: Score | None, seed: int) -> None:
        self.set_score(asked, seed)
        if len(self.items) < FEWEST_UNITS:
            raise InputError(f"{self.data.name} has only {len(self.items)} {self.case}. Give {FEWEST_UNITS} or more.")

    @classmethod
    def takes(cls, score: Score) -> bool:
        return score_entry(score.name) in cls.scores

    def score(self, asked: Score | None) -> Score:
        return asked or get_score(self.scores[0].replace("@K", "@10"))

    def unsuited(self, measure: Measure) -> str | None:
        if not isinstance(measure, Auto):
            return super().unsuited(measure)
        if measure.local_scaling:
            return "It takes no local scaling. Leave out local=."
        if measure.measure:
            fixed = get_measure(measure.measure)
            return self.unsuited(fixed) or fixed.unsuited(self.data.records)
        return None if all(self.auto_grid(measure).values()) else "There is no standard measure for it to choose from."

    @property
    def sample(self) -> Sample:
        rows = np.arange(len(self.data))
        return Sample(self.fitting, self.fitting, rows, rows[:0])

    @property
    def n_distances(self) -> int:
        """About how many one candidate computes."""
        return self.items.size

    def grid(self, measure: Measure, tune: bool) -> Grid:
        if isinstance(measure, Auto):
            return self.auto_grid(measure)
        return grid_of(measure, self.data.records) if tune else measure.grid_to_tune

    def auto_grid(self, auto: Auto) -> Grid:
        """The standard rivals that can run."""
        records = self.data.records
        if auto.measure:
            return {"measure": [auto.on_scale(auto.measure, records)]}
        quick = {
            name: get_measure(name) for name in self.customs.standard if name not in self.customs.too_slow(records)
        }
        usable = [name for name, each in quick.items() if not (each.unsuited(records) or self.too_slow(each))]
        return {"measure": [auto.on_scale(name, records) for name in usable]}

    def design(self, chooses: bool) -> Design:
        code = code_fingerprint(type(self)), code_fingerprint(self.scored_by.observe)
        inputs = self.inputs, self.training and self.training.inputs
        step = Evaluate(self, joblib.hash((self.name, inputs, self.scored_by.name, self.seed)), code)
        cell = Cell(
            cell_key(self.data.name, NO_MODEL), self.scored_by, [step], judged=self.judged, among=self.scored_on
        )
        split = f"all {len(self.items):,} {self.case}"
        split += " among the sealed records" if self.is_final else ""
        if chooses and self.training:
            split += ", scored with the choices that the open ones made"
        elif chooses:
            split += f", cut into {FOLDS} folds, each scored with the choices that the others made"
        once = Resampling([[self.sample]])
        return Design(
            grid_resampling=once,
            answer_resampling=once,
            cells=[cell],
            answer_cell=cell,
            split=split,
            grid_split=split,
            fitted_on=self.fitted_on,
            units=self.unit or self.case,
            scored=len(self.items) if self.items.shape[1] == 1 else None,  # Cases that share items count for less.
        )

    # What the results ask.

    def summarise(self, cell: Cell, resampling: Resampling, results: Mapping[Sample, object]) -> Scored:
        found, score, chance = cast(Evaluated, results[resampling.folds[0]]), cell.score, self.chance()
        if not len(found.contributions):
            return Scored(CellResult("skipped", f"There are no {self.case}."), evaluated=found)
        mean, choices = float(found.contributions.mean()), []
        for pick, scores in zip(found.picks, found.training, strict=True):
            tried = [Tried(found.candidates[i], [], [it]) for i, it in scores.items()]
            choices.append(Chosen(found.candidates[pick], None, "comparison", self.criterion, tried))
        at_chance = chance is not None and score.sign * (mean - chance) <= 0
        metrics = {score.name: Summary.of([mean])}
        result = CellResult("ok", metrics=metrics, score=score.name, chance=at_chance, p=found.p)
        return Scored(result, {score.name: found.contributions}, choices=choices, evaluated=found)

    @property
    def criterion(self) -> str:
        """What candidates are chosen by."""
        return self.scored_by.title

    @property
    def allowance(self) -> float:
        """The share by which the variance grows, beyond what the cases' spread shows."""
        return 0

    def evidence(self, design: Design, row: Mapping[str, Scored]) -> Evidence:
        sums = {name: each.contributions[self.scored_by.name] for name, each in row.items()}
        if (chance := self.chance()) is not None:
            sums[GUESS] = np.full(len(self.items), chance)
        found = self.by_case(sums)
        if any(each.evaluated and each.evaluated.has_learned for each in row.values()):
            found = replace(found, trained=len(self.items))  # Each case trains too, which doubles the variance.
        return Evidence(samples=joblib.hash((self.identity, self.seed)), contributions=[found])

    def by_case(self, sums: Mapping[str, np.ndarray]) -> Contributions:
        n = len(self.items)
        return Contributions(self.scored_by, sums, np.ones(n), n, items=self.items, allowance=self.allowance)

    def details(self, row: Mapping[str, Scored], subject: str) -> Details:
        found = {name: it.evaluated for name, it in row.items() if it.evaluated}
        details, cases = self.described(found, subject), self.cases(found)
        return details if cases is None else structs.replace(details, cases=self.packed(cases))

    @property
    def contents(self) -> str:
        """Other judgements on the same records make another dataset."""
        return self.data.digest + str(joblib.hash(self.identity))

    @property
    def signature(self) -> dict[str, str]:
        return signature(self.data, np.full(len(self.data), int(joblib.hash(self.identity)[:16], 16), np.uint64))

    def headline(self) -> str:
        return f"{len(self.items):,} {self.case}"

    def values(self) -> str:
        return f"scored by {self.scored_by.title}"

    @property
    def auto_description(self) -> str:
        return "A built-in measure, or a blend of two, chosen on the training judgements"

    @property
    def auto_method(self) -> str:
        """The same, as a paper states it."""
        return "In each fold, it is the standard measure for such records that scored best outside that fold."


@dataclass(frozen=True, eq=False)
class Evaluate(Step[Evaluated]):
    """Scores a measure on all of a truth's cases."""

    truth: Judged[Any] = field(repr=False)
    inputs: str
    """A hash of the judgements, the score and the seed."""
    code: tuple[str | None, ...]
    """The fingerprints of the truth and the score, which may be from outside the package."""
    gives = Evaluated
    is_score = True

    @property
    def cacheable(self) -> bool:
        return None not in self.code

    @property
    def own_pairs(self) -> float:
        return self.truth.n_distances

    def take(self, trial: Trial) -> Evaluated:
        return self.truth.evaluated(trial)
