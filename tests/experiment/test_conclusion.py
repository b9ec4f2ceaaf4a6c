"""Whom the answer is about, which measures could be the best, and what is said of the rivals."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss
from sklearn.neighbors import KNeighborsClassifier

import simlab
from simlab import InputError, Norm, compare, load_results, run_study
from simlab.evaluation.verdict import Verdict
from simlab.experiment.results.conclusion import Answer, BySecondScore, Standing, concluded

QUICK = {"transforms": "none", "algorithms": "knn", "repeats": 2, "jobs": 1}


class Column(Norm):
    def __init__(self, name="a"):
        self.name = name

    def encode(self, records):
        return records[[self.name]].to_numpy(float)


def l1(a, b, power=1):
    return (np.abs(a - b) ** power).sum()


@pytest.fixture
def table(rng):
    """Columns a and b tell the class equally well, and c not at all."""
    y = np.arange(200) % 2
    return pd.DataFrame({"a": rng.normal(3 * y), "b": rng.normal(3 * y), "c": rng.normal(size=200), "y": y})


def study(*data, **settings):
    results = run_study(*data, **QUICK | settings)
    return " ".join(results.summary().split()), *results.answers.values()


def test_the_brier_score_is_scikit_learns(rng):
    X, y = rng.normal(size=(150, 3)), rng.integers(3, size=150)
    expected = brier_score_loss(y[75:], KNeighborsClassifier(5).fit(X[:75], y[:75]).predict_proba(X[75:]))
    settings = {"test": (X[75:], y[75:]), "n_test": "all", "measures": "euclidean:scale=none"}
    beside, chosen = (study(X[:75], y[:75], score=score, **settings)[1] for score in (None, "brier"))
    assert [beside.brier.ranking[0].mean, chosen.ranking[0].mean] == pytest.approx([expected] * 2)
    assert (beside.score, chosen.score) == ("accuracy", "brier")


def test_equals_are_both_contenders_and_neither_is_the_one_advised(table):
    text, answer = study(table, "y", measures={name: Column(name) for name in "abc"}, rivals="none")
    assert (sorted(answer.contenders), answer.use, len(answer.verdicts)) == (["a", "b"], None, 3)
    assert {each.score for each in answer.verdicts} == {"accuracy"}
    assert {each.score for each in answer.brier.verdicts} == {"brier"}
    assert "Use {} or {}: one of them is the best".format(*answer.contenders) in text


def test_a_rival_that_beats_yours_is_advised_and_the_answer_is_still_about_yours(table):
    text, answer = study(table, "y", measures={"mine": Column("c")}, rivals={"theirs": Column("a")})
    assert (answer.subject, answer.own, answer.use, answer.contenders) == ("mine", ["mine"], "theirs", ["theirs"])
    assert "mine ranks second of 2 on DATA, and is worse than theirs in accuracy. Use theirs" in text


@pytest.mark.parametrize("brier", ["better", "worse"])
def test_the_brier_score_rules_no_measure_out(brier):
    ranking, second = [Standing("a", 0.9), Standing("b", 0.89)], [Verdict("a", "b", 0.1, brier, score="brier")]
    fields = {"score": "accuracy", "cautions": [], "cell": "", "brier": BySecondScore(ranking, second)}
    answer = concluded(Answer(ranking=ranking, verdicts=[Verdict("a", "b", 0.01)], **fields), [])
    assert (answer.contenders, answer.use) == (["a", "b"], None)


def test_with_none_of_yours_the_best_is_tested_against_every_other(table):
    answer = study(table, "y", measures=["gower", "euclidean", "chebyshev", "l0"], baseline="l0")[1]
    assert answer.subject == answer.ranking[0].measure
    assert len(answer.against(answer.subject)) == len(answer.against("l0")) == 3


@pytest.mark.parametrize(("margin", "equivalent"), [(0.2, True), (0.01, False)])
def test_a_gap_whose_interval_is_within_the_margin_is_equivalent(table, margin, equivalent):
    text, answer = study(table, "y", measures={"a": Column("a")}, rivals={"b": Column("b")}, margin=margin)
    assert [(each.verdict, each.equivalent) for each in answer.verdicts] == [("inconclusive", equivalent)]
    assert ("a is as good as b, to within" in text) == equivalent


def test_the_answer_is_about_a_function_as_it_was_given_and_not_its_twin(table):
    text, answer = study(table.assign(c=1000 * table["c"]), "y", measures=[l1, "manhattan"])
    assert (answer.subject, answer.shown[-1], len(answer.shown)) == ("l1", "l1", 3)
    assert "l1 ranks third of 3" in text


def test_a_twin_is_kept_but_not_shown_where_no_rival_standardises(rng):
    counts = pd.DataFrame(rng.poisson([2, 20, 200], (60, 3))).add_prefix("x").assign(y=[0, 1] * 30)
    text, answer = study(counts, "y", measures=[l1, "bray-curtis", "hellinger", "jaccard"])
    assert ("l1 (standardised)" in answer.measures, "standardis" in text) == (True, False)
    assert "Left out: jaccard." in text
    assert "use jaccard:presence=true" in text
    present = simlab.distances(counts[["x0"]].assign(x1=[0, 7] * 30), measure="jaccard:presence=true")
    assert set(present.ravel()) == {0, 0.5, 1}


def test_unequal_tuning_gets_a_caution_either_way(table):
    def tunable(a, b, power=1):
        return l1(a, b, power)

    tunable.param_grid = {"power": [0.5, 1, 2]}
    settings = {"scale": "standard", "tune": True, "repeats": 1}
    assert "among 3 settings, and no rival was tuned" in study(table, "y", measures=[tunable, "gower"], **settings)[0]
    assert "up to 4 settings, and l1 had only one" in study(table, "y", measures=[l1, "minkowski"], **settings)[0]
    assert "unequal" not in study(table, "y", measures=[tunable, "minkowski"], **settings)[0]


def test_a_studys_scale_reaches_canberra_unless_it_names_its_own(table):
    measures = ["canberra", "canberra:scale=standard", "canberra:scale=none"]
    means = {it.measure: it.mean for it in study(table, "y", measures=measures, scale="standard")[1].ranking}
    assert means["canberra"] == means["canberra:scale=standard"] != means["canberra:scale=none"]


def test_tables_have_hvdm_among_their_rivals_and_minkowski_when_tuned(table):
    plain, tuned = (set(study(table, "y", measures=Column, tune=it, repeats=1)[1].measures) for it in (False, True))
    assert ("hvdm" in plain, len(plain), tuned - plain) == (True, 9, {"minkowski"})


@pytest.mark.parametrize(("length", "reason"), [(2500, "2,000 characters at most"), (1500, "slow on so much text")])
def test_a_standard_rival_that_is_left_out_is_named_with_the_reason(length, reason):
    texts = [f"{i} " + "ab"[i % 2] * length for i in range(40)]
    text, answer = study(texts, np.arange(40) % 2, measures=lambda a, b: float(a != b), repeats=1)
    assert ("damerau" in answer.measures, "Left out: damerau" in text, reason in text) == (False, True, True)


def test_small_scores_keep_their_digits(table):
    text, answer = study(table.assign(y=table["a"] / 1e5), "y", measures=["gower", "l0"], score="mae", numeric="a")
    assert f"{answer.ranking[0].mean:.2e}".replace("-", "−") in text


def test_measures_that_learn_nothing_get_more_passes_with_the_same_first_five(table):
    def values(**settings):
        results = run_study(table, "y", transforms="none", algorithms="knn", rivals="none", **settings)
        return results.results["DATA_KNN_None"]["Column"].metrics["accuracy"].values

    free = values(measures=Column)
    assert (len(free), free[:5], free[:1]) == (
        20,
        values(measures=Column, repeats=5),
        values(measures=Column, repeats=1),
    )
    assert len(values(measures=[Column, "gower"])) == 5


def test_names_and_rivals_on_the_command_line(cli):
    Path("mine.py").write_text('def d(a, b, unit=1): return abs(a["age"] - b["age"]) / unit')
    flags = "--dataset patients.csv --label outcome --transform none --algorithm knn --repeats 1"
    ran = cli(flags, "--measure", "Ages=mine.py:d:unit=2", "--rivals", "L3=minkowski:p=3", "gower")
    answer = ran.saved["answers"]["PATIENTS"]
    assert ({it["measure"] for it in answer["ranking"]}, answer["subject"]) == ({"Ages", "L3", "gower"}, "Ages")
    assert cli(ran.saved["command"].removeprefix("python run.py")).saved["answers"] == ran.saved["answers"]
    assert "Warning" not in cli("--figure nearest", analysis=True).out
    assert len(cli(flags, "--measure", "mine.py:d", "--rivals", "none").saved["results"]["PATIENTS_KNN_None"]) == 1
    assert "called 'gower'" in cli(flags, "--measure", "gower=mine.py:d").err
    np.savetxt("k=5.csv", simlab.distances(np.arange(160.0)[:, None]), delimiter=",")
    assert list(cli(flags, "--measure", "k=5.csv").saved["results"]["PATIENTS_KNN_None"]) == ["k=5"]


def test_constants_may_name_measures_in_a_dict(cli, root, monkeypatch):
    constants = "MARGIN = 0.5\nMEASURES = {'mine': lambda a, b: abs(a[1] - b[1]), 'G': 'gower'}\n"
    Path("copy.py").write_text((root / "run.py").read_text().replace("\ndef main", f"{constants}\ndef main"))
    monkeypatch.setattr("sys.argv", ["copy.py", "--dataset", "penguins", "--transform", "none", "--repeats", "1"])
    runpy.run_path("copy.py")["main"]()
    results = load_results(next(Path("out").glob("eval_*")))
    assert (results.study.margin, set(results.answers["PENGUINS"].measures) >= {"mine", "G"}) == (0.5, True)


@pytest.mark.parametrize("settings", [{}, {"score": "ari", "algorithms": "kmedoids", "repeats": 4}, {"score": "map"}])
def test_comparing_two_studies_gives_the_answer_of_one_with_all_their_measures(table, tmp_path, settings):
    def run(*names):
        return run_study(table, "y", measures={it: Column(it) for it in names}, rivals="gower", **QUICK | settings)

    found, expected = compare(load_results(run("a").save(tmp_path)), run("c")), run("a", "c")
    for ours, theirs in zip(*(sorted(it.answers["DATA"].verdicts, key=str) for it in (found, expected)), strict=True):
        assert (ours.pair, ours.verdict) == (theirs.pair, theirs.verdict)
        assert (ours.low, ours.high) == pytest.approx((theirs.low, theirs.high), abs=0.005)
    assert found.answers["DATA"].contenders == expected.answers["DATA"].contenders
    assert load_results(found.save(tmp_path)) == found


def test_comparing_keeps_an_edited_namesake_and_refuses_other_samples(table, root):
    first, edited = (run_study(table, "y", measures={"mine": Column(it)}, rivals="none", **QUICK) for it in "ca")
    assert compare(first, edited).answers["DATA"].use == "mine#2"
    assert "<html" in compare(first, edited)._analysis().page()
    for settings, what in [({"seed": 1}, "samples"), ({"k": 3}, "k"), ({"score": "auc"}, "score")]:
        with pytest.raises(InputError, match=f"differ in their {what}"):
            compare(first, run_study(table, "y", measures="gower", **QUICK | settings))
    with pytest.raises(InputError, match="earlier release"):
        compare(*[load_results(root / "tests/stored/0af9fcd/table.json")] * 2)


def test_the_readmes_first_answer_fits_a_small_terminal(cli, root):
    data, measure = root / "examples/patients.csv", f"{root}/examples/patients.py:distance"
    lines = cli("--label outcome --dataset", data, "--measure", measure).out.splitlines()
    answer = lines[next(i for i, line in enumerate(lines) if line.startswith("PATIENTS: k-NN accuracy")) :]
    assert (answer[-3].startswith("Wrote"), answer[-1].startswith("To put distance to work")) == (True, True)
    assert (len(answer) <= 24, max(map(len, answer[:-1])) <= 80) == (True, True)
    assert not any("ARI" in line for line in lines)
