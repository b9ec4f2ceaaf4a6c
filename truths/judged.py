"""The contract of a truth that is not labels. Measures are fitted on the records, and never see the judgements."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar, cast

import joblib
import numpy as np
from msgspec import structs

from simlab.data.data import Data
from simlab.data.signature import signature
from simlab.data.splits import Resampling, Sample
from simlab.evaluation import score_entry
from simlab.evaluation.auto import Auto
from simlab.evaluation.cases import Cases
from simlab.evaluation.cells import NO_MODEL, CellResult, Summary, cell_key
from simlab.evaluation.details import Details
from simlab.evaluation.evidence import GUESS, Evidence
from simlab.evaluation.fitting import fitted_values
from simlab.evaluation.paired import Contributions
from simlab.evaluation.score import Score, get_score
from simlab.evaluation.scorer import Scorer
from simlab.evaluation.search import Chosen, Tried, as_text, combinations_of, from_text, suited, with_params
from simlab.evaluation.steps import Step
from simlab.evaluation.trial import Trial
from simlab.lib import InputError, Skip, listing
from simlab.similarities.engine.space import encoded, fitted_copy
from simlab.similarities.faults import as_measure_error
from simlab.similarities.fit import starts_in
from simlab.similarities.lookup import get_measure, grid_of
from simlab.similarities.measure import Measure
from simlab.similarities.user.surroundings import code_fingerprint
from simlab.truths.candidates import Candidates, Picks, picked
from simlab.truths.design import Cell, Design, Evaluated, Scored
from simlab.truths.no_labels import Grid, WithoutLabels
from simlab.truths.truth import READING, VERDICTS, names

T = TypeVar("T")
FOLDS, FEWEST_UNITS = 5, 5


def allowance_for(items: np.ndarray) -> float:
    """Where cases share their records, the variance is itself uncertain if those are few."""
    return float(4 / (items.max(initial=0) + 1))


class Judged(WithoutLabels, Generic[T]):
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
    items: np.ndarray
    """A row for each case, of the things that it may share with others, numbered from 0."""
    scored_by: Score
    is_final: bool = False
    """Whether its cases are the sealed ones."""
    training: "Judged[T] | None" = None
    """If so, the open cases on which its choices are made, where they can be."""

    @abstractmethod
    def find(self, measure: Measure, data: Data) -> T:
        """What a fitted measure makes of the cases. `data` is the dataset as that measure sees it."""

    def evaluate(self, candidates: Candidates[T]) -> Evaluated:
        """A case is scored with the candidate that was best on other cases."""
        by_case, picks, training = self.picks(candidates, lambda found, cases: self.observed(found)[cases])
        every = np.array([self.observed(each) for each in candidates.found])
        return Evaluated(contributions=every[by_case, np.arange(len(by_case))], picks=picks, training=training)

    def scorer(self, measure: Measure, data: Data, cases: np.ndarray) -> Scorer | None:
        """For some of a mask of cases, on the pairs that matter to a fitted measure. Fit and suggestions need it."""
        return None

    def observed(self, found: object) -> np.ndarray:
        """The contributions to the study's score."""
        assert self.scored_by.observe
        return np.asarray(self.scored_by.observe(found), dtype=float)

    def chance(self) -> float | None:
        """The score of a measure that ignores the records."""
        return None

    def cases(self, found: Mapping[str, Evaluated]) -> Cases | None:
        """How each measure did on each case. A twin in report/truths puts them into words."""
        return None

    def described(self, found: Mapping[str, Evaluated], subject: str) -> Details:
        """A figure, and notes that go beside the ranking."""
        return Details()

    @property
    def identity(self) -> object:
        """The judgements, to be hashed."""
        return {name: value for name, value in vars(self).items() if name not in ("data", "scored_by", "seed")}

    # What a plan asks.

    def prepare(self, asked: Score | None, seed: int) -> None:
        self.set_score(asked, seed)
        if len(self.items) < FEWEST_UNITS:
            raise InputError(f"{self.data.name} has only {len(self.items)} {self.case}. Give {FEWEST_UNITS} or more.")

    def set_score(self, asked: Score | None, seed: int) -> None:
        if asked and not self.takes(asked):
            raise InputError(f"--score {asked.name} does not suit {self.name}. Choose from: {listing(self.scores)}.")
        self.scored_by, self.seed = self.score(asked), seed
        if self.training:
            self.training.set_score(self.scored_by, seed)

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
    def fitting(self) -> np.ndarray:
        """The rows that measures are fitted on."""
        return np.arange(len(self.data))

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

    @property
    def inputs(self) -> object:
        """All that its step reads, other than the records."""
        return self.identity

    # What its step asks.

    def evaluated(self, trial: Trial) -> Evaluated:
        return trial.shared(Evaluated, lambda: self.evaluate_measure(trial.unfitted, trial.data))

    def evaluate_measure(self, measure: Measure, data: Data) -> Evaluated:
        """Of a measure that is not yet fitted, with each combination of its grid as a candidate."""
        if isinstance(measure, Auto):
            return self.evaluate_auto(measure.grid_to_tune, data)
        return self._evaluate_each(measure, measure.grid_to_tune, data)

    def evaluate_auto(self, grid: Grid, data: Data) -> Evaluated:
        return self._evaluate_each(Auto(), grid, data)

    def measures_of(self, measure: Measure, params: Mapping[str, object]) -> list[Measure]:
        """One of a measure's candidates, not yet fitted. In a search, several are blended."""
        if isinstance(measure, Auto):
            return list(map(get_measure, self.auto_parts(measure, str(params["measure"]))))
        return [with_params(measure, params)]

    def auto_parts(self, auto: Auto, candidate: str) -> list[str]:
        """The measures that one of auto's candidates is made of."""
        return [candidate]

    def final_measure(self, measure: Measure, params: Mapping[str, object], data: Data) -> list[Measure]:
        """As `measures_of`, but taught by all the cases if it learns from them."""
        truth = self.training or self
        return [truth.taught(it, data, np.ones(len(truth.items), bool)) for it in self.measures_of(measure, params)]

    def taught(self, measure: Measure, data: Data, cases: np.ndarray) -> Measure:
        """After it has learned from a mask of cases, if it does."""
        return measure

    def fitted(self, measure: Measure, data: Data) -> Measure:
        return fitted_copy(measure, data.take(self.fitting))

    def _evaluate_each(self, measure: Measure, grid: Grid, data: Data) -> Evaluated:
        if self.training and (grid or measure._needs_judgements):
            chosen = self.training._evaluate_each(measure, grid, data)
            [final] = self.final_measure(measure, from_text(chosen.final, grid), data)
            found = self.evaluate(Candidates([self.find(self.fitted(final, data), data)]))
            return structs.replace(
                found, **{name: getattr(chosen, name) for name in ("candidates", "picks", "training", "final")}
            )
        learns = measure._needs_judgements or starts_in(grid)
        masks = [*(train for train, _ in (self.folds() if learns else ())), np.ones(len(self.items), bool)]
        known: dict[str, T] = {}

        def find(params: dict[str, object], cases: np.ndarray) -> tuple[dict[str, str], T]:
            if starts := starts_in(grid):
                params = {**params, **self._fitted_values(with_params(measure, params), starts, data, cases)}
            if measure._needs_judgements or repr(params) not in known:
                [candidate] = self.measures_of(measure, params)
                known[repr(params)] = self.find(self.fitted(self.taught(candidate, data, cases), data), data)
            return as_text(params), known[repr(params)]

        settings = suited(combinations_of(grid), lambda params: [find(params, cases) for cases in masks])
        texts, founds = zip(*(turn for _, turns in settings for turn in turns), strict=True)
        evaluated = self.evaluate(candidates := Candidates(founds, len(masks)))
        return structs.replace(evaluated, candidates=list(texts), final=texts[candidates.final(evaluated.picks)])

    def _fitted_values(
        self, measure: Measure, starts: Mapping[str, float], data: Data, cases: np.ndarray
    ) -> Mapping[str, float]:
        if cases.sum() < FEWEST_UNITS:
            return starts
        if not (scorer := self.scorer(self.fitted(measure, data), data, cases)):
            raise Skip(f"Numbers cannot be fitted to {self.name}. Give each a value.")
        fitting, records = data.take(self.fitting), data.take(scorer.rows)

        def merits(values: dict[str, float]) -> np.ndarray:
            with as_measure_error():
                measure.set_params(**values).fit(fitting)
            return scorer.merits(scorer.distances(measure, encoded(measure, records)))

        return fitted_values(starts, merits)

    def some(self, cases: np.ndarray, most: int) -> np.ndarray:
        """The numbers of at most so many of a mask of cases."""
        return np.sort(np.random.default_rng(self.seed).permutation(np.flatnonzero(cases))[:most])

    def folds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Masks of training and scored cases. Each case is scored once, and shares no item with those that train."""
        fold_of = np.random.default_rng(self.seed).permutation(self.items.max() + 1) % FOLDS
        touched = np.bitwise_or.reduce(1 << fold_of[self.items], axis=1)
        return ((touched & each == 0, touched == each) for each in np.unique(touched))

    def picks(
        self, candidates: Candidates[T], scored: Callable[[T, np.ndarray], np.ndarray], first_is_default: bool = False
    ) -> Picks:
        return picked(candidates, self.folds(), len(self.items), scored, self.scored_by.sign, first_is_default)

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
        return Evidence(samples=joblib.hash((self.identity, self.seed)), contributions=[self.by_case(sums)])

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
