"""For every truth and kind, the measure that a study hands over gives the study's own answers on raw records."""

import pickle
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.sparse import csr_array
from scipy.stats import spearmanr
from sklearn.datasets import dump_svmlight_file

import simlab

N, TRAIN, TEST = 48, np.arange(36), np.arange(36, 48)
RNG = np.random.default_rng(3)
CLASSES = np.arange(N) % 3
POINTS = (RNG.normal(size=(N, 16)) + CLASSES[:, None] * np.sin(np.arange(16))).round(3)
AMOUNTS = (10 * POINTS[:, 1] + POINTS[:, 2]).round(2)
WORDS = np.array(["ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine", "rowan", "yew"])
ITEMS = [WORDS[np.argsort(row[:12])[:6]] for row in POINTS]
PIXELS = np.clip(128 + 40 * POINTS, 0, 255).astype(np.uint8)


@dataclass
class Shape:
    """A record of a class that only this module knows."""

    sides: tuple


def between_shapes(a, b):
    return sum(abs(x - y) for x, y in zip(a.sides, b.sides, strict=True))


def in_csv(table):
    def write(name, rows, labels):
        part = table.iloc[rows]
        # New records have their columns in another order.
        part = part.iloc[:, ::-1] if labels is None and name == "new" else part
        (part if labels is None else part.assign(label=labels)).to_csv(f"{name}.csv", index=False)
        return f"{name}.csv"

    return write


def in_npz(array):
    def write(name, rows, labels):
        np.savez(f"{name}.npz", X=array[rows], **({} if labels is None else {"y": labels}))
        return f"{name}.npz"

    return write


def in_libsvm(width):
    def write(name, rows, labels):
        spread = np.zeros((N, width))
        spread[:, :: width // 16][:, :16] = np.where(POINTS > 0.3, POINTS, 0)
        spread[:, 0], spread[TEST, -width // 4 :] = 0, 0  # The test records do not show how many features there are.
        dump_svmlight_file(spread[rows], rows * 0 if labels is None else labels, f"{name}.svm", zero_based=False)
        return f"{name}.svm"

    return write


def in_ts(name, rows, labels):
    lines = [":".join(",".join(map(str, half[: 6 + row % 3])) for half in POINTS[row].reshape(2, 8)) for row in rows]
    lines = lines if labels is None else [f"{line}:{label}" for line, label in zip(lines, labels, strict=True)]
    Path(f"{name}.ts").write_text("\n".join([f"@targetLabel {str(labels is not None).lower()}", "@data", *lines]))
    return f"{name}.ts"


def in_long_csv(name, rows, labels):
    table = pd.DataFrame(
        {"unit": np.repeat(rows, 16), "time": np.tile(range(16), len(rows)), "x": POINTS[rows].ravel()}
    )
    (table if labels is None else table.assign(label=np.repeat(labels, 16))).to_csv(f"{name}.csv", index=False)
    return f"{name}.csv"


def in_memory(records):
    return lambda name, rows, labels: (records(rows), labels) if labels is not None else records(rows)


MIXED = pd.DataFrame(
    {
        "size": [f"{1000 * abs(each):,.1f} g" for each in POINTS[:, 1]],
        "seen": (pd.Timestamp("2020-01-01") + pd.to_timedelta((40 * POINTS[:, 2]).round(), "D")).strftime("%d/%m/%Y"),
        "depth": np.where(np.arange(N) % 5, POINTS[:, 4], np.nan),
        "tree": ["willow" if row == 40 else "" if row % 7 == 0 else WORDS[CLASSES[row] + row % 2] for row in range(N)],
    }
)
NUMBERED = pd.DataFrame(POINTS).add_prefix("t")
KINDS = {
    "table": (in_csv(MIXED), {"measures": "gower"}),
    "vectors": (in_npz(POINTS), {"measures": "euclidean"}),
    "images": (in_npz(PIXELS.reshape(N, 4, 4)), {"measures": "euclidean"}),
    "pixels": (in_csv(pd.DataFrame(PIXELS).add_prefix("p")), {"measures": "cosine", "shape": "4x4"}),
    "series": (in_ts, {"measures": "dtw"}),
    "wide series": (in_csv(NUMBERED), {"measures": "dtw", "kind": "series"}),
    "long series": (in_long_csv, {"measures": "dtw", "kind": "series"}),
    "text": (in_csv(pd.DataFrame({"text": [" ".join(each) for each in ITEMS]})), {"measures": "tfidf-chars"}),
    "sets": (
        in_csv(pd.DataFrame({"items": [";".join(it) for it in ITEMS]})),
        {"measures": "jaccard", "kind": "sets", "column": "items"},
    ),
    "dense libsvm": (in_libsvm(32), {"measures": "manhattan"}),
    "sparse": (in_libsvm(3200), {"measures": "cosine"}),
    "molecules": (
        in_csv(pd.DataFrame({"smiles": ["C" * (1 + i // 3) + ("O", "N", "c1ccccc1")[i % 3] for i in range(N)]})),
        {"measures": "morgan", "kind": "molecules"},
    ),
    "sparse rows": (in_memory(lambda rows: csr_array(np.maximum(POINTS[rows], 0))), {"measures": "cosine"}),
    "objects": (
        in_memory(lambda rows: [Shape(tuple(each)) for each in POINTS[rows]]),
        {"measures": [between_shapes], "rivals": "none"},
    ),
}


def handed_over(results):
    """Through a results file, if the data is in files, and then through a pickle."""
    results = simlab.load_results(results.save("out")) if results.study.datasets else results
    return pickle.loads(pickle.dumps(results.best()))


def score_of(results):
    (answer,) = results.answers.values()
    return answer.ranking[0].mean


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("truth", ["classes", "quantity"])
def test_labels(folder, truth, kind):
    (write, settings), labels = KINDS[kind], CLASSES if truth == "classes" else AMOUNTS
    train, test = write("train", TRAIN, labels[TRAIN]), write("test", TEST, labels[TEST])
    settings = settings | {"score": "mae" if truth == "quantity" else None, "k": 3, "n_train": "all", "n_test": "all"}
    results = simlab.run_study(*train if isinstance(train, tuple) else [train], test=test, repeats=1, **settings)
    best = handed_over(results)
    studied = results.predictions().sort_values("record")[best.name].astype(float)
    np.testing.assert_allclose(best.predict(write("new", TEST, None)), studied)
    np.testing.assert_allclose(best.predict(write("new", TEST[-1:], None)), studied[-1:])


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"long series"}))
@pytest.mark.parametrize("truth", ["ratings", "triplets", "reference"])
def test_judged_pairs(folder, truth, kind):
    """The measure is fitted on all the records, and only the test records are judged."""
    write, settings = KINDS[kind]
    pairs, triplets = (np.array(list(combinations(range(len(TEST)), size))) for size in (2, 3))
    gaps = np.abs(AMOUNTS[:, None] - AMOUNTS)
    if truth == "ratings":
        judged = pd.DataFrame(TEST[pairs], columns=["left", "right"]).assign(rating=-gaps[*TEST[pairs].T])
    elif truth == "triplets":
        judged = pd.DataFrame(TEST[triplets], columns=["anchor", "closer", "farther"])
    else:
        judged, pairs = pd.DataFrame(gaps), np.array(list(combinations(range(N), 2)))
    judged.to_csv("truth.csv", index=truth == "reference")
    data = write("data", np.arange(N), None)
    results = simlab.run_study(data, **{truth: "truth.csv:id=row0"}, **settings)
    rows = np.arange(N) if truth == "reference" else TEST
    found = handed_over(results).distances(write("new", rows, None))
    if truth == "triplets":
        expected = (1 + np.sign(found[*triplets.T[[0, 2]]] - found[*triplets.T[:2]])).mean() / 2
    else:
        expected = spearmanr(found[*pairs.T], gaps[*rows[pairs].T]).statistic
    assert score_of(results) == pytest.approx(expected)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"long series", "dense libsvm", "sparse"}))
def test_relevance(folder, kind):
    write, settings = KINDS[kind]
    grades = pd.DataFrame([(i, j, 1) for i, row in enumerate(TEST) for j in TRAIN if row % 3 == j % 3])
    grades.set_axis(["query", "document", "grade"], axis=1).to_csv("grades.csv", index=False)
    queries, documents = write("queries", TEST, None), write("documents", TRAIN, None)
    results = simlab.run_study(queries, against=documents, relevance="grades.csv:id=row0", score="mrr", **settings)
    found = handed_over(results).nearest(write("new", TEST, None), k=len(TRAIN))
    relevant = found[TEST[found["id"]] % 3 == found["neighbour"] % 3]
    assert score_of(results) == pytest.approx((1 / relevant.groupby("id")["rank"].min()).mean())


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"long series"}))
def test_matches(folder, kind):
    """Each test record's pairs are those within the threshold, at the distances of the training records' measure.

    On text the measure also learns the new terms. With --one-to-one, the nearest free pair is taken each time.
    """
    write, settings = KINDS[kind]
    pd.DataFrame({"left": TRAIN[:18], "right": TRAIN[18:]}).to_csv("pairs.csv", index=False)
    train, every = write("train", TRAIN, None), write("every", np.arange(N), None)
    best = handed_over(simlab.run_study(train, matches="pairs.csv:id=row0", one_to_one=True, **settings))
    fitted = simlab.run_study(every if kind == "text" else train, unlabelled=True, **settings).best()
    matrix, expected = fitted.distances(new := write("new", TEST, None)) + np.diag([np.inf] * len(TEST)), []
    best.threshold = np.median(matrix)
    while (distance := matrix.min()) <= best.threshold:
        pair = list(divmod(matrix.argmin(), len(TEST)))
        expected.append(distance)
        matrix[pair], matrix[:, pair] = np.inf, np.inf
    found = best.link(new)
    np.testing.assert_allclose(found["distance"], fitted.distances(new)[found["id"], found["match"]])
    assert found["distance"].min() == pytest.approx(expected[0])
    if kind not in ("sets", "molecules"):  # Their distances tie, and ties fall at random.
        np.testing.assert_allclose(np.sort(found["distance"]), expected)


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"long series"}))
def test_no_truth(folder, kind):
    write, settings = KINDS[kind]
    train, test = write("train", TRAIN, None), write("test", TEST, None)
    best = handed_over(simlab.run_study(train, unlabelled=True, **settings))
    own = best.nearest(k=1)
    assert (own["id"] != own["neighbour"]).all()
    np.testing.assert_allclose(np.sort(best.transform(train))[:, 1], own["distance"], atol=1e-7)
    np.testing.assert_allclose(best.transform(test), best.distances(test, train))


@pytest.mark.parametrize("suffix", ["png", "txt"])
def test_folders(folder, suffix):
    for row in range(N):
        for path in f"all/{'train' if row in TRAIN else 'test'}/{CLASSES[row]}", *["new"] * (row in TEST):
            Path(path).mkdir(parents=True, exist_ok=True)
            if (file := Path(path, f"{row}.{suffix}")).suffix == ".png":
                Image.fromarray(PIXELS[row].reshape(4, 4)).save(file)
            else:
                file.write_text(" ".join(ITEMS[row]))
    results = simlab.run_study("all", measures="cosine" if suffix == "png" else "indel", n_test="all", repeats=1)
    applied = handed_over(results).apply("new")
    studied = results.predictions().sort_values("record").iloc[:, -1].astype(int)
    names = [file.name for file in sorted(Path("all/test").glob("*/*"))]
    assert dict(zip(applied["id"], applied["predicted"], strict=True)) == dict(zip(names, studied, strict=True))
