"""A matrix as a measure, and a similarity as one."""

import copy
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

import simlab
from simlab import KNN, InputError, KMedoids, PCoA, Tuned, distances, get_measure, load_data, run_study

SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 1}
FLAGS = "--transform none --algorithm knn --repeats 1"
X, Y = (each[::2] for each in load_wine(return_X_y=True))
IDS = [f"w{i}" for i in range(len(X))]
D = squareform(pdist(scale(X)))
FRAME = pd.DataFrame(D, IDS, IDS)
LABELS = pd.DataFrame({"id": IDS, "class": Y})


def answers(results):
    return results.held_out["DATA"].predicted


@pytest.fixture
def files(folder):
    FRAME.to_csv("near.tsv", sep="\t")
    LABELS.sample(frac=1, random_state=0).to_csv("labels.csv", index=False)


def test_a_matrix_is_joined_by_id_and_scores_as_the_measure_that_made_it(rng):
    order = rng.permutation(len(X))
    table = pd.DataFrame(scale(X)).add_prefix("x").assign(sample=(7 * order) ** 2, label=Y)
    shuffled = pd.DataFrame(D, table["sample"], table["sample"]).iloc[order, order[::-1]]
    results = run_study(table, measures=[{"mine": shuffled}, "euclidean"], scale="none", **SMALL)
    assert answers(results)["mine"] == answers(results)["euclidean"]
    assert [(each.measure, each.rival) for each in results.answers["DATA"].verdicts] == [("mine", "euclidean")]
    assert "in the order" not in results.summary()


def test_files_give_an_answer_a_recipe_and_a_report_and_are_cached_by_content(cli, files):
    FRAME.iloc[::-1, ::-1].pow(2).to_csv("squared.csv")
    study = f"--dataset labels.csv --measure near.tsv squared.csv {FLAGS}"
    answer = cli(study).saved["answers"]["LABELS"]
    assert [each["measure"] for each in answer["ranking"]] == ["near", "squared"]
    assert answer["ranking"][1]["mean"] > 0.9
    assert ["seen the labels" in each for each in answer["cautions"]] == [True]
    exec(answer["recipe"], scope := {"results": simlab.load_results(next(Path("out").glob("eval_*")))})
    near = scope["best"].nearest(k=3)
    assert near["distance"].tolist() == pytest.approx(
        [FRAME.loc[*pair] for pair in near[["id", "neighbour"]].to_numpy()]
    )
    with pytest.raises(simlab.InputError, match="computed elsewhere"):
        scope["best"].predict("labels.csv")
    drawn = cli("--figure nearest", analysis=True)
    assert ("nearest" in drawn.out, "left out" in drawn.out) == (True, False)
    FRAME.to_csv("near.tsv", sep="\t")
    assert "with 0 left" in cli(study).out
    FRAME.pow(0.5).to_csv("near.tsv", sep="\t")
    assert "Reused 4 scores from the cache, with 4 left" in cli(study).out


def test_without_ids_the_join_is_by_position_and_says_so():
    by_id = run_study(None, pd.Series(Y, IDS), measures=FRAME.iloc[::-1, ::-1], **SMALL)
    by_position = run_study(None, Y, measures=pdist(scale(X)), **SMALL)
    assert answers(by_id) == answers(by_position)
    assert ["in the order" in each.summary() for each in (by_id, by_position)] == [False, True]
    matrix, _ = load_data(None, np.where(np.arange(len(Y)) == 3, np.nan, Y), matrix=D)
    assert matrix == pytest.approx(np.delete(np.delete(D, 3, 0), 3, 1))


def test_ids_that_only_count_are_ids_where_the_dataset_has_them():
    numbers = np.arange(1, len(Y) + 1)
    table = pd.DataFrame({"id": numbers, "class": Y}).iloc[::-1].reset_index(drop=True)
    assert load_data(table, matrix=pd.DataFrame(D, numbers, numbers))[0] == pytest.approx(D[::-1, ::-1])


def test_records_on_one_side_only_are_left_out_by_name():
    fewer = run_study(LABELS, measures=FRAME.iloc[2:, 2:], **SMALL)
    assert fewer.datasets["DATA"].records == len(Y) - 2
    assert "Left out 2 records that matrix lacks: w0, w1." in fewer.answers["DATA"].cautions
    assert "w0, w1" in run_study(LABELS[2:], measures=FRAME, **SMALL).datasets["DATA"].notes[0]


def edited(i, j, value):
    frame = FRAME.copy()
    frame.iloc[i, j] = value
    return frame


@pytest.mark.parametrize(
    ("labels", "matrix", "message"),
    [
        (LABELS.replace("w5", "x5"), FRAME, "Only DATA has 'x5', and only the matrix matrix has 'w5'"),
        (LABELS.replace("w5", "w6"), FRAME, "Two records of DATA have the id 'w6'"),
        (LABELS[["class"]], FRAME, "no column of DATA has"),
        (LABELS[1:], D, "89 rows and no ids, but DATA has 88 records"),
        (LABELS, D[1:], "not square"),
        (LABELS, edited(80, 70, 99), r"not symmetric: for record 70 \(w70\) and record 80 \(w80\)"),
        (LABELS, edited(80, 70, -1), r"negative, -1, for record 80 \(w80\) and record 70"),
        (LABELS, edited(80, 80, 1), r"gives 1 for record 80 \(w80\) and itself"),
        (LABELS, np.exp(-FRAME), "(?s)looks like a similarity.*--similarity matrix"),
        (LABELS, 0 * FRAME, "0 for every pair"),
    ],
)
def test_a_faulty_matrix_or_join_is_refused_by_name(labels, matrix, message):
    with pytest.raises(InputError, match=message):
        run_study(labels, measures=matrix, **SMALL)


def test_a_lopsided_matrix_can_be_symmetrised():
    assert load_data(None, Y, matrix=np.tril(D), symmetrise="max")[0] == pytest.approx(D)


def test_a_matrix_given_as_the_dataset_gets_directions(files):
    FRAME.assign(label=Y).to_csv("labelled.csv")
    for data in [("near.tsv",), ("labelled.csv",), (D, Y)]:
        with pytest.raises(InputError, match=re.escape("--dataset labels.csv --measure matrix.csv")):
            run_study(*data, **SMALL)
    assert load_data("labelled.csv", kind="table")[0].shape == D.shape


def test_copies_of_a_matrix_share_its_values(files):
    assert copy.deepcopy(get_measure("near.tsv")).values is get_measure("near.tsv").values


def test_estimators_take_precomputed_distances():
    ours, theirs = KNN(ties="lowest", metric="precomputed"), KNeighborsClassifier(metric="precomputed")
    assert (cross_val_predict(ours, D, Y) == cross_val_predict(theirs, D, Y)).all()
    assert (Tuned("precomputed").fit(D, Y).predict(D[::3]) == Tuned().fit(scale(X), Y).predict(scale(X)[::3])).all()
    assert (KMedoids(3, metric="precomputed").fit_predict(D) == KMedoids(3).fit_predict(scale(X))).all()
    for matrix, message in [(D[1:], "square"), (np.tril(D), "not symmetric"), (D + 1, "itself"), (-D, "Negative")]:
        with pytest.raises(InputError, match=message):
            PCoA(metric="precomputed").fit(matrix)


def test_pcoa_of_a_matrix_agrees_with_scikit_bio():
    """The coordinates are those of scikit-bio 0.7.4's pcoa. Signs are arbitrary."""
    matrix = squareform([0.3, 0.7, 0.9, 0.8, 0.5, 0.6, 0.9, 0.2, 0.4, 0.7])
    expected = [
        [-0.4581114, -0.2115239],
        [-0.3572506, 0.1850202],
        [0.1996801, 0.0643355],
        [0.2626527, 0.3351944],
        [0.3530292, -0.3730263],
    ]
    assert np.abs(PCoA(2, metric="precomputed").fit_transform(matrix)) == pytest.approx(np.abs(expected), abs=1e-6)


def dot(a, b):
    return a @ b


def test_a_similarity_ranks_neighbours_as_it_does_even_beyond_its_top(rng):
    train, test = rng.normal(size=(60, 4)), 10 * rng.normal(size=(20, 4))
    measure = get_measure(dot, similarity=True)
    found = KNN(metric=measure).fit(train, np.arange(60) % 2).kneighbors(test, 60)[1]
    assert (found == np.argsort(-test @ train.T)).all()
    products, apart = train @ train.T, ~np.eye(60, dtype=bool)
    assert distances(train, measure=measure)[apart] == pytest.approx((products.max() - products)[apart])


def test_functions_and_matrices_are_declared_similarities_by_name():
    def kernel(a, b):
        return np.exp(-((a - b) ** 2).sum() / 50)

    measures = [kernel, {"gram": np.exp(-(D**2) / 50)}, "euclidean"]
    found = answers(run_study(scale(X), Y, measures=measures, similarity=[kernel, "gram"], scale="none", **SMALL))
    assert found["kernel"] == found["gram"] == found["euclidean"]
    with pytest.raises(InputError, match="Give their logarithms"):
        run_study(None, Y, measures=np.exp(-9 * D**2), similarity="matrix", **SMALL)
    assert run_study(None, Y, measures=-9 * D**2, similarity="matrix", **SMALL).answers
    for wrong, message in ("matrix", "looks like a distance"), ("gram", "names your own measures, matrix, not 'gram'"):
        with pytest.raises(InputError, match=message):
            run_study(None, Y, measures=D, similarity=wrong, **SMALL)


def test_vectors_in_one_unit_are_not_standardised_by_surprise(cli, rng):
    vectors = rng.normal(size=(40, 48))
    for name, spreads, flags, noticed in [
        ("a", 1, "", True),
        ("b", 1, "--scale none", False),
        ("c", range(1, 49), "", False),
    ]:
        np.savez(Path(name), X=vectors * spreads, y=np.arange(40) % 2)
        assert ("add --scale none" in cli(f"--dataset {name}.npz --measure cosine {FLAGS} {flags}").out) == noticed
