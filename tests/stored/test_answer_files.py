"""Files of answers that simlab wrote give the same study, and take more answers."""

import pickle
import shutil
from pathlib import Path

import pandas as pd
import pytest

from simlab import load_results, run_study

HOW = {"drop": "thing", "measures": "indel", "answers": "answers.csv"}


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*/answers.csv")), ids=lambda file: file.parent.name)
def stored(request, folder):
    shutil.copytree(request.param.parent, folder, dirs_exist_ok=True)
    return load_results("answers.json")


def test_its_audit_still_counts_and_gives_the_same_precision(stored):
    now, then = (each.answers["THINGS"].thresholds["indel"] for each in (run_study("things.csv", **HOW), stored))
    assert (now.precision, now.audit.asked, now.audit.pairs) == (then.precision, then.audit.asked, then.audit.pairs)
    assert then.audit.asked > 4


def test_it_takes_more_answers_and_keeps_its_rows(stored):
    before = Path("answers.csv").read_bytes()
    run_study("things.csv", ask=3, oracle=lambda a, b: False, **HOW)
    assert Path("answers.csv").read_bytes().startswith(before)
    assert len(pd.read_csv("answers.csv").drop_duplicates(["left_id", "right_id"])) == 23


def test_the_results_and_the_pickle_obey_it(stored):
    rows = pd.read_csv("answers.csv").query("answer == '1'")
    for best in stored.best(), pickle.loads(Path("matcher.pickle").read_bytes()):
        linked = best.link().query("distance == 0")
        assert set(rows["left_id"] + rows["right_id"]) == set("'" + linked["id"] + "'" + linked["match"])
