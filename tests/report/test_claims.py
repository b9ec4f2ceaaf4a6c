"""What the outputs must not claim."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlab
from simlab.experiment.results.conclusion import Overall, Standing
from simlab.report.paper import to_latex

KNN = {"transforms": "none", "algorithms": "knn", "repeats": 2}
TREES = "ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan", "yew"


def outputs(results):
    """The words of the terminal, the page and the paper."""
    page = re.sub(r"(?s)<(style|script).*?</\1>", "", results._analysis().page())
    return [" ".join(each.split()) for each in (results.summary(), page, to_latex(results))]


def doubted_studies(rng, folder):
    x = rng.normal(size=(60, 3))
    table, measures = pd.DataFrame(x, columns=list("abc")), {"measures": ["euclidean", "l0"], "jobs": 1}
    twice = pd.concat([table.assign(y=x.sum(axis=1) > 0)] * 2)
    yield lambda: simlab.run_study(twice, "y", sampling="first", **measures)
    rows = np.array([rng.choice(60, 2, replace=False) for _ in range(200)])
    rated = pd.DataFrame({"one": rows[:, 0], "other": rows[:, 1], "rating": cdist(x, x)[*rows.T] + rng.random(200)})
    yield lambda: simlab.run_study(table, ratings=rated, measures=["euclidean", "chebyshev"])
    (folder / "suite").mkdir()
    for i in range(7):
        x = rng.normal(size=(120, 3))
        (pd.DataFrame(x, columns=list("abc")).assign(y=x.sum(axis=1) > 0) if i else twice).to_csv(
            f"suite/t{i}.csv", index=False
        )
    yield lambda: simlab.run_study("suite", sampling="first", **measures)


@pytest.mark.parametrize("number", range(3), ids=["copies", "reversed ratings", "one dataset of seven"])
def test_doubt_withholds_the_verdicts_and_the_advice_in_every_output(rng, folder, number):
    results = simlab.load_results(list(doubted_studies(rng, folder))[number]().save("out"))
    answer = results.overall or next(iter(results.answers.values()))
    assert (bool(answer.withheld), answer.verdicts, answer.use, answer.recipe) == (True, [], None, "")
    assert not [each for each in results.comparisons + results.challenges if each.cell.startswith(("DATA", "T0"))]
    for said in outputs(results):
        assert "no verdicts" in said
        assert results.overall or not re.search(
            r"Use euclidean|(better|worse) (in|than) (acc|Spear|l0|cheb|eucl)|in bold", said
        )
    assert ("*" in results.summary(), "-{}-" in to_latex(results).partition("Results")[2]) == (False, False)


@pytest.mark.parametrize("k", [1, 5])
def test_the_brier_score_has_one_sentence_and_no_say_in_the_verdict(rng, k):
    labels, seen = np.arange(400) % 2, np.arange(400) < 200
    steady = 10 * (labels ^ (np.arange(400) % 100 < (14 if k == 1 else 20))) + rng.random(400)
    sure = np.where(seen, 10 * labels + rng.random(400), 5)
    matrices = {name: abs(x[:, None] - x) for name, x in {"steady": steady, "sure": sure}.items()}
    results = simlab.run_study(None, labels, measures=matrices, k=k, group="none", time="none", **KNN)
    answer, (terminal, page, paper) = results.answers["DATA"], outputs(results)
    assert (answer.verdicts[0].verdict, answer.brier.verdicts[0].loser) == ("inconclusive", "steady")
    assert (sorted(answer.contenders), answer.use) == (["steady", "sure"], None)
    assert (terminal.count("Brier"), "--score brier" in terminal, "--score brier" in page) == (1, True, True)
    assert "In a separate test of the Brier score" in paper


def test_each_verdict_is_that_of_the_interval_beside_it(root):
    measure = f"{root}/examples/patients.py:distance"
    said = simlab.run_study(root / "examples/patients.csv", "outcome", measures=measure, repeats=3).summary()
    rows = re.findall(r"\((\S+) to (\S+)\) +(\w+)", said.replace("−", "-"))
    assert {verdict for _, _, verdict in rows} == {"worse", "inconclusive"}
    for low, high, verdict in rows:
        assert verdict == ("worse" if high.startswith("-") else "better" if float(low) > 0 else "inconclusive")


def test_an_answer_across_datasets_covers_only_the_measures_that_ran_on_all(cli):
    flags = "--dataset mnist adult --n-train 60 --n-test 30 --repeats 2 --transform none --algorithm knn --measure"
    apart = simlab.load_results(cli(flags, "gradients", "gower", "log-odds").files[-1])
    assert (apart.overall, "over the 2 datasets" in to_latex(apart)) == (None, False)
    shared = simlab.load_results(cli(flags, "gradients", "euclidean", "manhattan").files[-1])
    assert sorted(shared.overall.measures) == ["euclidean", "manhattan"]


def test_a_matrix_has_no_computing_time(rng):
    x = rng.normal(size=(40, 2))
    results = simlab.run_study(None, x[:, 0] > 0, measures={"given": cdist(x, x)}, **KNN)
    paper = to_latex(results)
    assert "Time" not in paper
    assert "We evaluated 1 distance measure" in paper
    assert "has 40 records in 2 classes" in paper


def test_equal_mean_ranks_share_a_place():
    ranking = [
        Standing(name, mean, rank=rank, datasets=8)
        for name, mean, rank in [("a", 0.9, 1), ("b", 0.8, 2.5), ("c", 0.7, 2.5)]
    ]
    overall = Overall(score="accuracy", ranking=ranking, verdicts=[], cautions=[], means={}, alike=[])
    assert overall.places() == {"a": 1, "b": 2, "c": 2}


def test_the_paper_gives_the_parameters_that_a_definition_names():
    table = pd.DataFrame({"name": [f"{it} tree" for it in TREES] * 2, "person": [*range(9)] * 2})
    paper = to_latex(simlab.run_study(table, matches="person", measures=["tfidf-chars:n=3", "bm25"], rivals="none"))
    assert "to $n$ characters.\nWe set \\emph{n}~=~3." in paper
    assert r"We set \emph{k1}~=~1.5, \emph{b}~=~0.75 and \emph{language}~=~english." in paper


def test_a_column_named_like_an_id_can_be_kept_for_matching():
    table = pd.DataFrame({"id": range(18), "name": "Lee", "tax_id": TREES * 2, "person": [*range(9)] * 2})
    settings = {"matches": "person", "measures": "levenshtein", "rivals": "none"}
    assert "we left out the column “tax\\_id”" in to_latex(simlab.run_study(table, **settings))
    results = simlab.run_study(table, categorical="tax_id", **settings)
    (answer,) = results.answers.values()
    assert answer.ranking[0].mean == 1
    assert results.best().link(table)[["id", "match"]].to_numpy().tolist() == [[i, i + 9] for i in range(9)]


def test_a_plot_never_explains_more_than_all(rng):
    x = rng.normal(size=(60, 2))
    matrices = {"cubed": cdist(x, x) ** 3, "plain": cdist(x, x)}
    results = simlab.run_study(None, x[:, 0] > 0, measures=matrices, **KNN | {"transforms": "pcoa"})
    figure = next(it.figure for name, it in results.figures("embeddings").items() if "pcoa" in name)
    labels = {axes.get_title().split()[0]: axes.get_xlabel() for axes in figure.axes}
    assert "explained" in labels["plain"]
    assert "explained" not in labels["cubed"]


def test_the_paper_names_both_guesses_in_time_and_a_dataset_that_did_not_run(rng):
    tables = {"bad": pd.DataFrame({"x": [1, 2]})}
    for name in "uv":
        state = np.arange(1, 241) // 30 % 2
        tables[name] = pd.DataFrame({"x": rng.normal(size=240) + 2 * state, "y": np.array(["p", "q"])[state]})
    paper = simlab.run_study(tables, "y", measures=["euclidean", "cosine"], time="row").to_latex()
    assert "both always predicting the commonest class and the last known label" in paper
    assert "could not be run, and was left out" in paper
