"""What a reader is told says no more, and no less, than was found."""

import numpy as np
import pandas as pd
import pytest

from simlab import run_study
from simlab.evaluation.verdict import Verdict
from simlab.lib import joined, listing
from simlab.report.numbers import Numbers

SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 1}


@pytest.mark.parametrize(
    ("low", "shown"), [(0.00023, "0.0002"), (-0.00004, "−0.00004"), (0.0, "0.000"), (-0.0123, "−0.012")]
)
def test_an_intervals_end_keeps_its_side_of_zero(low, shown):
    assert Numbers().gap(Verdict("a", "b", 0.09, "better", low, 0.18)) == f"+0.090 ({shown} to 0.180)"


def test_names_with_commas_stay_apart_and_a_lone_last_one_is_named():
    assert joined(["Art, Design", "Law", "Music"]) == "Art, Design; Law and Music"
    assert (listing("abcd", 3), listing("abcde", 3)) == ("a, b, c, d", "a, b, c and 2 more")


def test_a_score_above_guessing_is_only_said_to_be_unproven():
    # Each class's own neighbours are nearest, but eight records cannot show that this is more than luck.
    table = pd.DataFrame({"x": [0, 1, 2, 11.5, 10, 11, 12, 13], "y": list("aaaabbbb")})
    [answer] = run_study(table, "y", measures="gower", k=1, **SMALL).answers.values()
    assert answer.ranking[0].mean > 0.5
    assert answer.cautions == ["gower is not shown to do better than guessing (0.500)."]


def test_a_lone_measure_is_set_against_guessing():
    assert "Guessing scores 0.333" in run_study("uci:iris", measures="gower", **SMALL).summary()


def test_the_method_says_what_each_measure_was_given(patients):
    def l1(a, b):
        return np.abs(a - b).sum()

    method = run_study(patients, "outcome", measures=[l1, "euclidean", "canberra"], **SMALL).to_latex()
    assert "Euclidean distance used standardised numbers" in method
    assert r"\emph{l1} and Canberra distance used numbers that were not rescaled" in method
    assert "(one-hot encoding), and a missing number was replaced by its column's mean" in method
    assert "No measure's parameters were tuned" in method


def test_too_few_subjects_to_group_by_get_a_caution(patients):
    table = patients.assign(subject=np.where(patients.index < 80, "A", "B"), site_id=patients.index % 2)
    [answer] = run_study(table, "outcome", measures="gower", **SMALL).answers.values()
    assert [each[:46] for each in answer.cautions] == ["Column 'subject' seems to name only 2 subjects"]
