"""Studies of answers, from the questions to the clean list."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rapidfuzz.distance import Levenshtein
from scipy.stats import binomtest
from sklearn.metrics import pair_confusion_matrix

import simlab
from simlab import InputError, run_study

FILE = "out/answers.csv"


def pairs_in(table, columns=("id", "match")):
    return set(map(frozenset, table[list(columns)].to_numpy()))


def asked(query):
    return pairs_in(pd.read_csv(FILE).query(query), ["left_id", "right_id"])


def test_one_command_goes_from_a_raw_list_to_a_clean_one(customers, cli, root):
    Path("knows.py").write_text(f"def same(a, b): return {customers.person}[a['id']] == {customers.person}[b['id']]")
    ran = cli("--dataset list.csv --ask 50 --audit 30 --oracle knows.py:same --apply")
    clean = pd.read_csv(next(Path("out").glob("applied_*.csv")))
    (_, false), (missed, right) = pair_confusion_matrix(clean["id"].map(customers.person), clean["entity"])
    assert (ran.status, 2 * right / (2 * right + false + missed) > 0.85) == (0, True)
    assert f"the answers confirm {len(asked('answer == 1'))}." in ran.out
    assert clean.groupby("entity")["keep"].sum().eq(1).all()
    assert ran.saved["command"] == f"python run.py --dataset list.csv --answers {FILE}"
    again = cli(ran.saved["command"].removeprefix("python run.py"), "--no-cache")
    assert (again.saved["answers"], len(pd.read_csv(FILE))) == (ran.saved["answers"], 80)


def test_an_audit_freezes_the_matcher_and_counts_only_its_own_answers(customers):
    taught = run_study("list.csv", ask=30, oracle=customers.same)
    before, fresh = taught.answers["LIST"], pairs_in(taught.best().link()) - asked("purpose == 'teach'")
    assert (before.thresholds["auto"].precision, before.use, bool(before.withheld)) == (None, None, True)

    results = run_study("list.csv", audit=1000, oracle=customers.same)
    found = results.answers["LIST"].thresholds["auto"]
    true = sum(len({customers.person[each] for each in pair}) == 1 for pair in fresh)
    interval = binomtest(true, len(fresh)).proportion_ci()
    assert 0 < true < len(fresh)
    assert (found.precision, found.precision_low, found.precision_high) == pytest.approx((true / len(fresh), *interval))
    assert (found.recall, results.answers["LIST"].ranking[0].mean) == (None, pytest.approx(found.precision))
    assert results.procedures["LIST"].measures["auto"].weights == taught.procedures["LIST"].measures["auto"].weights
    assert "Recall is not known" in results.summary()
    linked = pairs_in(results.best().link())
    assert (asked("answer == 1") <= linked, asked("answer == 0") & linked) == (True, set())
    assert pairs_in(taught.best().link()) - asked("purpose == 'teach'") == fresh


def test_teaching_answers_that_are_relabelled_as_an_audit_prove_nothing(customers):
    run_study("list.csv", ask=20, oracle=customers.same)
    pd.read_csv(FILE).assign(purpose=["teach"] * 5 + ["audit"] * 15).to_csv(FILE, index=False)
    results = run_study("list.csv", answers=FILE)
    assert results.answers["LIST"].thresholds["auto"].precision is None
    assert "The audit does not count" in " ".join(results.summary().split())


def test_the_verdict_between_two_measures_is_the_sign_test_on_their_disputed_pairs(customers):
    def endings(a, b):
        return Levenshtein.distance(a[-12:], b[-12:])

    taught = run_study("list.csv", measures=endings, ask=40, oracle=customers.same)
    ours, theirs = (pairs_in(taught.best(name).link()) for name in ("auto", "endings"))
    results = run_study("list.csv", measures=endings, audit=1000, oracle=customers.same)
    right = [(pair in ours) == (len({customers.person[it] for it in pair}) == 1) for pair in ours ^ theirs]
    answer, interval = results.answers["LIST"], binomtest(sum(right), len(right)).proportion_ci()
    gap = answer.against("auto")["endings"]
    assert (answer.use, gap.verdict, answer.scored) == ("auto", "better", len(right))
    assert (gap.low, gap.high) == pytest.approx([2 * each - 1 for each in interval])


def test_a_saved_matcher_obeys_the_answers_wherever_it_meets_their_records(customers):
    contrary = run_study("list.csv", ask=12, oracle=lambda a, b: not customers.same(a, b))
    saved, yeses, noes = contrary.save(), asked("answer == 1"), asked("answer == 0")
    run_study("list.csv", ask=3, oracle=customers.same)
    best = pickle.loads(pickle.dumps(simlab.load_results(saved).best()))
    longer = pd.concat([customers.table[::-1], pd.DataFrame([{"id": "c999", "name": "Zoe Ash"}])], ignore_index=True)
    for linked in best.link(), best.link(longer):
        assert (pairs_in(linked[linked["distance"] == 0]), noes & pairs_in(linked)) == (yeses, set())
    across = best.link(longer[::2], against=longer[1::2])
    split = {pair for pair in yeses if len(pair & set(longer["id"][::2])) == 1}
    assert pairs_in(across[across["distance"] == 0]) == split != set()


def test_an_answer_stays_with_its_own_record_among_namesakes(folder):
    table = pd.DataFrame(
        {"id": ["x1", "x2", "x3", "x4"], "name": ["John Smith", "John Smith", "Jack Smyth", "Ada Yew"]}
    )
    answers = [("x1", "x3", 1), ("x1", "x2", 0), ("x2", "x3", 0)]
    results = run_study(table, answers=answers, measures="indel")
    assert pairs_in(results.best().link(table[::-1].reset_index(drop=True))) == {frozenset(["x1", "x3"])}
    assert pairs_in(results.best().link(table[1:].reset_index(drop=True))) == set()


def test_two_yeses_for_one_record_prevail_over_one_to_one_with_a_caution(customers):
    results = run_study("list.csv", answers=[("c1", "c2", 1), ("c1", "c3", 1), ("c1", "c4", 0)], one_to_one=True)
    assert "1 record several matches" in results.answers["LIST"].cautions[0]
    assert {frozenset(["c1", "c2"]), frozenset(["c1", "c3"])} <= pairs_in(results.best().link())


def test_two_tables_with_their_own_ids_and_one_match_each(customers):
    table = customers.table.assign(person=customers.table["id"].map(customers.person))
    first, second = (table.groupby("person").nth(n).reset_index(drop=True) for n in (0, 1))
    first, second = first.drop(columns="id"), second.rename(columns={"id": "shop_id"})
    how = {"against": second, "drop": "person", "one_to_one": True, "oracle": lambda a, b: a["person"] == b["person"]}
    run_study(first, ask=15, **how)
    results = run_study(first, audit=10, **how)
    written, linked = pd.read_csv(FILE), results.best().link()
    assert list(written.columns[:3]) == ["left_row0", "right_shop_id", "answer"]
    assert (linked["id"].is_unique, linked["match"].is_unique) == (True, True)
    assert (first["person"][linked["id"]].to_numpy() == linked["match"].map(customers.person)).sum() > 0.8 * len(second)
    assert pairs_in(written.query("answer == 1"), written.columns[:2]) <= pairs_in(linked)


def test_numbers_are_matched_by_the_standard_measure_of_tables(folder, rng):
    points = np.tile(rng.normal(size=(30, 4)), (2, 1)) + rng.normal(0, 0.01, (60, 4))
    results = run_study(
        pd.DataFrame(points, columns=list("abcd")), ask=15, oracle=lambda a, b: (a["id"] - b["id"]) % 30 == 0
    )
    assert results.best().name == "gower"
    assert len(pairs_in(results.best().link()) ^ {frozenset([i, i + 30]) for i in range(30)}) <= 2


@pytest.fixture
def own_pairs(customers):
    """All the true pairs, and as many others."""
    table = customers.table.assign(person=customers.table["id"].map(customers.person))
    both = table.merge(table, how="cross").query("id_x < id_y")
    both = both.assign(answer=both["person_x"] == both["person_y"])[["id_x", "id_y", "answer"]]
    return both.groupby("answer").sample(both["answer"].sum(), random_state=0).reset_index(drop=True)


def test_pairs_of_the_users_own_give_verdicts_on_those_pairs_and_no_precision(customers, own_pairs):
    def lengths(a, b):
        return abs(len(a) - len(b))

    answer = run_study(customers.table, answers=own_pairs, measures=lengths).answers["DATA"]
    assert (answer.use, answer.guess, answer.thresholds["auto"].precision) == ("auto", pytest.approx(2 / 3), None)
    assert "hold only for pairs that are picked alike" in answer.cautions[0]
    assert (
        "every answer is yes" in run_study(customers.table, answers=own_pairs.query("answer")).answers["DATA"].withheld
    )


def test_a_column_that_gives_the_users_pairs_away_is_left_out(own_pairs, root):
    results = run_study(root / "examples/customers.csv", answers=own_pairs, measures="indel")
    assert results.procedures["CUSTOMERS"].columns.leaks == ["person"]


def test_contradictions_are_shown_with_their_rows(customers):
    Path("a.csv").write_text("left,right,answer\nc1,c2,yes\nc2,c3,yes\nc1,c3,no\n")
    cautions = run_study("list.csv", answers="a.csv", measures="indel").answers["LIST"].cautions
    assert "c1 is not c3 (row 4), c1 is c2 (row 2) and c2 is c3 (row 3)" in cautions[0]


def test_an_audit_needs_no_teaching_and_no_sure_answer_gives_no_result(customers, capsys):
    with pytest.raises(InputError, match="no yes or no"):
        run_study("list.csv", audit=2, oracle=lambda a, b: None)
    found = run_study("list.csv", audit=8, oracle=customers.same).answers["LIST"].thresholds["auto"].entity_audit
    assert (found.asked, found.unsure, "a first guess" in capsys.readouterr().out) == (10, 2, True)
