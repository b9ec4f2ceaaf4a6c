"""The contract of a truth."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import ClassVar, cast

import numpy as np
import pandas as pd

from simlab.data.data import Data
from simlab.data.in_time import InTime
from simlab.data.leaks.giveaway import Giveaway
from simlab.data.leaks.of_labels import of_labels
from simlab.data.seal import Seal
from simlab.data.side.run import StoredRun
from simlab.data.signature import signature
from simlab.data.source import Source
from simlab.data.splits import SPLITTERS, Resampling, Sample, Splitter
from simlab.evaluation.cells import NO_MODEL, CellResult, Summary, cell_key
from simlab.evaluation.details import Details
from simlab.evaluation.evidence import GUESS, LAST_KNOWN, Evidence
from simlab.evaluation.methods import Models
from simlab.evaluation.repeats import MOST_REPEATS, RepeatsTest
from simlab.evaluation.score import Score, get_score
from simlab.evaluation.steps import Step
from simlab.evaluation.trial import Trial
from simlab.lib import InputError
from simlab.similarities.catalogue.customs import Customs, customs_of
from simlab.similarities.measure import NEEDS_JUDGEMENTS, Measure
from simlab.similarities.user.surroundings import code_fingerprint
from simlab.truths import TRUTHS
from simlab.truths.design import Cell, Design, Observed, Scored
from simlab.truths.units import by_unit

NEEDS_CLASSES = "It needs classes, and the label is a quantity."
READING = "transpose drop numeric categorical header missing kind column shape encoding decimal dates"
VERDICTS = "score baseline margin tune published"
SEALING = "seal final"
SAMPLING = "label label_file group time time_gap test complete n_train n_test repeats sampling"


def names(*words: str) -> frozenset[str]:
    return frozenset(" ".join(words).split())


class Truth:
    """The defaults here serve a label on each record. For any other truth, subclass `Judged`.

    A subclass names its scores and gives `observe`. It then has one cell, with no model in it.
    """

    name: ClassVar[str]
    scores: ClassVar[tuple[str, ...]]
    """The names of its scores in SCORES. The first is the default."""
    settings: ClassVar[frozenset[str]] = names(READING, VERDICTS, SEALING, SAMPLING)
    """Those that apply to it, besides the ones that name datasets and measures, the seed, and how a study is run."""
    own_settings: ClassVar[tuple[str, ...]] = ()
    """Those among them that it gets as attributes."""
    labelled: ClassVar[bool] = True
    """Whether it is a label on each record, so that measures are fitted on some records and scored on others."""
    searches: ClassVar[bool] = False
    """Whether records are looked up in a collection."""
    teaches: ClassVar[bool] = False
    """Whether `learned` can learn from it."""
    joins_records: ClassVar[bool] = False
    """Whether it names records from elsewhere. Sealed ones must then be read, and `under` leaves them out."""
    needs_symmetry: ClassVar[bool] = True
    continuous: ClassVar[bool] = False
    """Whether the label column is read as numbers."""
    given_away: ClassVar[str] = "the label"
    """What a column that leaks would give away."""

    def __init__(self, data: Data) -> None:
        self.data = data

    @classmethod
    def read(cls, source: Source, load: Callable[..., Data]) -> "Truth":
        """`load()` gives the dataset's records, and `load(other)` those of a source that was made from this one.

        A search has no use for it, since it loads a collection beside them.
        """
        return cls(load())

    @classmethod
    def settings_for(cls, inline: bool) -> frozenset[str]:
        """`inline` is whether no dataset is named, since the truth's file holds the records."""
        return cls.settings

    @classmethod
    def takes(cls, score: Score) -> bool:
        return score.name in cls.scores

    def observe(self, trial: Trial) -> np.ndarray:
        """Each test record's contribution to the score, from the trial's distances. `self.data` is the trial's."""
        raise NotImplementedError(f"{type(self).__name__} needs a method observe(self, trial), or cells of its own.")

    def guess(self, score: Score, resampling: Resampling) -> np.ndarray | None:
        """The contributions of an answer that ignores the records, for each of `resampling.scored`."""
        return None

    def last_known(self, score: Score, resampling: Resampling) -> np.ndarray | None:
        """For records in time, the contributions of answering as the latest training record is labelled."""
        return None

    # What a plan asks.

    def prepare(self, asked: Score | None, seed: int) -> None:
        """Check the score that was asked for, before any work."""
        if asked and not self.takes(asked):
            raise InputError(
                f"--score {asked.name} is no score of labels. Give its truth, such as --ratings or --matches."
            )

    def giveaways(self) -> dict[str, Giveaway]:
        """How far each of a table's columns, on its own, gives the truth away."""
        data = self.data
        if data.labels is None or not data.has_named_columns:
            return {}
        return of_labels(pd.DataFrame(data.records), data.labels, data.continuous)

    @property
    def sealed_together(self) -> np.ndarray:
        """For each record, a number that it shares with those that are sealed with it, or −1 if it stays open."""
        return np.where(np.arange(len(self.data)) < (self.data.test_start or 0), -1, self.units)

    def under(self, seal: Seal) -> "Truth":
        """Without the sealed records or, in a final study, with those as its test set."""
        is_open, is_scored = seal.masks(data := self.data)
        if seal.final:
            is_open[data.test_start or len(data) :] = False
            data, is_open = replace(data, sealed=is_scored), is_open | is_scored
        return type(self)(seal.told(data if is_open.all() else data.only(np.flatnonzero(is_open)), len(self.data)))

    def score(self, asked: Score | None) -> Score:
        """What held-out records are scored by."""
        return asked or get_score(self.scores[0])

    def splitter(self, sampling: str) -> type[Splitter]:
        if self.data.times is None:
            return SPLITTERS[sampling].suited_to(self.data)
        if sampling != "random":
            raise InputError(f"--time makes its own splits. Leave out --sampling {sampling}.")
        return InTime

    @property
    def customs(self) -> Customs:
        return customs_of(self.data.kind)

    def cells(self, models: Models, score: Score) -> list[Cell]:
        code = code_fingerprint(type(self))
        return [Cell(cell_key(self.data.name, NO_MODEL), score, [Observe(type(self), code) for _ in models.seeds])]

    def unsuited(self, measure: Measure) -> str | None:
        """Why a measure cannot be judged against it, if it cannot."""
        if measure._only_searches and not self.searches:
            return "It needs queries and a collection. Use it with --relevance or --matches."
        if measure._needs_judgements and not self.teaches:
            return NEEDS_JUDGEMENTS
        return NEEDS_CLASSES if self.continuous and measure.needs_classes else None

    def checked_run(self, run: StoredRun) -> tuple[str, ...]:
        """Cautions on a search engine's results as a measure, or an InputError."""
        raise InputError(f"{run.name} holds a search's results, which only --relevance can judge. Leave it out.")

    def files_digest(self, measure: Measure) -> str:
        """A hash of any files that a built-in measure loads here."""
        return measure._files_digest

    def too_slow(self, measure: Measure) -> bool:
        """Whether a rival that was not named is left out for its cost. It depends on sizes, and on no clock."""
        return False

    def cautions(self, asked: Score | None) -> list[str]:
        return []

    # What the results ask.

    @property
    def targets(self) -> np.ndarray:
        """What a score is told about each record."""
        return self.data.known_labels

    @property
    def classes(self) -> list[str]:
        """The names that the targets stand for, if they are not numbers in their own right."""
        return []

    @property
    def units(self) -> np.ndarray:
        """For each record, the number of its unit of evidence. Units are independent of one another."""
        return np.arange(len(self.data)) if self.data.groups is None else self.data.groups

    def headline(self) -> str:
        """As in "3 classes"."""
        return self.name

    def values(self) -> str:
        """What lets a user see whether it was read rightly."""
        return f"{len(np.unique(self.targets)):,} distinct values"

    @classmethod
    def task(cls, label: str | None) -> str:
        """What a measure is asked to do, as a sentence."""
        return ""

    def contributions(self, score: Score, folds: Sequence[Sample], observed: Sequence[object]) -> np.ndarray:
        """Those of one repeat, from what was observed in each of its folds."""
        targets = self.targets[np.concatenate([fold.test for fold in folds])]
        return score.contributions(np.concatenate([np.asarray(each) for each in observed]), targets)

    def summarise(self, cell: Cell, resampling: Resampling, results: Mapping[Sample, object]) -> Scored:
        """One measure's cell, from what its step gave on each sample."""
        found, score = cast(Mapping[Sample, Observed], results), cell.score
        scores, in_order = list(filter(None, [score, cell.second])), [found[fold] for fold in resampling.folds]

        def pooled(by: Score, folds: Sequence[Sample]) -> np.ndarray:
            observed = [found[fold].values if by is score else found[fold].second for fold in folds]
            return self.contributions(by, folds, observed)

        by_repeat = {by.name: [pooled(by, folds) for folds in resampling.repeats] for by in scores}
        means = {name: [float(each.mean()) for each in repeats] for name, repeats in by_repeat.items()}
        values, guessed = means[score.name], self.guess(score, resampling)
        lead = np.inf if guessed is None else score.sign * (np.mean(values) - guessed.mean())
        result = CellResult(
            "ok",
            metrics={name: Summary.of(each) for name, each in means.items()},
            approximations=list(dict.fromkeys(note for each in in_order for note in each.approximations)),
            score=None if score.name == "accuracy" else score.name,
            chance=bool(lead <= 1e-9 * np.abs(values).max()),
        )
        return Scored(
            result,
            {name: np.concatenate(repeats) for name, repeats in by_repeat.items()},
            {by.name: np.array([pooled(by, [half]) for half in resampling.halves]) for by in scores},
            np.concatenate([each.predicted for each in in_order]) if in_order[0].predicted else None,
            [each.k for each in in_order if each.k],
        )

    def evidence(self, design: Design, row: Mapping[str, Scored]) -> Evidence:
        """`row` has the measures that finished the answer's cell."""
        cell, resampling, splitter = design.answer_cell, design.answer_resampling, design.splitter
        assert cell
        assert splitter
        rows = [part.tobytes() for fold in resampling.samples for part in (fold.train, fold.test)]
        most_repeats, contributions = max(MOST_REPEATS, len(design.grid_resampling.repeats)), []
        for score in () if cell.score.of_clusters or not row else filter(None, [cell.score, cell.second]):
            guesses = {GUESS: self.guess(score, resampling), LAST_KNOWN: self.last_known(score, resampling)}
            contributions.append(by_unit(design, self.units, score, row, guesses))
        return Evidence(
            samples=hashlib.sha256(b" ".join(rows)).hexdigest(),
            contributions=contributions,
            over_repeats=RepeatsTest(list(map(splitter.overlap, range(1 + most_repeats))), splitter.n_test),
        )

    def doubt(self, scores: Sequence[float]) -> str:
        """From each measure's score: why no verdict can be given, if none can, as the end of a sentence."""
        return ""

    def details(self, row: Mapping[str, Scored], subject: str) -> Details | None:
        """What the results keep for the report: a figure, some notes, and the cases."""
        return None

    @property
    def shown(self) -> Data:
        """The dataset as the report shows its records."""
        return self.data

    @property
    def contents(self) -> str:
        """A hash that tells whether another dataset of the study is the same."""
        return self.data.contents

    @property
    def signature(self) -> dict[str, str]:
        """What another study knows the same records by."""
        return signature(self.data, pd.util.hash_array(self.data.known_labels.astype(str).astype(object)))


@dataclass(frozen=True, eq=False)
class Observe(Step[Observed]):
    truth: type[Truth]
    code: str | None
    """The fingerprint of the truth's code, which is outside the package."""
    gives = Observed
    is_score = True

    @property
    def cacheable(self) -> bool:
        return self.code is not None

    def take(self, trial: Trial) -> Observed:
        return Observed(Observed.packed(np.asarray(self.truth(trial.data).observe(trial), dtype=float)))


def truth_named(name: str) -> type[Truth]:
    truth: type[Truth] = resolve_name(TRUTHS[name])
    return truth
