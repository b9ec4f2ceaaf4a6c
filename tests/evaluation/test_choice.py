import numpy as np

from simlab.evaluation.choice import Merit, choose


def test_the_best_wins_then_the_tie_break_and_then_the_earliest():
    merits = {"low": Merit(1, 9), "first": Merit(2, 1), "second": Merit(2, 1), "tied": Merit(2, 0)}
    assert choose(iter(merits), merits.get) == "first"
    assert choose(["a", "b"], {"a": Merit.of(np.array([0.3, 0])), "b": Merit.of(np.array([0.1, 0.2]))}.get) == "a"


def test_a_default_stays_unless_another_leads_by_two_standard_errors():
    """A lead of 1 on n units is √n standard errors."""
    merits = {n: Merit.of(1.0 * (np.arange(20) < n)) for n in (0, 4, 5, 9)}
    assert choose([0, 4], merits.get) == 4
    assert choose([0, 4], merits.get, first_is_default=True) == 0
    assert choose([0, 5, 9, 4], merits.get, first_is_default=True) == 9
