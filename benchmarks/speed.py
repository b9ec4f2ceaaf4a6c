"""simlab's speed as a ratio to its peers', measured in one run on the same cores, with the answers compared.

python benchmarks/speed.py [--mnist FOLDER] [--only ROW ...]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import faiss
import numpy as np
import peers
from scipy.spatial.distance import cdist
from sklearn import manifold
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from simlab import Isomap, Space, get_measure, load_results, run_study
from simlab.data.source import Source

HERE = Path(__file__).parent
METRICS = ["accuracy", "ari", "v_measure", "silhouette"]


def timed(work, runs):
    """The shortest time of a few runs, and the answer."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), answer


def race(title, ours, rivals, agree, runs=3, rival_runs=None):
    """They take turns, so that a slow spell of the machine falls on all."""
    seconds, times = np.inf, dict.fromkeys(rivals, np.inf)
    for turn in range(runs):
        took, answer = timed(ours, 1)
        seconds = min(seconds, took)
        for name, rival in rivals.items() if turn < (rival_runs or runs) else ():
            took, theirs = timed(rival, 1)
            times[name] = min(times[name], took)
            agree(answer, theirs)
    show(title, seconds, times)


def show(title, seconds, times):
    others = ", ".join(f"{name} {each:.2f} s" for name, each in times.items())
    print(f"| {title} | {seconds:.2f} s | {others} | {min(times.values()) / seconds:.1f}× |", flush=True)


def close(rtol, atol=0):
    return lambda ours, theirs: np.testing.assert_allclose(ours, theirs, rtol=rtol, atol=atol)


def encoded(dataset, name):
    data = Source(dataset).load()
    train, test = data.pools
    measure = get_measure(name).fit(data.take(train), data.labels[train])
    return measure, measure.encode(data.take(train)), measure.encode(data.take(test))


def as_in_a_study(work):
    with threadpool_limits(1):  # simlab brings its own threads.
        return work()


def knn(title, measure, train, test, k):
    metric = faiss.METRIC_L1 if measure.p == 1 else faiss.METRIC_L2
    single = test.astype(np.float32), train.astype(np.float32)
    search = NearestNeighbors(n_neighbors=k, p=measure.p, n_jobs=-1)
    rivals = {
        "faiss": lambda: faiss.knn(*single, k, metric)[0] ** (1 / measure.p),
        "scikit-learn": lambda: search.fit(train).kneighbors(test)[0],
    }

    def ours():
        return as_in_a_study(lambda: Space(measure, test, train).nearest(k).distances)

    race(title, ours, rivals, close(1e-3, 1e-5), runs=2)


def kernels(mnist):
    census, profiles = encoded("adult", "target-manhattan"), encoded(mnist, "aligned-profiles")
    knn("exact L1 k-NN, all of ADULT (14 features)", *census, 7)
    knn("exact L1 k-NN, all of MNIST's profiles (56)", *profiles, 4)
    knn("exact L2 k-NN, all of MNIST's pixels (784)", *encoded(mnist, "euclidean"), 4)
    for measure, train, test in census, profiles:
        matrix(measure, test[:4000], train[:4000])


def matrix(measure, a, b):
    title, rivals = f"L1 matrix, 4,000 × 4,000, {a.shape[1]} features", {"cdist": lambda: cdist(a, b, "cityblock")}
    race(title, lambda: measure.pairwise(a, b), rivals, close(1e-12), runs=7)


def isomap(mnist):
    rows = encoded("adult", "target-manhattan")[1][:3256]
    rivals = {"scikit-learn": lambda: abs(manifold.Isomap(n_neighbors=9, p=1, n_jobs=-1).fit_transform(rows))}

    def ours():
        return as_in_a_study(lambda: abs(Isomap(2, 9, "manhattan").fit_transform(rows)))

    race("Isomap fit, 3,256 records", ours, rivals, close(0, 1e-5))


def python(*words):
    return subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True, check=True).stdout


def run_py(flags, *more):
    """The scores of a whole run.py process, in the form that peers.py prints."""
    with tempfile.TemporaryDirectory() as out:
        words = f"--preset original --transform none isomap {flags}".split()
        python(HERE.parent / "run.py", *words, *more, "--out", out)
        return scores(load_results(next(Path(out).glob("eval_*"))))


def scores(results):
    done = {key: next(cell for cell in cells.values() if cell.status == "ok") for key, cells in results.results.items()}
    return {key: [cell.metrics[name].mean for name in METRICS if name in cell.metrics] for key, cell in done.items()}


def same_scores(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in ours:  # Tied neighbours among whole-number profiles decide some of Isomap's edges.
        np.testing.assert_allclose(ours[key], theirs[key], atol=0.02 if "MNIST" in key and "Isomap" in key else 1e-3)


def original(way, rival_runs):
    rivals = {way: lambda: json.loads(python(HERE / "peers.py", way))}
    flags = "--measure aligned-profiles target-manhattan"
    race("original preset, whole process", lambda: run_py(flags), rivals, same_scores, 5, rival_runs)


def own_function(mnist):
    """The peer starts from encoded rows in this process. simlab reads, checks and compiles, here and then as run.py."""
    data = Source("adult").load()
    parts = [rows[:n] for rows, n in zip(data.pools, (3257, 1629), strict=True)]
    measure = get_measure("manhattan:scale=none").fit(data.take(data.pools[0]))
    sets = [each for rows in parts for each in (measure.encode(data.take(rows)), data.labels[rows])]
    slow, expected = timed(lambda: peers.cells(*sets, peers.manhattan, 7, 9, 2), 1)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "mine.py").write_text("import numpy as np\ndef l1(a, b): return np.abs(a - b).sum()")
        measures = [f"{file}:l1"]  # With a scale, it is entered only once.
        settings = {
            "preset": "original",
            "transforms": ["none", "isomap"],
            "measures": measures,
            "scale": "none",
            "rivals": "none",
        }
        for way, ours, runs in [
            ("run_study", lambda: scores(run_study("adult", **settings)), 1),  # A second would compile sooner.
            ("whole process", lambda: run_py("--dataset adult --scale none --rivals none --measure", *measures), 3),
        ]:
            seconds, answer = timed(ours, runs)
            same_scores(answer, {f"ADULT_{key}": values for key, values in expected.items()})
            show(f"a user's numpy function, {way}", seconds, {"callables": slow})


ROWS = {
    "kernels": kernels,
    "isomap": isomap,
    "cdist": lambda mnist: original("cdist", 5),
    "callables": lambda mnist: original("callables", 1),
    "function": own_function,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mnist", default="mnist-full", help="a folder with all of MNIST (default: download it)")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    flags = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"{os.cpu_count()} cores\n\n| work | simlab | peers | ratio |\n|---|---|---|---|")
    for name in flags.only:
        ROWS[name](flags.mnist)
    digits = Source("mnist").load().take(np.arange(10_000))
    seconds = timed(lambda: get_measure("gradients").encode(digits), 3)[0]
    print(f"\ngradients encodes an image in {seconds / len(digits) * 1e6:.0f} µs.")
    print(f"--help answers in {timed(lambda: python(HERE.parent / 'run.py', '--help'), 5)[0]:.2f} s.")
