"""What follows from the scores, on one dataset or across many. Outputs lay this out, and decide nothing."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct, structs

from simlab.evaluation.details import Threshold
from simlab.evaluation.robustness import Robustness
from simlab.evaluation.suggestions import Suggestion
from simlab.evaluation.threshold_words import refusal
from simlab.evaluation.verdict import ALPHA, Verdict
from simlab.experiment.planning.naming import TWIN
from simlab.lib import joined
from simlab.similarities.spec import Spec

C = TypeVar("C", bound="Conclusion")
MOST_NAMED = 3


class Standing(Struct, frozen=True, omit_defaults=True):
    measure: str
    mean: float
    guessing: bool = False
    """Whether it is not shown to do better than guessing."""
    rank: float | None = None
    datasets: int | None = None
    """Across datasets: its mean rank, and how many it ran on."""
    relative: float | None = None
    """Across datasets, for a score with units: the geometric mean of its ratio to each dataset's best."""
    shown: bool = True
    """False for a standardised twin where no rival standardises. It takes no part in the answer."""

    @property
    def mean_rank(self) -> float:
        assert self.rank is not None
        return self.rank


class Conclusion(Struct, frozen=True, kw_only=True):
    score: str
    ranking: list[Standing]
    verdicts: list[Verdict]
    cautions: list[str]
    title: str = ""
    """What the ranking's numbers are, as in "k-NN accuracy"."""
    own: list[str] = []
    """The user's measures, from best to worst."""
    subject: str = ""
    """The measure that the answer is about. It has a verdict against each of the others."""
    contenders: list[str] = []
    """The measures that could be the best."""
    beaten_by: dict[str, str] = {}
    """For each of the others, a measure that is shown to beat it."""
    use: str | None = None
    """The one that is advised, if only one is."""
    advice: str = ""
    left_out: list[str] = []
    """Sentences that name the measures with no score, and say why."""
    margin: float | None = None
    """A gap that is too small to matter."""
    recipe: str = ""
    """The line of Python that puts the best measure to work."""
    withheld: str = ""
    """Why there are no verdicts and no advice, whatever the scores, as the end of a sentence."""

    @property
    def measures(self) -> list[str]:
        return [each.measure for each in self.ranking]

    @property
    def shown(self) -> list[str]:
        return [each.measure for each in self.ranking if each.shown]

    @property
    def first(self) -> str:
        """The measure that is advised, or else the first of the ranking."""
        return self.use or self.shown[0]

    def line_for(self, dataset: str, results: str = "results") -> str:
        """The Python that gives that measure, fitted on a dataset."""
        return f"best = {results}.best({self.first!r}, {dataset!r})"

    def losers(self) -> dict[str, str]:
        """Each measure that a verdict shows to be worse than another, with that other."""
        shown = set(self.shown)
        return {each.loser: each.winner for each in self.verdicts if each.loser and shown.issuperset(each.pair)}

    def standing(self, measure: str) -> Standing:
        return self.ranking[self.measures.index(measure)]

    def against(self, measure: str) -> dict[str, Verdict]:
        """A measure's verdicts from its own side, by rival, from the strongest rival to the weakest."""
        found = by_rival(self.verdicts, measure)
        return {rival: found[rival] for rival in self.shown if rival in found}

    def places(self) -> dict[str, int]:
        """From 1. Measures that tie share a place: in their scores or, across datasets, in their mean ranks."""
        keys = [(each.rank or f"{each.mean:.12g}", each.datasets) for each in self.ranking if each.shown]
        return {name: keys.index(key) + 1 for name, key in zip(self.shown, keys, strict=True)}


def by_rival(verdicts: Sequence[Verdict], measure: str) -> dict[str, Verdict]:
    turned = [each.mirrored() for each in verdicts if each.rival == measure]
    return {each.rival: each for each in (*turned, *verdicts) if each.measure == measure}


class BySecondScore(Struct, frozen=True):
    ranking: list[Standing]
    verdicts: list[Verdict]


class Attempt(Struct, frozen=True):
    """Another version of a measure, as the latest study of it in the folder scored it."""

    version: int
    measure: str
    file: str
    title: str
    score: float
    gap: Verdict | None = None
    """This study's version against it, on the same records."""
    unlike: str = ""
    """Why there is no gap, as the end of a sentence."""


class History(Struct, frozen=True):
    """The versions of one measure on these records. They count from 1, in the order in which they were first tried."""

    version: int
    attempts: list[Attempt]
    """From the one that was tried longest ago to the last."""


class Final(Struct, frozen=True):
    """One measure's score on the sealed records."""

    low: float | None
    high: float | None
    """Its 95% interval, for the measure as it was fitted. A clustering has none."""
    open_score: float | None
    """That of the same version on the open records, if the folder has it."""


class Answer(Conclusion, frozen=True, kw_only=True):
    """On one dataset."""

    cell: str
    guess: float | None = None
    """What an answer that ignores the records would score."""
    guess_is_last_known: bool = False
    blind_guess: float | None = None
    """Where `guess` is the last known label's score: that of an answer that ignores the time too."""
    scored: int | None = None
    """The distinct records that were scored."""
    brier: BySecondScore | None = None
    """For classes, by the Brier score of the same votes. It has no part in the contenders or the advice."""
    thresholds: dict[str, Threshold] = {}
    """For matches."""
    suggestions: list[Suggestion] = []
    """For the user's measures on a table."""
    robustness: dict[str, Robustness] = {}
    """For the user's measures on images or series, and for the best rival."""
    history: dict[str, History] = {}
    """For each of the user's measures that the folder has other versions of."""
    final: dict[str, Final] = {}
    """In a final study, for every measure."""


class Overall(Conclusion, frozen=True, kw_only=True):
    """Across datasets."""

    means: dict[str, dict[str, float]]
    """By dataset, and then by measure."""
    alike: list[list[str]]
    """Each longest run of measures, by mean rank, in which no two measures can be told apart."""
    baseline: str = ""
    repeated: dict[str, str] = {}
    """Each dataset that has no vote, with the earlier one that holds the same records."""
    tests: int = 0
    """The comparisons that Holm's correction was over."""

    @property
    def datasets(self) -> list[str]:
        return [name for name in self.means if name not in self.repeated]


def subject_of(names: Sequence[str], own: Collection[str]) -> str:
    """The user's best measure as they gave it, or with none the best of all. The names are from best to worst."""
    return next((name for name in names if name in own and not name.endswith(TWIN)), names[0])


def concluded(found: C, own: Collection[str], beaten: Mapping[str, str] | None = None) -> C:
    """With its contenders and advice. A measure is no contender if it loses in a verdict, or is `beaten` otherwise."""
    names, losers = found.shown, {**(beaten or {}), **found.losers()}
    unbeaten = [name for name in names if name not in losers]
    contenders = unbeaten if unbeaten and not found.withheld else names  # They may beat each other in a circle.
    advised = len(names) > 1 and not found.standing(names[0]).guessing
    return structs.replace(
        found,
        own=[name for name in names if name in own],
        contenders=contenders,
        beaten_by={name: losers[name] for name in names if name not in contenders},
        use=contenders[0] if advised and len(contenders) == 1 else None,
        advice=_advice(found, contenders),
    )


def with_recipe(found: C, dataset: str, source: str | None = None) -> C:
    """`source` is the best measure's. If that is a search engine's run, it can do no new work."""
    if found.withheld or (source and Spec.of(source).origin == "run"):
        return found
    return structs.replace(found, recipe=found.line_for(dataset))


def with_thresholds(found: Answer, thresholds: dict[str, Threshold]) -> Answer:
    """A measure that falls short of the precision that was asked for is not advised, whatever its score."""
    found = structs.replace(found, thresholds=thresholds)
    if found.first in thresholds and (said := refusal(thresholds, found.first)):
        return structs.replace(found, use=None, advice=said, recipe="")
    return found


def _advice(found: Conclusion, contenders: list[str]) -> str:
    names, sure = found.shown, f"with {1 - ALPHA:.0%} confidence"
    if found.withheld:
        return f"There are no verdicts, and no measure is advised, since {found.withheld}."
    if len(names) == 1:
        return ""
    if found.standing(names[0]).guessing:
        in_time = isinstance(found, Answer) and found.guess_is_last_known
        ways = "both guessing and the last known label" if in_time else "guessing"
        return f"No measure is advised, since even the best score is not shown to beat {ways}."
    if len(contenders) == 1:
        return f"Use {contenders[0]}: it is the best of these, {sure}."
    if contenders == names:
        which = "either" if len(names) == 2 else f"any of the {len(names)}"
        return f"No one measure is advised: {which} could be the best."
    if len(contenders) <= MOST_NAMED:
        return f"Use {joined(contenders, 'or')}: one of them is the best, {sure}."
    return f"No one measure is advised: any of the {len(contenders)} marked * could be the best."
