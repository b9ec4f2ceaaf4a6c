"""F1 after the same number of answers, from the same function, for simlab and for dedupe.

    python benchmarks/beside_dedupe.py FOLDER [NAME ...]

FOLDER is as for matching.py. Each tool gets the records of half of the entities, and chooses its own questions. It
then matches all the records, at its default threshold, and is scored on the other half as in asking.py. dedupe
compares each column as a String, or as a Text if its cells are long.
"""

import argparse
import logging
import random
import tempfile
from itertools import combinations
from pathlib import Path

import dedupe
import numpy as np
from asking import KnownSet, show

import simlab
from simlab.data.pairs import pair_numbers

SETS = "Abt-Buy", "DBLP-ACM", "coraATDV", "restaurant", "censusText", "febrl"
SEEDS, LONG = 3, 200


def tables_of(known_set, rows):
    """The one or two tables, less the other rows. A record's id is its row among them all."""
    collection = known_set.collection
    table = collection.fields.assign(id=range(len(rows)))
    sets = [collection.queries] if collection.within else [collection.queries, collection.searched]
    return [table.loc[each[rows[each]]].reset_index(drop=True) for each in sets]


def with_simlab(half, whole, same, n, seed):
    against = {"against": half[1]} if half[1:] else {}
    with tempfile.TemporaryDirectory() as out:
        results = simlab.run_study(half[0], **against, ask=n, oracle=same, out=out, seed=seed, log_level="error")
        return results.best().link(*whole)[["id", "match"]].to_numpy(int)


def with_dedupe(half, whole, same, n, seed):
    def records(table):
        return {
            it["id"]: {key: cell if cell != "" else None for key, cell in it.items()} for it in table.to_dict("records")
        }

    def variable(name, cells):
        if cells.str.len().mean() > LONG:
            return dedupe.variables.Text(name, corpus=cells.tolist(), has_missing=True)
        return dedupe.variables.String(name, has_missing=bool((cells == "").any()))

    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002  # dedupe draws from the global generator.
    variables = [variable(name, cells) for name, cells in whole[0].drop(columns="id").items()]
    matcher = (dedupe.RecordLink if half[1:] else dedupe.Dedupe)(variables, num_cores=0, in_memory=True)
    matcher.prepare_training(*map(records, half))
    for _ in range(n):
        [pair] = matcher.uncertain_pairs()
        matcher.mark_pairs({"match": [], "distinct": []} | {"match" if same(*pair) else "distinct": [pair]})
    matcher.train()
    if whole[1:]:
        return np.array([pair for pair, _ in matcher.join(*map(records, whole))], int)
    return np.array([pair for ids, _ in matcher.partition(records(whole[0])) for pair in combinations(ids, 2)], int)


def compared(known_set):
    def same(a, b):
        return known_set.entities[a["id"]] == known_set.entities[b["id"]]

    scores = {}
    for seed in range(SEEDS):
        scored = known_set.half(np.random.default_rng(seed))
        half, whole = tables_of(known_set, ~scored), tables_of(known_set, np.ones_like(scored))
        for n in 50, 100:
            for name, tool in {"simlab": with_simlab, "dedupe": with_dedupe}.items():
                pairs = pair_numbers(*tool(half, whole, same, n, seed).reshape(-1, 2).T)
                scores.setdefault(f"{name}, {n}", []).append(known_set.f1(pairs, scored))
    return {name: np.mean(each) for name, each in scores.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=SETS)
    arguments = parser.parse_args()
    logging.getLogger("dedupe").setLevel("ERROR")
    show((name, compared(KnownSet(arguments.folder, name))) for name in arguments.names)
