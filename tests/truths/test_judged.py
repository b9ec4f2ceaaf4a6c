"""Truths that are not labels."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import f_oneway, spearmanr
from sklearn.metrics import average_precision_score

import simlab
from simlab import InputError, run_study
from simlab.evaluation.ecology import permanova
from simlab.evaluation.pair_scores import precision_slopes, spearman_parts


def mean(results, name):
    return next(iter(results.answers.values())).standing(name).mean


@given(st.integers(0, 999))
def test_contributions_have_the_score_as_their_mean_and_follow_the_jackknife(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=120).round(1)
    y = (x + rng.normal(size=120)).round()
    parts = spearman_parts(x, y)
    assert parts.mean() == pytest.approx(spearmanr(x, y)[0])
    assert np.corrcoef(parts[:30], [-spearmanr(np.delete(x, i), np.delete(y, i))[0] for i in range(30)])[0, 1] > 0.99
    score, slopes = precision_slopes(x, y < 0)
    nudged = average_precision_score(y < 0, -x, sample_weight=np.r_[1 + 1e-6, np.ones(119)])
    assert score == pytest.approx(average_precision_score(y < 0, -x))
    assert slopes[0] == pytest.approx((nudged - score) / 1e-6, abs=1e-6)


def test_ratings_triplets_a_reference_and_embeddings_agree_with_scipy(folder, rng):
    X = rng.normal(size=(30, 4))
    d, true, (i, j) = squareform(pdist(X, "cosine")), squareform(pdist(X[:, :2])), np.triu_indices(30, 1)
    np.save("e.npy", X)
    how = {"measures": ["cosine", "e.npy"], "scale": "none"}
    for truth in {"ratings": pd.DataFrame({"a": i, "b": j, "r": -true[i, j]})}, {"reference": true}:
        results = run_study(X, **truth, **how)
        assert [mean(results, "cosine"), mean(results, "e")] == pytest.approx([spearmanr(d[i, j], true[i, j])[0]] * 2)
    a, b, c = np.array([rng.permutation(30)[:3] for _ in range(200)]).T
    assert mean(run_study(X, triplets=np.c_[a, b, c], **how), "e") == pytest.approx(np.mean(d[a, b] < d[a, c]))


def test_a_reference_of_variables_is_standardised_and_joined_by_id(folder, rng):
    X, ids = rng.normal(size=(30, 4)), [f"s{i}" for i in range(30)]
    variables = X[:, :2] * [1, 1000]
    pd.DataFrame(X, ids, list("abcd")).to_csv("x.csv", index_label="id")
    pd.DataFrame(variables, ids, ["ph", "depth"])[::-1].to_csv("soil.csv", index_label="id")
    results = run_study("x.csv", reference="soil.csv", measures="cosine", scale="none")
    assert mean(results, "cosine") == pytest.approx(spearmanr(pdist(X, "cosine"), pdist(variables, "seuclidean"))[0])


def test_each_file_of_ratings_is_a_dataset(folder, rng):
    X, (i, j) = rng.normal(size=(12, 3)), np.triu_indices(12, 1)
    ratings = {"near": -pdist(X), "noise": rng.random(len(i))}
    for name, values in ratings.items():
        pd.DataFrame({"a": i, "b": j, "rating": values}).to_csv(f"{name}.csv", index=False)
    answers = run_study(X, ratings=["near.csv", "noise.csv"], measures="euclidean", scale="none").answers
    for name, values in ratings.items():
        assert answers[name.upper()].standing("euclidean").mean == pytest.approx(spearmanr(pdist(X), -values)[0])


@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_faulty_rows_are_counted(folder, rng, separator):
    pd.DataFrame(rng.normal(size=(12, 2)), [f"s{i}" for i in range(12)], ["u", "v"]).to_csv("x.csv", index_label="id")
    rows = [(f"s{i}", f"s{i + 1}", i % 4) for i in range(11)] + [("s1", "s0", 3), ("s2", "zz", 1), ("s3", "s7", "")]
    pd.DataFrame(rows).to_csv("r.txt", sep=separator, header=False, index=False)
    notes = " ".join(run_study("x.csv", ratings="r.txt", measures="euclidean").datasets["X"].notes)
    for said in (
        "1 row with an empty cell",
        "1 row with unknown ids",
        "1 row repeated a pair",
        "1 such pairs differ",
    ):
        assert said in notes
    with pytest.raises(InputError, match="are the same"):
        run_study("x.csv", ratings=[(*row[:2], 1) for row in rows])


def test_a_tuned_measure_gains_nothing_from_the_pairs_that_score_it(rng):
    def noise(a, b, column=0):
        return abs(a[column] - b[column])

    noise.param_grid = {"column": list(range(40))}
    pairs = np.arange(80).reshape(-1, 2)
    how = {"measures": [noise], "rivals": "none", "tune": True, "scale": "none"}
    studies = [
        run_study(rng.normal(size=(80, 40)), ratings=[(*it, rng.random()) for it in pairs], **how) for _ in "abcd"
    ]
    assert np.mean([mean(each, "noise") for each in studies]) < 0.17  # The best of 40 on all the pairs is near 0.35.


def test_ties_are_not_broken_by_the_order_of_the_files():
    results = run_study(["ab"] * 50, against=["cd"] * 50, relevance=[(i, 0, 1) for i in range(50)], measures="indel")
    assert mean(results, "indel") < 1


@pytest.mark.parametrize("measure", ["tfidf-chars", "tfidf-words:local=2", "auto"])
def test_the_best_measure_links_the_records_about_as_well_as_the_answer_says(root, measure):
    path = str(root / "examples/customers.csv")
    results = run_study(path, matches="person", measures=measure)
    answer, pairs = results.answers["CUSTOMERS"], results.best().link()
    person = pd.read_csv(path, index_col="id")["person"]
    right = (person[pairs["id"]].to_numpy() == person[pairs["match"]].to_numpy()).sum()
    true = sum(n * (n - 1) / 2 for n in person.value_counts())
    assert 2 * right / (len(pairs) + true) == pytest.approx(answer.ranking[0].mean, abs=0.1)
    found = answer.thresholds[measure]
    assert answer.ranking[0].mean == pytest.approx(2 / (1 / found.precision + 1 / found.recall))


def test_nearest_keeps_the_users_ids_and_scales_locally(rng):
    X, Y = pd.DataFrame(rng.random((6, 2)), list("abcdef")), pd.DataFrame(rng.random((8, 2)), range(10, 18))
    d = cdist(X, Y)
    scaled = 2 * d - np.sort(d)[:, :2].mean(axis=1)[:, None] - np.sort(d, axis=0)[:2].mean(axis=0)
    found = simlab.nearest(X, Y, "euclidean:scale=none,local=2", k=1)
    assert (found["id"].tolist(), found["neighbour"].tolist()) == (list("abcdef"), list(10 + scaled.argmin(axis=1)))
    np.testing.assert_allclose(found["distance"], scaled.min(axis=1), atol=1e-7)


def test_permanova_on_a_line_is_anova(rng):
    x, classes = rng.normal(size=30), np.arange(30) % 3
    assert permanova(abs(x[:, None] - x), classes)[1] == pytest.approx(f_oneway(*x.reshape(-1, 3).T)[0])


def test_without_a_truth_measures_are_compared_and_none_wins(rng):
    X = pd.DataFrame(rng.normal(size=(40, 3)))
    with pytest.raises(InputError, match="--unlabelled"):
        run_study(X)
    results = run_study(X, unlabelled=True, measures=["euclidean", "manhattan"], scale="none")
    assert results.agreement["DATA"][0].distances == pytest.approx(spearmanr(pdist(X), pdist(X, "cityblock"))[0])
    assert (results.answers, "no winner" in results.summary()) == ({}, True)


@pytest.mark.parametrize("truth", [{"ratings": "r.csv"}, {"data": "c.csv", "matches": "person"}])
def test_a_saved_study_reports_users_text_as_text(folder, root, truth):
    for new, old in ("r.csv", "rated_names.csv"), ("c.csv", "customers.csv"):
        head, _, body = (root / "examples" / old).read_text().partition("\n")
        (folder / new).write_text(f"{head}\n{body.replace('e', '<blink>')}")
    saved = simlab.load_results(run_study(**truth, measures=["indel", "tfidf-chars"]).save())
    page = saved.report("r.html").read_text("utf-8")
    assert ("&lt;blink&gt;" in page, "<blink>" in page, "judgements.png" in page) == (True, False, True)
    assert "without the judgements" in saved.to_latex()


def test_columns_are_found_by_their_names_and_what_they_hold(rng):
    X, how = rng.normal(size=(30, 2)), {"measures": "euclidean", "scale": "none"}
    d, (a, b, c) = squareform(pdist(X)), np.array([rng.permutation(30)[:3] for _ in range(200)]).T
    rated = pd.DataFrame({"rater": a % 3, "a": a, "b": b, "distance1": d[a, b], "distance2": 2 * d[a, b]})
    assert mean(run_study(X, ratings=rated, **how), "euclidean") == pytest.approx(1, abs=1e-3)
    triplets = pd.DataFrame({"negative": c, "anchor": a, "positive": b})[d[a, b] < d[a, c]]
    assert mean(run_study(X, triplets=triplets, **how), "euclidean") == 1
    pairs = pd.DataFrame({"id": range(30), "left": np.arange(30)[::-1], "right": range(30), "label": 1})
    assert mean(run_study(X, against=X[::-1], matches=pairs, **how), "euclidean") == 1


def test_no_id_is_measured_and_the_best_measure_runs_without_one(folder, root):
    table = pd.read_csv(root / "examples/customers.csv").rename(columns={"person": "person_id"})
    assert simlab.nearest(table).equals(simlab.nearest(table.drop(columns="person_id")))
    with pytest.raises(InputError, match="Did you mean 'address'"):
        simlab.nearest(table, drop="adress")
    table.drop(columns="id").to_csv("c.csv", index=False)
    pairs = run_study("c.csv", matches="person_id", measures="indel").best().link("c.csv")
    assert len(pairs) > 40


def test_a_table_whose_last_cells_are_often_empty_has_its_header(folder):
    rows = [f"{i},{['ann lee,,', 'bob roy,12,', 'cy dee,34,oak lane'][i % 3]}\n" for i in range(12)]
    (folder / "people.csv").write_text("id,name,phone,street\n" + "".join(rows))
    assert len(simlab.link(folder / "people.csv", threshold=0)) == 3 * 6


def test_the_best_of_a_tuned_measure_runs_with_the_chosen_value(rng):
    points = rng.normal(size=(30, 4))
    results = run_study(points, reference=squareform(pdist(points, "cityblock")), measures="minkowski:p=1,4,scale=none")
    assert results.best().distances(points) == pytest.approx(cdist(points, points, "cityblock"))


def test_compared_studies_keep_their_thresholds(root):
    customers, names = root / "examples/customers.csv", ["tfidf-chars", "jaro-winkler"]
    parts = [run_study(customers, matches="person", measures=name) for name in names]
    whole = run_study(customers, matches="person", measures=names)
    assert simlab.compare(*parts).answers["CUSTOMERS"].thresholds == whole.answers["CUSTOMERS"].thresholds


def test_without_a_truth_a_notebook_says_what_was_done_and_nothing_is_chosen(rng):
    results = run_study(points := rng.normal(size=(20, 3)), unlabelled=True, measures="cosine")
    assert "How the measures agree on DATA" in results._repr_html_()
    with pytest.raises(InputError, match="p needs a truth"):
        run_study(points, unlabelled=True, measures="minkowski:p=1,3")


def test_a_slow_encoding_is_kept_between_studies(folder, root, capsys):
    (folder / "slow.py").write_text(
        "import time\nimport numpy as np\nimport simlab\n"
        "class Lengths(simlab.Measure):\n"
        "    kinds = ('text',)\n"
        "    def encode(self, records):\n"
        "        if len(records) > 50:\n"
        "            time.sleep(0.15)\n"
        "            print('encoding')\n"
        "        return np.array([[len(text)] for text in records], float)\n"
        "    def pairwise(self, a, b):\n"
        "        return abs(a - b.T)\n"
    )
    calls = []
    for score in "f1", "ap":
        how = {"measures": "slow.py:Lengths", "rivals": "none", "score": score, "out": "o"}
        run_study(root / "examples/customers.csv", matches="person", **how)
        calls.append(capsys.readouterr().out.count("encoding"))
    assert calls[1] == calls[0] - 1


def test_a_variable_that_a_reference_leaves_out_is_named(rng, capsys):
    ids = {"id": [f"s{i}" for i in range(30)]}
    variables = pd.DataFrame(ids | {"depth": np.arange(30) + 5, "ph": rng.normal(size=30)})
    simlab.run_study(pd.DataFrame(ids | {"x": rng.normal(size=30)}), reference=variables, measures="euclidean")
    assert "In <reference>: Left out as identifier-like: 'depth'" in capsys.readouterr().out
