"""What the outputs must not claim."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import simlab
from simlab.experiment.results.conclusion import Overall, Standing
from simlab.report.paper import to_latex

KNN = {"transforms": "none", "algorithms": "knn", "repeats": 2}
TREES = "ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan", "yew"


def test_no_measure_is_marked_as_the_best_where_the_scores_may_mislead(rng):
    walk = rng.normal(size=(300, 3)).cumsum(axis=0)
    table = pd.DataFrame(walk, columns=list("abc")).assign(date=pd.date_range("2020", periods=300).astype(str))
    results = simlab.run_study(table, np.arange(300) // 25 % 2, measures=["euclidean", "chebyshev"], **KNN)
    (answer,) = results.answers.values()
    assert answer.withheld
    assert "*" not in results.summary()
    assert "in bold" not in to_latex(results)


def test_a_matrix_has_no_computing_time(rng):
    x = rng.normal(size=(40, 2))
    results = simlab.run_study(None, x[:, 0] > 0, measures={"given": cdist(x, x)}, **KNN)
    paper = to_latex(results)
    assert "time a pair" not in paper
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
    assert "n characters. Here n = 3." in paper
    assert "Here k1 = 1.5 and b = 0.75." in paper


def test_a_column_named_like_an_id_can_be_kept_for_matching():
    table = pd.DataFrame({"id": range(18), "name": "Lee", "tax_id": TREES * 2, "person": [*range(9)] * 2})
    settings = {"matches": "person", "measures": "levenshtein", "rivals": "none"}
    assert "we left out the column “tax\\_id”" in to_latex(simlab.run_study(table, **settings))
    results = simlab.run_study(table, categorical="tax_id", **settings)
    (answer,) = results.answers.values()
    assert answer.ranking[0].mean == 1
    exec(answer.recipe, found := {"records": table})
    assert found["pairs"][["id", "match"]].to_numpy().tolist() == [[i, i + 9] for i in range(9)]


def test_a_plot_never_explains_more_than_all(rng):
    x = rng.normal(size=(60, 2))
    matrices = {"cubed": cdist(x, x) ** 3, "plain": cdist(x, x)}
    results = simlab.run_study(None, x[:, 0] > 0, measures=matrices, **KNN | {"transforms": "pcoa"})
    figure = next(it.figure for name, it in results.figures("embeddings").items() if "pcoa" in name)
    labels = {axes.get_title().split()[0]: axes.get_xlabel() for axes in figure.axes}
    assert "explained" in labels["plain"]
    assert "explained" not in labels["cubed"]
