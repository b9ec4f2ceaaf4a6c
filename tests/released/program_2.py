"""A user's program for the second release, commit 0af9fcd. It uses what that release offers, and is never edited.

It runs in an empty folder, into which it copies release_2/. The results files there were written by that release, and
values.json holds the numbers that it gave here. Later releases may add fields, files and rivals, reword sentences and
sharpen verdicts, so none of those is held fixed.
"""

import contextlib
import datetime
import inspect
import io
import json
import pickle
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import simlab
from simlab import run, run_analysis
from simlab.data import DATASETS
from simlab.data.kinds import KINDS
from simlab.data.read import READERS
from simlab.evaluation import SCORES
from simlab.model import ALGORITHMS, TRANSFORMATIONS
from simlab.similarities import MEASURES

HERE = Path(__file__).resolve().parent
KEPT = HERE / "release_2"
VALUES = json.loads((KEPT / "values.json").read_bytes())
X, y = load_iris(return_X_y=True)
patients = pd.read_csv(KEPT / "patients.csv")

SMALL = {"transforms": "none", "algorithms": "knn", "repeats": 2, "seed": 1}
QUICK = "--transform none --algorithm knn --repeats 2 --seed 1"
VERDICTS = {"better", "worse", "inconclusive"}
FRAME = "dataset algorithm transformation measure metric mean sd baseline difference low high verdict status reason"
PARAMETERS = {
    "BinaryPartition": "n_clusters metric",
    "Diffusion": "n_links steps n_eigenvectors metric random_state",
    "Elastic": "window normalise",
    "Isomap": "n_components n_neighbors metric random_state",
    "KMeans": "n_clusters metric random_state",
    "KMedoids": "n_clusters engine n_init metric random_state",
    "KNN": "k ties metric",
    "KNNRegressor": "k metric",
    "NMDS": "n_components metric",
    "PCoA": "n_components metric random_state",
    "RandomProjection": "n_components metric random_state",
    "Space": "measure rows columns depth",
    "Summed": "scale",
    "Tuned": "metric k grid scoring ties random_state",
    "cosine_similarity": "a b",
    "distances": "X Y measure labels",
    "get_measure": "metric",
    "load_data": "data labels",
    "load_new": "data like",
    "load_results": "path",
    "run_study": "data labels",
}
ON_VECTORS = """gower euclidean manhattan chebyshev minkowski:p=3,scale=range l0 hamming cosine heom hvdm
    squared-euclidean sqeuclidean seuclidean cityblock angular correlation spearman mahalanobis:shrinkage=0.1 canberra
    lorentzian hassanat bray-curtis braycurtis soergel clark wave-hedges chi-square squared-chord kumar-hassebrook
    total-variation hellinger bhattacharyya jensen-shannon jensenshannon wasserstein aitchison jeffreys taneja
    additive-chi-square kumar-johnson"""
ON_BITS = "jaccard dice overlap rogerstanimoto sokalsneath yule"
ON_CATEGORIES = "eskin iof of lin goodall"
ON_TEXT = """levenshtein normalised-levenshtein damerau indel jaro-winkler ngram-jaccard:n=2 tfidf-words:n=2
    tfidf-chars:n=3"""
ONLY_NAMED = """aligned-profiles profiles gradients:deskew=false patterns:labels=true,shrinkage=0.1
    whitened-patterns:shrinkage=0.1 target-manhattan log-odds forest:trees=10 weighted discriminant
    blend:of=forest+discriminant auto:labels=false compression dtw:window=0.1,normalise=true ddtw:window=0.1 wdtw:g=0.1
    adtw:penalty=2 msm:c=2 twe:stiffness=0.01,penalty=2 erp:g=1,prefix=true lcss:epsilon=0.5 sbd:normalise=false"""


def keeps(name, value):
    """The number, or each of the numbers, is what the release gave."""
    assert np.allclose(value, VALUES[name], rtol=1e-5, atol=1e-7), (name, value, VALUES[name])


def has(thing, names):
    lacking = [name for name in names.split() if not hasattr(thing, name)]
    assert not lacking, (type(thing), lacking)


def among(names, found):
    assert set(names.split()) <= set(found), set(names.split()) - set(found)


def mean(results, measure, metric="accuracy"):
    """A measure's score in the first dataset's answer."""
    return results.results[next(iter(results.answers.values())).cell][measure].metrics[metric].mean


def l1(a, b):
    return np.abs(a - b).sum()


def dot(a, b):
    return a @ b


def uphill(a, b):
    return np.maximum(a - b, 0).sum()


class Capped(simlab.Summed):
    @staticmethod
    def term(x, y):
        return min(abs(x - y), 1.0)

    def finish(self, total):
        return np.sqrt(total)


class Ratio(simlab.Summed):
    @staticmethod
    def term(x, y):
        return abs(x - y), x + y


class Toll(simlab.Elastic):
    def __init__(self, toll=0.5):
        self.toll = toll

    @staticmethod
    def cell(diagonal, above, left, gap, toll):
        return gap + min(diagonal, above + toll, left + toll)


class Power(simlab.Measure):
    """A power of the gap in age."""

    kinds = ("tables",)
    uses_labels = False
    param_grid = {"power": [1, 2]}  # noqa: RUF012
    citation = "@misc{power2020, author = {A. Author}, title = {Powers}, year = {2020}}"

    def __init__(self, power=1):
        self.power = power

    def fit(self, records, labels=None):
        self.importances_ = {"age": 1.0}
        return self

    def encode(self, records):
        return records[["age"]].to_numpy()

    def pairwise(self, a, b):
        return cdist(a, b) ** self.power


def names():
    for name, parameters in PARAMETERS.items():
        found = list(inspect.signature(getattr(simlab, name)).parameters)
        assert found[: len(parameters.split())] == parameters.split(), (name, found)
    has(simlab, "Results InputError Measure Norm Transformer Clusterer Classifier Regressor")
    assert issubclass(simlab.InputError, ValueError)
    among("sentence", MEASURES)
    among("mnist mnist-full adult penguins gunpoint", DATASETS)
    among("objects series text sets sparse vectors images tables", KINDS)
    among(".xlsx .xls .ods .parquet .arff .tab .ts .fasta .npz", READERS)
    among("accuracy balanced-accuracy auc map precision@K ari mae", SCORES)
    among("pcoa isomap diffusion nmds random-projection tsne", TRANSFORMATIONS)
    among("knn kmedoids binary-partition kmeans hdbscan", ALGORITHMS)


def measures():
    texts = pd.read_csv("messages.csv")["message"].tolist()[:10]
    for listed, records, labels in [
        (ON_VECTORS, X[::10], y[::10]),
        (ON_BITS, (X[::10] > [5.5, 3, 1, 1.5]).astype(float), None),
        (ON_CATEGORIES, patients[["smoker", "job"]].head(15), None),
        (ON_TEXT, texts, None),
    ]:
        for name in listed.split():
            keeps(name, simlab.distances(records, measure=name, labels=labels).mean())
    assert all(isinstance(simlab.get_measure(name), simlab.Measure) for name in ONLY_NAMED.split())

    assert np.allclose(simlab.distances(X=X[:3], Y=X[:9], measure=l1), cdist(X[:3], X[:9], "cityblock"))
    assert np.isclose(simlab.cosine_similarity(a=[1, 0], b=[1, 1]), 0.5**0.5)
    scaled = simlab.get_measure(metric="euclidean", scale="range").fit(X)
    assert np.allclose(simlab.distances(X[:3], X[:9], scaled), cdist(X[:3] / np.ptp(X, 0), X[:9] / np.ptp(X, 0)))
    assert simlab.get_measure(uphill, symmetrise="max")([0, 3], [1, 0]) == 3
    keeps("similarity", simlab.distances(X[::10], measure=simlab.get_measure(dot, similarity=True)).mean())
    minkowski = simlab.get_measure("minkowski").set_params(p=1)
    assert (minkowski.get_params()["p"], minkowski([0, 0], [1, 2])) == (1, 3)
    has(minkowski, "uses_labels kinds param_grid grid_to_tune citation orders_like fit encode pairwise unsuited")

    assert np.isclose(simlab.distances([[0, 0], [0.5, 7]], measure=Capped(scale="none"))[0, 1], 1.5**0.5)
    assert np.allclose(simlab.distances(X[:9], measure=Ratio()), cdist(X[:9], X[:9], "braycurtis"))
    assert Toll()([0, 3, 0], [0, 0, 3, 1]) == 1.5
    assert Toll().alignment([0, 3, 0], [0, 0, 3, 1]) == [(0, 0), (0, 1), (1, 2), (2, 3)]
    has(Toll(), "edge weights finish window normalise")

    auto = simlab.get_measure("auto").fit(X[::4], y[::4])
    assert len(auto.parts_) == len(auto.weights_) > 0
    assert simlab.KNN(k=auto.k_, metric=auto.chosen_).fit(X[::4], y[::4]).score(X, y) > 0.8


def models():
    tuned = simlab.Tuned(
        metric="minkowski", k=[1, 5], grid={"p": [1, 2]}, scoring="balanced-accuracy", ties="share", random_state=0
    )
    tuned = pickle.loads(pickle.dumps(clone(tuned).fit(X[::2], y[::2], groups=np.arange(75) // 3)))
    keeps("Tuned", [tuned.k_, tuned.best_params_["p"], tuned.score(X[1::2], y[1::2])])
    assert isinstance(tuned.measure_, simlab.Measure)
    knn = simlab.KNN(k=3, ties="share", metric="manhattan").fit(X[::2], y[::2])
    assert (knn.classes_[knn.predict_proba(X).argmax(axis=1)] == knn.predict(X)).all()
    assert np.allclose(knn.kneighbors(X[:4])[0], np.sort(cdist(X[:4], X[::2], "cityblock"))[:, :3])
    assert simlab.KNNRegressor(k=2, metric=l1).fit([[0], [1], [9]], [10, 20, 90]).predict([[2]]).tolist() == [15]
    assert GridSearchCV(simlab.KNN(metric="minkowski"), {"metric__p": [1, 2]}, cv=2).fit(X, y).best_score_ > 0.9
    pcoa = simlab.PCoA(n_components=2, metric="precomputed").set_output(transform="pandas")
    assert list(pcoa.fit_transform(cdist(X, X))) == list(pcoa.get_feature_names_out()) == ["pcoa0", "pcoa1"]
    sparse = csr_array(X)
    assert simlab.KNN(metric="cosine").fit(sparse[::2], y[::2]).score(sparse[1::2], y[1::2]) > 0.9

    records, labels = simlab.load_data(data="patients.csv", labels="outcome", strict=False, drop=["job", "absent"])
    assert (list(records), len(labels)) == (["admitted", "age", "pressure", "weight", "smoker"], 80)
    patients.drop(columns="outcome").head(5).to_csv("new.csv", index=False)
    new = simlab.load_new(data="new.csv", like="patients.csv", strict=False, label="outcome", drop=["job", "absent"])
    model = pickle.loads(pickle.dumps(simlab.KNN(1, metric="mine.py:distance:years=5").fit(records, labels)))
    assert list(model.predict(new)) == list(simlab.KNN(1, metric=model.measure_).fit(records, labels).predict(new))
    assert list(simlab.KNN(1, metric="gower").fit(records, labels).predict(new)) == list(labels[:5])
    matrix, sites = simlab.load_data("sites.csv", matrix="near.tsv", label="site")
    keeps("precomputed", cross_val_score(simlab.KNN(metric="precomputed"), matrix, sites, cv=3))
    assert simlab.load_data("uci:wine")[0].shape == (178, 13)


def results_in_python():
    measures = ["mine.py:distance", Power(2), "mahalanobis.py:Mahalanobis:shrinkage=0.5"]
    results = simlab.run_study(patients, "outcome", measures=measures, **SMALL | {"algorithms": ["knn", "kmedoids"]})
    assert isinstance(results, simlab.Results)
    has(results, "format study environment command partial results comparisons challenges datasets failures overall")
    answer, facts, cell = results.answers["DATA"], results.datasets["DATA"], results.results["DATA_KNN_None"]
    standard = "gower euclidean manhattan cosine chebyshev canberra mahalanobis"
    own = [name for name, each in facts.measures.items() if each.own]
    among(f"{standard} distance Power", [each.measure for each in answer.ranking])
    keeps("patients", [mean(results, name) for name in [*own, *standard.split()]])
    keeps("patients, by repeat", cell["distance"].metrics["accuracy"].values)
    assert (answer.cell, answer.score, answer.scored, facts.baseline) == ("DATA_KNN_None", "accuracy", 80, "gower")
    assert {each.verdict for each in [*answer.verdicts, *results.comparisons, *results.challenges]} <= VERDICTS
    assert list(results.cells("DATA")) == ["DATA_KNN_None", "DATA_K-Medoids_None"]
    has(answer, "score cell ranking verdicts cautions recipe guess scored")
    has(answer.ranking[0], "measure mean guessing")
    has(answer.verdicts[0], "measure rival difference low high verdict records_needed")
    for each in results.comparisons[0], results.challenges[0]:
        has(each, "cell metric measure baseline difference low high verdict reason repeats_needed")
    has(cell["gower"], "status reason metrics cluster_sizes degenerate counts score chance chosen approximations")
    has(cell["gower"].metrics["accuracy"], "mean sd values")
    has(facts, "kind records classes digest notes baseline overlapping description details label measures")
    mine = facts.measures["distance"]
    has(mine, "source fingerprint own uses_labels scale description given citation seconds seconds_a_pair")
    has(mine.diagnosis, "records dimensions triangle_violations negative_share hubness contrast tied_share pieces")
    has(mine.diagnosis, "trustworthiness")
    has(results.study, " ".join(json.loads(Path("table.json").read_bytes())["study"]))
    has(results.study.sizes["DATA"], "n_train n_test n_plotted k neighbours clusters repeats folds grouped")
    has(results.held_out["DATA"], "record repeat truth predicted")
    assert (facts.measures["Power"].citation, mine.source) == (Power.citation, "mine.py:distance")

    assert all("distance" in text for text in (results.summary(), repr(results), results._repr_html_()))
    assert "tab:scores-data" in results.to_latex()
    among(FRAME, results.to_frame())
    predictions = results.predictions()
    among("dataset repeat record truth distance gower", predictions)
    assert np.isclose((predictions["distance"] == predictions["truth"]).mean(), mean(results, "distance"))
    assert simlab.load_results(path=results.save(out="saved")) == results

    results = simlab.run_study(patients, "outcome", measures=[Power, "gower"], tune=True, k=[1, 5], **SMALL)
    among("k power", results.results["DATA_KNN_None"]["Power"].chosen)
    keeps("tuned", mean(results, "Power"))
    figures = results.figures("confusion", "nearest", columns=["age", "weight"], record=1)
    among("data_confusion data_nearest", figures)
    assert isinstance(figures["data_confusion"].figure, Figure)
    assert figures["data_confusion"].save("confusion.pdf").read_bytes().startswith(b"%PDF")
    assert "<img" in figures._repr_html_()

    tables = {"some": (X[::2], y[::2]), "others": (X[1::2], y[1::2]), "third": (X[::3], y[::3]), "file": "uci:wine"}
    results = simlab.run_study(tables, measures=[l1, "euclidean"], baseline="euclidean", scale="standard", **SMALL)
    has(results.overall, "score ranking verdicts means alike cautions")
    has(results.overall.ranking[0], "measure mean rank datasets")
    has(results.overall.verdicts[0], "measure rival difference wins ties losses p verdict")
    keeps("several", [results.overall.means[name.upper()]["l1"] for name in tables])
    assert "<html" in simlab.load_results("suite.json").report(path="mine.html").read_text("utf-8")


def other_studies():
    for score in "balanced-accuracy", "auc", "map", "precision@5":
        keeps(score, mean(simlab.run_study(X, y, measures="gower", score=score, **SMALL), "gower", score))
    clustering = SMALL | {"algorithms": "binary-partition"}
    keeps("ari", mean(simlab.run_study(X, y, measures="euclidean", score="ari", **clustering), "euclidean", "ari"))
    keeps("mae", mean(simlab.run_study(patients, "age", measures="gower", score="mae", **SMALL), "gower", "mae"))
    fixed = simlab.run_study(X[::2], y[::2], test=(X[1::2], y[1::2]), measures="gower", baseline=l1, **SMALL)
    keeps("fixed", [mean(fixed, "gower"), mean(fixed, "l1")])

    ids = [f"flower-{i}" for i in range(len(X))]
    made = {"raw": pd.DataFrame(cdist(X, X), ids, ids), "condensed": pdist(X, "cityblock"), "kernel": X @ X.T}
    results = simlab.run_study(None, pd.Series(y, ids), measures=made, similarity="kernel", **SMALL)
    keeps("matrices", [mean(results, name) for name in made])

    def size(a, b):
        return abs(len(a) - len(b))

    messages, digits = pd.read_csv("messages.csv"), load_digits()
    for kind, records, labels, measure, settings in [
        ("text", messages["message"].tolist(), messages["label"], "levenshtein", {}),
        ("sets", [set(each.split()) for each in messages["message"]], messages["label"], "jaccard", {}),
        ("sparse", csr_array(X), y, "cosine", {}),
        ("images", digits.images[:100], digits.target[:100], "manhattan", {}),
        ("series", X, y, "euclidean", {"kind": "series"}),
        ("objects", [dict.fromkeys(range(int(10 * each)), 1) for each in X[:, 2]], y, size, {}),
    ]:
        results = simlab.run_study(records, labels, measures=measure, **settings, **SMALL)
        assert results.datasets["DATA"].kind == kind
        keeps(kind, mean(results, getattr(measure, "__name__", measure)))


def additions():
    MEASURES.update(ranks="additions:Ranks", longer="additions:Longer")
    KINDS.update(days="additions:Days", spans="additions:Spans")
    READERS[".feather"] = "additions:read"
    DATASETS["flowers"] = "additions:flowers"
    SCORES["error"] = "additions:ERROR"
    TRANSFORMATIONS["to-first"] = "additions:ToFirst"
    ALGORITHMS.update(bands="additions:Bands", nearest="additions:Nearest")

    digits = load_digits()
    keeps("ranks", mean(simlab.run_study(digits.images[:100], digits.target[:100], measures="ranks", **SMALL), "ranks"))

    def weekday(a, b):
        return abs(a.weekday() - b.weekday())

    def elapsed(a, b):
        return abs((a - b).days)

    days = [datetime.date(2024, 1, 1) + datetime.timedelta(i) for i in range(84)]
    results = simlab.run_study(days, [day.weekday() > 4 for day in days], measures=[weekday, elapsed], **SMALL)
    assert (results.datasets["DATA"].kind, mean(results, "weekday")) == ("days", 1)
    assert [(each.measure, each.verdict) for each in results.comparisons] == [("elapsed", "worse")]
    spans = [datetime.timedelta(i + 100 * (i > 30)) for i in range(60)]
    results = simlab.run_study(spans, [each.days > 30 for each in spans], measures=elapsed, **SMALL)
    assert (results.datasets["DATA"].kind, results.datasets["DATA"].baseline) == ("spans", "longer")
    assert mean(results, "elapsed") == mean(results, "longer") == 1

    patients.to_feather("patients.feather")
    assert simlab.load_data("patients.feather", "outcome")[0].shape == (80, 6)
    by_error = simlab.run_study("flowers", measures=["gower", "l0"], score="error", **SMALL)
    assert np.isclose(mean(by_error, "gower", "error"), 1 - mean(by_error, "gower"))
    assert by_error.answers["FLOWERS"].ranking[0].measure == "gower"
    assert [(each.metric, each.verdict) for each in by_error.comparisons] == [("error", "worse")]

    algorithms = ["nearest", "bands", "additions.py:complete", KNeighborsClassifier(1), simlab.KNN(1)]
    methods = {"algorithms": algorithms, "transforms": ["none", "to-first", simlab.PCoA(2)]}
    results = simlab.run_study(X, y, measures="euclidean", components=3, **SMALL | methods)
    cells = {key: row["euclidean"] for key, row in results.results.items()}
    assert [each.status for each in cells.values()] == ["ok"] * 15
    for key, cell in cells.items():
        keeps(key, cell.metrics["ari" if cell.cluster_sizes else "accuracy"].mean)
    methods = {"algorithms": "additions.py:NearestValue"}
    results = simlab.run_study(patients, "age", measures="gower", score="mae", **SMALL | methods)
    keeps("own regressor", mean(results, "gower", "mae"))


def call(main, words, status=0):
    """What a script prints."""
    sys.argv, ended = ["script", *shlex.split(words)], 0
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            main()
    except SystemExit as end:
        ended = end.code or 0
    assert ended == status, (words, ended, printed.getvalue())
    return printed.getvalue()


def written(words, out, main=run.main, status=0):
    """The JSON that a run writes."""
    call(main, f"{words} --out {out}", status)
    (path,) = Path(out).glob("eval_*.json")
    assert re.fullmatch(r"eval_\d{8}-\d{6}\.json", path.name)
    return json.loads(path.read_bytes())


def has_fields(new, old, path):
    """Every field of the old JSON is in the new, but for what depends on the machine or on a verdict."""
    if isinstance(old, dict) and path[-1] not in ("environment", "chosen"):
        for key in old.keys() - {"guessing", "chance", "degenerate"}:
            assert key in new, (*path, key)
            has_fields(new[key], old[key], (*path, key))
    elif isinstance(old, list) and old and isinstance(old[0], dict):
        has_fields(new[0], old[0], (*path, 0))


def stored_studies():
    """Each stored study's own command still runs, and gives the same fields and the same scores."""
    for name in "table", "suite", "series", "text", "matrix":
        old = json.loads(Path(f"{name}.json").read_bytes())
        new = written(old["command"].removeprefix("python run.py"), name)
        has_fields(new, old, (name,))
        for key, row in old["results"].items():
            # A built-in measure's grid may grow, and on so few records a graph's eigenvectors rest on rounding.
            steady = ["distance"] * key.endswith(("None", "PCoA")) if name == "table" else row
            for measure in steady:
                for metric, scores in row[measure]["metrics"].items():
                    found = new["results"][key][measure]["metrics"][metric]["values"]
                    assert np.allclose(found, scores["values"], atol=1e-5), (key, measure, metric, found)
        for dataset, answer in new["answers"].items():
            exec(answer["recipe"], made := {})
            assert made["model"].predict(made["matrix" if name == "matrix" else "X"]).shape == made["y"].shape
            for field in "record", "repeat", "truth":
                assert new["predictions"][dataset][field] == old["predictions"][dataset][field]


def stems(out):
    """The files in a folder, by their names without the timestamp."""
    return {re.sub(r"_\d{8}-\d{6}(_\d+)?", "", path.name): path for path in Path(out).iterdir()}


def files():
    call(run_analysis.main, "--out text")
    found = stems("text")
    among("cache eval.json report.html tables.csv tables.md tables.tex predictions.csv paper.tex paper.bib", found)
    figures = "pcoa", "isomap", "confusion", "nearest"
    among(" ".join(f"plt_messages_{name}.{suffix}" for name in figures for suffix in ("png", "pdf")), found)
    assert list(pd.read_csv(found["tables.csv"]))[:14] == FRAME.split()
    among("dataset repeat record truth words levenshtein tfidf-words", pd.read_csv(found["predictions.csv"]))
    assert r"\label{tab:scores-messages}" in found["tables.tex"].read_text("utf-8")

    call(run_analysis.main, "suite.json --figure ranks rivals gaps cost --out plots")
    call(run_analysis.main, "series.json --figure medoids alignment --record 1 --out plots")
    among(" ".join(f"plt_overall_{name}.png" for name in ("ranks", "rivals", "gaps", "cost")), stems("plots"))
    among("plt_gunpoint_medoids.png plt_gunpoint_alignment.png", stems("plots"))


def edited(script, **constants):
    """The main() of a user's copy of a script, with these constants set."""
    lines = "".join(f"{name} = {value!r}\n" for name, value in constants.items())
    Path(script).write_text((HERE / script).read_text("utf-8").replace("\ndef main", f"{lines}\ndef main"), "utf-8")
    return runpy.run_path(script)["main"]


def flags():
    listed = """list dataset label measure group score tune no-tune preset baseline scale transform algorithm symmetrise
        similarity test drop numeric categorical complete no-complete header no-header missing kind column shape
        encoding decimal dates n-train n-test repeats seed sampling k ties clusters engine components neighbours jobs
        memory scheduler cache no-cache out log-level"""
    among(listed, re.findall(r"--([a-z-]+)", call(run.main, "--help")))
    among("figure columns record out", re.findall(r"--([a-z-]+)", call(run_analysis.main, "--help")))
    assert "jensen-shannon" in call(run.main, "--list")
    call(run.main, "--dataset penguins --measure no-such-measure", status=2)

    visits = patients.loc[patients.index.repeat(2)].assign(weight=lambda table: table["weight"] + [0, 1] * 80)
    visits.to_csv("visits.csv", index=False)
    digits = load_digits()
    np.savetxt("digits.csv", np.c_[digits.target, digits.data][:100], "%d", ",")
    np.savez("flowers.npz", X=X, y=y)
    np.save("kernel.npy", X @ X.T)
    Path("tables").mkdir()
    for name, part in {"early": patients.head(40), "late": patients.tail(40)}.items():
        part.to_csv(f"tables/{name}.csv", index=False)
    for name, words, measure in [
        ("group", "visits.csv --label outcome --group patient_id --k 1,5 --tune --measure gower", "gower"),
        ("missing", "patients.csv --label outcome --missing never --header --no-tune --measure gower", "gower"),
        ("options", "patients.csv:label=outcome,drop=job,weight --scale rank --measure manhattan", "manhattan"),
        ("lists", "flowers.npz --measure minkowski:p=1,2 --scale none", "minkowski:p=1,2"),
        ("shape", "digits.csv --no-header --label 1 --shape 8x8 --measure euclidean", "euclidean"),
        ("column", "messages.csv --column message --kind sets --measure dice", "dice"),
        ("kernel", "flowers.npz --measure kernel.npy standard --similarity kernel", "kernel"),
        ("folder", "tables --label outcome --measure gower", "gower"),
    ]:
        saved = written(f"--dataset {words} {QUICK}", f"by-{name}")
        cells = [saved["results"][each["cell"]][measure] for each in saved["answers"].values()]
        keeps(f"flags: {name}", [cell["metrics"]["accuracy"]["mean"] for cell in cells])
    Path("broken.npz").write_text("not an archive")
    saved = written(f"--dataset flowers.npz broken.npz --measure gower {QUICK}", "failing", status=1)
    assert (list(saved["answers"]), len(saved["failures"])) == (["FLOWERS"], 1)
    methods = "--transform none tsne --algorithm hdbscan additions.py:complete --repeats 1"
    saved = written(f"--dataset flowers.npz --measure gower {methods}", "methods")
    among("FLOWERS_HDBSCAN_t-SNE FLOWERS_complete_None", saved["results"])

    # Copies of the two scripts, as users keep them to edit their constants.
    assert written("--preset lecture", "copy", edited("run_2.py"))["study"]["preset"] == "lecture"
    call(edited("run_analysis_2.py"), "--out copy --figure circles")
    among("plt_circles.png", stems("copy"))
    constants = {
        "PRESET": None,
        "DATASETS": ["patients.csv"],
        "LABEL": "outcome",
        "MEASURES": ["mine.py:distance", "euclidean"],
        "SCORE": "balanced-accuracy",
        "TUNE": True,
        "BASELINE": "euclidean",
        "TRANSFORMS": ["none"],
        "ALGORITHMS": ["knn", "kmedoids"],
        "N_TRAIN": 50,
        "N_TEST": 30,
        "REPEATS": 2,
        "LOG_LEVEL": "warning",
        "SEED": 3,
        "DROP": ["job"],
    }
    study = written("", "edited", edited("run_2.py", **constants))["study"]
    assert {name: study[name.lower()] for name in constants} == constants
    figures = {"FIGURES": ["clusters", "nearest"], "COLUMNS": ["age", "weight"], "RECORD": 2}
    call(edited("run_analysis_2.py", RESULTS=str(stems("edited")["eval.json"]), **figures), "")
    among("plt_patients_clusters.png plt_patients_nearest.png", stems("edited"))


PARTS = names, measures, models, results_in_python, other_studies, stored_studies, files, flags, additions


def main():
    shutil.copytree(KEPT, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    sys.path.insert(0, str(Path.cwd()))
    for part in PARTS:
        part()
    print("All is well.")


if __name__ == "__main__":
    main()
