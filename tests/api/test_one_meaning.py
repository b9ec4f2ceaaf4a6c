"""A measure gives the same distances through a study of each truth, `distances`, `nearest` and `link`."""

import shutil
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import simlab
from simlab import InputError, run_study
from simlab.evaluation.behaviour import Describe
from simlab.similarities.index import Index

N = 24
PAIRS = np.column_stack(np.triu_indices(N, 1))
PLAIN = {"rivals": "none", "log_level": "error"}


def size(record):
    if isinstance(record, str | set | frozenset):
        return float(len(record))
    values = np.ravel(record)
    return float(values @ (1 + np.arange(len(values)) / len(values)))


def apart(a, b):
    return abs(size(a) - size(b))


def uphill(a, b):
    return abs(size(a) - size(b)) * (2 if size(a) > size(b) else 1)


def likeness(a, b):
    return 1 / (1 + abs(size(a) - size(b)))


def by_name(a, b):
    return abs(a["age"] - b["age"]) + abs(a["seen"] - b["seen"]) / 30 + (a["job"] != b["job"])


class Largest(simlab.Measure):
    def pairwise(self, a, b):
        return np.abs(a[:, None] - b).max(axis=2)


def table(rng):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(9, size=N) * 11, "D")
    return pd.DataFrame(
        {
            "patient_id": [f"P{i}" for i in range(N)],
            "age": rng.normal(50, 10, N),
            "income": np.where(np.arange(N) == 5, np.nan, rng.normal(3e4, 9e3, N)),
            "job": rng.choice(["clerk", "cook", "nurse"], N),
            "seen": days.strftime("%Y-%m-%d"),
            "ward": "east",
        }
    )


def words(rng, n):
    return rng.choice(["ash", "birch", "cedar", "elm", "fir", "oak", "pine", "rowan", "yew"], n)


KINDS = {
    "table": (table, ["gower", "euclidean", "minkowski:p=3", "mahalanobis", "blend:of=cosine+manhattan", by_name]),
    "array": (lambda rng: rng.random((N, 3)) * [1, 5, 90], ["euclidean", "cosine", "canberra", "bray-curtis", "gower"]),
    "text": (lambda rng: [" ".join(words(rng, 2 + i % 5)) for i in range(N)], ["indel", "tfidf-chars", "tfidf-words"]),
    "series": (lambda rng: list(rng.normal(size=(N, 9))), ["dtw:window=0.3", "msm", "euclidean"]),
    "sets": (lambda rng: [set(words(rng, 1 + i % 6).tolist()) for i in range(N)], ["jaccard", "cosine"]),
    "images": (lambda rng: 255 * rng.random((N, 6, 6)), ["manhattan", "profiles"]),
}


@st.composite
def cases(draw):
    kind = draw(st.sampled_from(list(KINDS)))
    make, measures = KINDS[kind]
    measure, options = draw(st.sampled_from([*measures, apart, uphill, likeness])), {}
    if measure is uphill or (callable(measure) and draw(st.booleans())):
        options["symmetrise"] = draw(st.sampled_from(["mean", "min", "max"]))
    if measure is likeness:
        options["similarity"] = "mine"
    scales = ["standard", "range", "rank"] if kind in ("table", "array") and measure != "gower" else []
    if scale := draw(st.sampled_from([None, *scales, "none"])):
        options["scale"] = scale
    if kind == "series" or (kind == "array" and not scale):
        options["kind"] = "series" if kind == "series" else "table"
    records = make(np.random.default_rng(draw(st.integers(0, 99))))
    return SimpleNamespace(records=records, measure=measure, options=options, local=draw(st.sampled_from([0, 0, 2])))


def study(case, measure, **truth):
    return run_study(case.records, measures={"mine": measure}, **case.options, **truth, **PLAIN)


def in_functions(case):
    return case.options | ({"similarity": True} if "similarity" in case.options else {})


def searched(run):
    """The distances that the first search gave, in a matrix. A later one may be of the measure's scaled twin."""
    matrices, nearest = {}, Index.nearest

    def watched(index, queries):
        found = nearest(index, queries)
        matrices.setdefault(index, np.zeros((N, N)))[queries[:, None], found.indices] = found.distances
        return found

    with patch.object(Index, "nearest", watched):
        run()
    return next(iter(matrices.values()))


def as_matrix(frame, other, records):
    ids = pd.Index(records["patient_id"] if isinstance(records, pd.DataFrame) else range(N))
    matrix = np.zeros((N, N))
    matrix[ids.get_indexer(frame["id"]), ids.get_indexer(frame[other])] = frame["distance"]
    return matrix


def with_local_scaling(measure, k):
    if isinstance(measure, str):
        return f"{measure}{',' if ':' in measure else ':'}local={k}"
    return f"{__file__}:{measure.__name__}:local={k}"


@settings(max_examples=20)
@given(cases())
def test_every_truth_and_every_function_finds_the_same_distances(case):
    expected = simlab.distances(case.records, measure=case.measure, **in_functions(case), log_level="error")
    ids = np.array(case.records["patient_id"] if isinstance(case.records, pd.DataFrame) else range(N))
    upper, seen = expected[*PAIRS.T], []

    def assert_same(found, wanted):
        np.testing.assert_allclose(found, wanted, rtol=1e-6, atol=1e-7 * (1 + expected.max()))

    def plotted(**truth):
        return study(case, case.measure, **truth).details["DATA"].plot.panels[0]

    class Clusters(simlab.Clusterer):
        def cluster(self, space):
            seen.append(space.matrix)
            return np.arange(len(space)) % 2

    class Estimates(simlab.Regressor):
        def estimate(self, space):
            seen.append(space.matrix)
            return np.zeros(len(space))

    study(case, case.measure, labels=np.arange(N) % 2, sampling="whole", algorithms=Clusters())
    assert_same(seen[0], expected)
    seen.clear()
    values, whole = np.arange(N) / 3, {"n_train": "all", "n_test": "all", "sampling": "first", "group": "none"}
    if isinstance(case.records, pd.DataFrame):  # With each record in both sets, the ids no longer look like ids.
        whole["drop"] = "patient_id"
    study(case, case.measure, labels=values, test=(case.records, values), score="mae", algorithms=Estimates(), **whole)
    assert_same(seen[0], expected)

    # Each pair's rating, and its true distance, is its own number, by which the figure's points are told apart.
    numbers = np.arange(len(PAIRS)) + 0.5
    panel = plotted(ratings=pd.DataFrame({"a": ids[PAIRS[:, 0]], "b": ids[PAIRS[:, 1]], "rating": numbers}))
    assert_same(np.array(panel.y)[np.argsort(panel.x)], upper)
    reference = np.zeros((N, N))
    reference[*PAIRS.T] = numbers
    panel = plotted(reference=reference + reference.T)
    assert_same(np.array(panel.y)[np.argsort(panel.x)], upper)
    triplets = (np.arange(N)[:, None] + [0, 1, 5]) % N
    panel = plotted(triplets=pd.DataFrame(ids[triplets], columns=["anchor", "closer", "farther"]))
    assert_same(np.sort([panel.x, panel.y]), np.sort(expected[triplets[:, :1], triplets[:, 1:]].T))

    seen.clear()
    take = Describe.take
    with patch.object(Describe, "take", lambda step, it: (seen.append(it.test.matrix), take(step, it))[1]):
        study(case, case.measure, unlabelled=True)
    order = np.random.default_rng(0).permutation(N)
    assert_same(seen[0], expected[np.ix_(order, order)])

    measure = with_local_scaling(case.measure, case.local) if case.local else case.measure
    if case.local:
        means = np.sort(expected + np.diag(np.full(N, np.inf)))[:, : case.local].mean(axis=1)
        expected = (2 * expected - means[:, None] - means) * (1 - np.eye(N))
    links = [(ids[i], ids[i + 1]) for i in range(0, N, 2)]
    assert_same(searched(lambda: study(case, measure, matches=links)), expected)
    grades = [(ids[i], ids[i - 1], 1) for i in range(N)]
    assert_same(searched(lambda: study(case, measure, relevance=grades, score="map")), expected)
    how = in_functions(case) | {"log_level": "error"}
    found = simlab.nearest(case.records, measure=measure, k=N - 1, **how)
    assert_same(as_matrix(found, "neighbour", case.records), expected)
    found = simlab.link(case.records, measure=measure, threshold=1e300, **how)
    assert_same(as_matrix(found, "match", case.records), np.triu(expected))


@pytest.fixture
def search(rng):
    """Queries, documents and their grades. The last column is in a far larger unit."""
    queries = rng.normal(size=(40, 3)) * [1, 1, 50]
    return queries, queries + rng.normal(size=(40, 3)) * [1, 1, 8], [(i, i, 1) for i in range(40)]


def scaled_locally(matrix, k):
    return 2 * matrix - np.sort(matrix)[:, :k].mean(axis=1)[:, None] - np.sort(matrix, axis=0)[:k].mean(axis=0)


def mrr(matrix):
    return np.mean(1 / (matrix <= np.diag(matrix)[:, None]).sum(axis=1))


@pytest.mark.parametrize(
    ("name", "settings"),
    [("l1", {}), ("l1", {"symmetrise": "mean"}), ("less", {"similarity": "less"})],
)
def test_local_scaling_holds_under_every_other_modifier(folder, search, name, settings):
    (folder / "mine.py").write_text("def l1(a, b): return abs(a - b).sum()\ndef less(a, b): return -l1(a, b)")
    queries, documents, grades = search
    how = {"measures": f"mine.py:{name}:local=2", "scale": "none", "score": "mrr"} | settings | PLAIN
    [found] = run_study(queries, against=documents, relevance=grades, **how).answers["DATA"].ranking
    matrix = cdist(queries, documents, "cityblock")
    assert found.mean == pytest.approx(mrr(scaled_locally(matrix, 2))) != pytest.approx(mrr(matrix))


def test_local_scaling_is_refused_where_it_cannot_be_applied(rng):
    X, y = rng.normal(size=(30, 2)), np.arange(30) % 2
    for use in (
        lambda: simlab.KNN(metric="euclidean:local=2").fit(X, y),
        lambda: simlab.Tuned("euclidean:local=2").fit(X, y),
        lambda: simlab.get_measure("euclidean:local=2")(X[0], X[1]),
        lambda: simlab.distances(X, X, simlab.get_measure("euclidean:local=2", symmetrise="max")),
        lambda: run_study(X, y, measures="euclidean:local=2"),
    ):
        with pytest.raises(InputError, match="needs queries and a collection"):
            use()
    with pytest.raises(InputError, match="cannot hold"):
        simlab.get_measure("blend:of=euclidean/local=2+cosine")


def test_the_scale_reaches_local_scaling_a_blend_and_auto(search):
    queries, documents, grades = search
    how = {"scale": "none"} | PLAIN
    names = ["euclidean:local=2", "blend:of=euclidean"]
    answer = run_study(queries, against=documents, relevance=grades, measures=names, score="mrr", **how).answers["DATA"]
    matrix = cdist(queries, documents)
    assert [answer.standing(it).mean for it in names] == pytest.approx([mrr(scaled_locally(matrix, 2)), mrr(matrix)])
    answer = run_study(queries, reference=cdist(queries, queries), measures="auto", **how).answers["DATA"]
    assert answer.ranking[0].mean == pytest.approx(1)
    results = run_study(queries, queries[:, 0] > 0, measures="auto:labels=false", repeats=1, **how | {"scale": "range"})
    tried = {
        each.params["measure"] for each in results.procedures["DATA"].measures["auto:labels=false"].search.candidates
    }
    assert {name for name in tried if name.startswith(("euclidean", "manhattan"))} == {
        "euclidean:scale=range",
        "manhattan:scale=range",
    }


@pytest.mark.parametrize("measure", ["cosine", lambda a, b: 1 - a @ b / np.sqrt((a @ a) * (b @ b))])
def test_the_functions_take_an_array_as_it_is_unless_it_is_given_a_scale(search, measure):
    queries, documents, _ = search
    standardised = [(each - documents.mean(axis=0)) / documents.std(axis=0) for each in (queries, documents)]
    for options, expected in (
        ({}, cdist(queries, documents, "cosine")),
        ({"scale": "standard"}, cdist(*standardised, "cosine")),
    ):
        np.testing.assert_allclose(simlab.distances(queries, documents, measure, **options), expected, atol=1e-8)
        found = simlab.nearest(queries, documents, measure, k=1, **options)
        assert found["neighbour"].tolist() == expected.argmin(axis=1).tolist()


def test_a_short_run_of_numbers_is_measured_and_a_count_of_the_rows_is_left_out_aloud(rng, capsys):
    def least(n):
        frame = pd.DataFrame({"x": np.arange(n), "z": rng.normal(size=n) / 1000})
        return simlab.nearest(frame, measure="euclidean:scale=none", k=1)["distance"].min()

    assert (least(10), capsys.readouterr().out) == (pytest.approx(1, abs=1e-4), "")
    assert least(60) < 0.01
    assert "Left out as identifier-like: 'x'" in capsys.readouterr().out


def test_a_table_of_numbers_and_categories_gets_a_tables_measure_and_one_of_text_a_texts(root):
    mixed = pd.DataFrame({"height": [150, 152, 190, 188], "town": ["Ely", "Rye", "Ely", "Rye"], "pay": [1, 2, 9, 8]})
    found = simlab.nearest(mixed, k=1)
    assert found["neighbour"].tolist() == [1, 0, 3, 2]
    assert found["distance"].to_numpy() == pytest.approx((2 / 40 + 1 + 1 / 8) / 3)
    customers = root / "examples/customers.csv"
    assert simlab.nearest(customers, drop="person").equals(simlab.nearest(customers, measure="bm25", drop="person"))


def test_distances_reads_a_table_as_a_study_does(root):
    frame = pd.read_csv(root / "examples/patients.csv")
    records, _ = simlab.load_data(frame, "outcome")
    assert ("patient_id" in records, records["admitted"].dtype) == (False, float)
    expected = simlab.distances(records, measure=simlab.get_measure("gower").fit(records))
    np.testing.assert_array_equal(simlab.distances(frame.drop(columns="outcome"), measure="gower"), expected)
    np.testing.assert_array_equal(
        simlab.distances(root / "examples/patients.csv", measure="gower", label="outcome"), expected
    )


def test_a_square_matrix_of_an_asymmetric_function_is_refused_and_so_is_an_unknown_option(rng):
    X = rng.normal(size=(9, 2))
    with pytest.raises(InputError, match="not symmetric"):
        simlab.distances(X, measure=uphill)
    assert simlab.distances(X, X, uphill) == pytest.approx(cdist(X, X, uphill))
    for function in simlab.distances, simlab.nearest:
        with pytest.raises(InputError, match="Unknown option 'repeats'"):
            function(X, repeats=3)


@pytest.mark.parametrize("measure", ["euclidean", apart])
def test_the_best_measure_on_an_array_gives_the_studys_nearest(search, measure):
    queries, documents, grades = search
    results = run_study(queries, against=documents, relevance=grades, measures=[measure], score="recall@1", **PLAIN)
    first = results.best().nearest(queries, k=1)
    assert (first["id"] == first["neighbour"]).mean() == results.answers["DATA"].ranking[0].mean


def test_a_label_is_no_part_of_a_text_in_any_function(root):
    frame = pd.read_csv(root / "examples/messages.csv").rename(columns={"topic": "label"})
    matrix = simlab.distances(frame, measure="tfidf-words") + np.diag(np.full(len(frame), np.inf))
    assert simlab.nearest(frame, measure="tfidf-words", k=1)["distance"].to_numpy() == pytest.approx(matrix.min(axis=1))
    names = pd.DataFrame({"label": ["red oak", "red oaks", "white ash"], "town": ["Ely", "Rye", "Ely"]})
    assert simlab.nearest(names, measure="indel", k=1)["neighbour"][0] == 1


def test_a_search_uses_the_pairwise_of_a_subclass():
    class Squared(type(simlab.get_measure("tfidf-chars"))):
        def pairwise(self, a, b):
            return super().pairwise(a, b) ** 2

    plain, squared = (simlab.nearest(["ash", "ashen", "elm"], measure=it, k=1) for it in ("tfidf-chars", Squared))
    assert squared["distance"].to_numpy() == pytest.approx(plain["distance"] ** 2)


@pytest.mark.parametrize(
    "measure", ["auto:local=2", "auto:measure=bm25", "auto:measure=indel:local=2", "auto:measure=hvdm"]
)
def test_auto_takes_no_option_that_it_would_drop(root, measure):
    with pytest.raises(InputError, match=r"local scaling|only searches|learns from labels"):
        run_study(root / "examples/customers.csv", matches="person", measures=measure)


def test_a_folder_of_queries_and_documents_obeys_drop_and_is_no_set_of_texts(folder, root):
    shutil.copytree(root / "examples/questions", "titled")
    corpus = pd.read_json("titled/corpus.jsonl", lines=True)
    corpus.assign(title=np.roll(corpus["text"], 1)).to_json("titled/corpus.jsonl", orient="records", lines=True)
    corpus.drop(columns="title", errors="ignore").to_json("plain.jsonl", orient="records", lines=True)
    misled, dropped, other = (
        run_study("titled", measures="bm25", **how).answers["TITLED"].ranking[0].mean
        for how in ({}, {"drop": "title"}, {"against": "plain.jsonl"})
    )
    assert misled < dropped == other
    with pytest.raises(InputError, match="holds queries and documents"):
        simlab.nearest("titled")


@pytest.mark.parametrize("measure", ["hamming", "dtw", "gower", "canberra", Largest])
def test_a_fitted_measure_takes_a_table_as_it_is_even_if_it_learns_nothing(rng, measure):
    frame = pd.DataFrame({"age": np.arange(20.0, 50), "same": 1.0, "weight": rng.normal(size=30)})
    fitted = simlab.get_measure(measure).fit(frame)
    expected = [[fitted(a, b) for _, b in frame[:3].iterrows()] for _, a in frame[:3].iterrows()]
    assert simlab.distances(frame, measure=fitted)[:3, :3] == pytest.approx(np.array(expected))


def test_a_function_that_was_fitted_is_fitted_again_on_a_scale(rng):
    X = rng.normal(size=(9, 2)) * [1, 50]
    fitted = simlab.get_measure(apart).fit(X)
    assert simlab.distances(X, measure=fitted, scale="range") == pytest.approx(
        simlab.distances((X - X.min(axis=0)) / np.ptp(X, axis=0), measure=apart)
    )


@pytest.mark.parametrize("function", [simlab.distances, simlab.nearest])
def test_a_column_that_only_one_table_has_is_refused_until_it_is_dropped(rng, function):
    wide = pd.DataFrame(rng.normal(size=(30, 3)), columns=["a", "b", "c"])
    narrow = wide[["b", "a"]].rename(columns=str.upper)
    for sets in (narrow, wide), (wide, narrow):
        with pytest.raises(InputError, match="Only one of the two sets has c"):
            function(*sets)
        assert np.array(function(*sets, drop="c")) == pytest.approx(np.array(function(narrow, narrow)))


class Likeness(Largest):
    def pairwise(self, a, b):
        return cdist(a, b, likeness)


@pytest.mark.parametrize("likeness", [likeness, Likeness])
def test_a_similarity_that_is_not_declared_is_refused_by_every_function(rng, likeness):
    X = rng.normal(size=(20, 2))
    for function, options in (simlab.distances, {}), (simlab.nearest, {}), (simlab.link, {"threshold": 0.5}):
        with pytest.raises(InputError, match="looks like a similarity"):
            function(X, measure=likeness, **options)
    found = simlab.nearest(X, measure=likeness, k=1, similarity=True)
    assert found["neighbour"].equals(simlab.nearest(X, measure=apart, k=1)["neighbour"])
