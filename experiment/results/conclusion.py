"""What follows from the scores, on one dataset or across many. Outputs lay this out, and decide nothing."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import TypeVar

from msgspec import Struct, structs

from simlab.evaluation.verdict import Pair, Verdict
from simlab.experiment.planning.measures import TWIN
from simlab.lib import count, joined

C = TypeVar("C", bound="Conclusion")


class Standing(Struct, frozen=True, omit_defaults=True):
    measure: str
    mean: float
    guessing: bool = False
    """Whether it is not shown to do better than guessing."""
    rank: float | None = None
    datasets: int | None = None
    """Across datasets: its mean rank, and how many it ran on."""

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
    use: str | None = None
    """The one that is advised, if only one is."""
    advice: str = ""

    @property
    def measures(self) -> list[str]:
        return [each.measure for each in self.ranking]

    def standing(self, measure: str) -> Standing:
        return self.ranking[self.measures.index(measure)]

    def against(self, measure: str) -> dict[str, Verdict]:
        """A measure's verdicts from its own side, by rival, from the strongest rival to the weakest."""
        turned = [each.mirrored() for each in self.verdicts if each.rival == measure]
        found = {each.rival: each for each in (*turned, *self.verdicts) if each.measure == measure}
        return {rival: found[rival] for rival in self.measures if rival in found}

    def places(self) -> dict[str, int]:
        """From 1. Measures that tie share a place."""
        keys = [(each.rank, f"{each.mean:.12g}") for each in self.ranking]
        return {name: keys.index(key) + 1 for name, key in zip(self.measures, keys, strict=True)}


class Answer(Conclusion, frozen=True, kw_only=True):
    """On one dataset."""

    cell: str
    guess: float | None = None
    """What an answer that ignores the records would score."""
    scored: int | None = None
    """The distinct records that were scored."""
    recipe: str = ""
    """Python that rebuilds the first measure of the ranking."""


class Overall(Conclusion, frozen=True, kw_only=True):
    """Across datasets."""

    means: dict[str, dict[str, float]]
    """By dataset, and then by measure."""
    alike: list[list[str]]
    """Each longest run of measures, by mean rank, in which no two measures can be told apart."""
    baseline: str = ""


def pairs_to_judge(names: Sequence[str], own: Collection[str], baseline: str) -> list[Pair]:
    """The user's measures against each built-in one and the baseline. With none, all against the baseline."""
    users, builtin = [name for name in names if name in own], [name for name in names if name not in own]
    if not builtin:
        return [(b, a) if a == baseline else (a, b) for a, b in combinations(users, 2)]
    rivals = dict.fromkeys([*builtin, baseline]) if users else [baseline]
    return [(name, rival) for name in users or builtin for rival in rivals if rival != name and rival in names]


def concluded(found: C, own: Collection[str], baseline: str) -> C:
    """With its subject, contenders and advice, which follow from its ranking and its verdicts."""
    names, users = found.measures, [name for name in found.measures if name in own]
    given = [name for name in users if not name.endswith(TWIN)] or users
    beaten = {
        it.rival if it.verdict == "better" else it.measure for it in found.verdicts if it.verdict != "inconclusive"
    }
    contenders = [name for name in names if name not in beaten]
    advised = len(names) > 1 and not found.ranking[0].guessing
    return structs.replace(
        found,
        own=users,
        subject=given[0] if given else baseline if baseline in names else names[0],
        contenders=contenders,
        use=contenders[0] if advised and len(contenders) == 1 else None,
        advice=_advice(found, contenders),
    )


def _advice(found: Conclusion, contenders: list[str]) -> str:
    others = len(found.ranking) - len(contenders)
    if len(found.ranking) == 1:
        return ""
    if found.ranking[0].guessing:
        return "No measure is advised, since the first is not shown to beat guessing."
    if not (others and contenders):
        return f"No measure is advised over the others: any of the {len(found.ranking)} could be the best."
    if len(contenders) == 1:
        return f"Use {contenders[0]}: every other measure is shown to be worse."
    rest = "the other is" if others == 1 else f"the other {count(others, 'measure')} are"
    return f"Use {joined(contenders, 'or')}: one of these is the best, and {rest} worse."
