"""Which measures are tested against which."""

from collections.abc import Collection, Sequence
from itertools import combinations

from simlab.evaluation.verdict import Pair


def pairs_to_judge(names: Sequence[str], own: Collection[str], baseline: str) -> list[Pair]:
    """Each of the user's measures against every other. With none, the answer is about the best, so every pair."""
    ordered = sorted(names, key=lambda name: (name not in own, name == baseline))
    users = [name for name in names if name in own]
    return [(a, b) for a, b in combinations(ordered, 2) if a in users or not users]


def tabled_pairs(names: Sequence[str], own: Collection[str], baseline: str) -> list[Pair]:
    """Those that the grid's tables and comparisons have: all against the baseline, and the user's against the rest."""
    pairs = [(name, baseline) for name in names if name != baseline and baseline in names]
    return list(dict.fromkeys([*pairs, *((a, b) for a in names if a in own for b in names if b not in own)]))


def pairs_to_keep(names: Sequence[str], own: Collection[str], baseline: str, subject: str) -> list[Pair]:
    """Those whose verdicts an answer holds. Of every pair of many measures, it needs only some."""
    pairs = pairs_to_judge(names, own, baseline)
    with_baseline = [pair for pair in pairs if pair[1] == baseline]
    with_subject = [(subject, name) for name in names if name not in (subject, baseline) and subject != baseline]
    return pairs if subject in own else [*with_baseline, *with_subject]
