"""How many triplets does `learned` agree with, when all three of a triplet's items are held out?

    python benchmarks/learned.py FOLDER [--peer]

FOLDER holds zappos/ (Heim and others, 2015) and material/ (Lagunas and others, 2019). Each person's vote is a triplet.
With --peer, metric-learn runs on the same folds in place of simlab. It needs scikit-learn 1.5, and so an environment
of its own. It gets the training items' 30 principal components of centred rows of length 1.
"""

import argparse
import gzip
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image


def zappos(folder):
    features = pd.read_csv(folder / "features.csv.gz", header=None).to_numpy(float)
    return features, pd.read_csv(folder / "deconflicted_triplets.csv.zip", header=None).to_numpy()


def material(folder):
    names = (folder / "names.txt").read_text().split()
    images = np.array([np.asarray(Image.open(folder / "images" / f"{name}.png")) for name in names])
    with gzip.open(folder / "answers_processed_train.json.gz") as file:
        found = json.load(file)
    rows, votes = np.array(found["answers"]), np.array(found["agreement"])
    return images, np.r_[rows.repeat(votes[:, 0], axis=0), rows[:, [0, 2, 1]].repeat(votes[:, 1], axis=0)]


def ours(records, triplets, seed):
    from simlab import run_study

    rivals = {"cosine": "cosine:scale=none", "correlation": "correlation:scale=none"}
    results = run_study(records, triplets=triplets, measures="learned", rivals=rivals, seed=seed, log_level="error")
    return {each.measure: each.mean for each in results.answers["DATA"].ranking}


def theirs(records, triplets, seed):
    from metric_learn import ITML, SCML
    from sklearn.decomposition import PCA

    points = records.reshape(len(records), -1).astype(float)
    points -= points.mean(axis=1, keepdims=True)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    items, rng = pd.factorize(triplets.ravel())[0].reshape(-1, 3), np.random.default_rng(seed)
    touched = np.bitwise_or.reduce(1 << (rng.permutation(items.max() + 1) % 5)[items], axis=1)
    right = dict.fromkeys(["SCML", "ITML"], 0)
    for fold in np.unique(touched):
        train, test = rng.permutation(triplets[touched & fold == 0])[:8000], triplets[touched == fold]
        placed = PCA(30).fit(points[np.unique(train)]).transform(points)
        pairs = np.r_[train[:250, :2], train[:250, ::2]]
        models = {
            "SCML": SCML(random_state=seed, n_basis=300, max_iter=5000).fit(placed[train]),
            "ITML": ITML(random_state=seed, max_iter=100).fit(placed[pairs], np.repeat([1, -1], 250)),
        }
        for name, model in models.items():
            anchor, closer, farther = model.transform(placed)[test.T]
            lead = np.square(anchor - farther).sum(axis=1) - np.square(anchor - closer).sum(axis=1)
            right[name] += (1 + np.sign(lead)).sum() / 2
    return {name: each / len(triplets) for name, each in right.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    for read in zappos, material:
        (records, triplets), start = read(asked.folder / read.__name__), time.perf_counter()
        scores = (theirs if asked.peer else ours)(records, triplets, asked.seed)
        said = ", ".join(f"{name} {score:.4f}" for name, score in scores.items())
        print(
            f"{read.__name__}, {len(triplets):,} triplets: {said}, in {time.perf_counter() - start:.0f} s", flush=True
        )


if __name__ == "__main__":
    main()
