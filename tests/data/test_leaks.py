"""A column that recodes the truth is left out. One that may as well be honest stops the study."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from simlab import load_data, run_study

N = 300


def ranking(*data, **settings):
    results = run_study(*data, **{"measures": "gower", "jobs": 1, "log_level": "error"} | settings)
    return next(iter(results.answers.values())).ranking


@pytest.fixture
def table(rng):
    table = pd.DataFrame(rng.uniform(1, 9, size=(N, 5)).round(2), columns=list("abcde"))
    return table.assign(y=(10 + table["a"] + rng.normal(scale=2, size=N)).round(2))


def classes(table, n=2):
    return table.assign(y=pd.qcut(table["y"], n, labels=False))


def mean_label(table):
    return table["y"].groupby(np.arange(N) ** 2 % 199).transform("mean").round(3)


RECODINGS = {
    "words": (2, lambda it: {"z": it["y"].map({0: "kept", 1: "lost"})}),
    "numbers": (3, lambda it: {"z": it["y"].map({0: 7.5, 1: 2, 2: 4})}),
    "gaps": (2, lambda it: {"z": it["b"].where(it["y"] == 1)}),
    "one-hot": (3, lambda it: {f"z{i}": 1 * (it["y"] == i) for i in range(3)}),
    "class means": (2, lambda it: {"z": mean_label(it)}),
    "units": (0, lambda it: {"z": 1.8 * it["y"] + 32}),
    "logarithm": (0, lambda it: {"z": np.log(it["y"])}),
    "bands": (0, lambda it: {"z": pd.cut(it["y"], 3, labels=["low", "middle", "high"]).astype(str)}),
    "means": (0, lambda it: {"z": mean_label(it)}),
}


@pytest.mark.parametrize("way", RECODINGS)
def test_a_recoded_label_is_left_out_unless_it_is_named(table, way):
    n, recode = RECODINGS[way]
    clean, settings = classes(table, n) if n else table, {"repeats": 1, "score": None if n else "mae"}
    leaky = clean.assign(**(added := recode(clean)))
    assert ranking(leaky, "y", **settings) == ranking(clean, "y", **settings)
    assert list(load_data(leaky, "y", score=settings["score"])[0]) == list("abcde")
    kept = {"categorical" if way in ("words", "bands") else "numeric": list(added)}
    assert ranking(leaky, "y", **settings, **kept) != ranking(clean, "y", **settings)


DOUBTS = {
    "a strong number": (2, lambda it, rng: 5 * it["y"] + rng.random(N)),
    "a category with slips": (2, lambda it, rng: np.where((it["y"] == 1) ^ (rng.random(N) < 0.03), "sent", "held")),
    "a sum known afterwards": (2, lambda it, rng: it["y"] * (rng.random(N) < 0.7) * rng.uniform(9, 99, N)),
    "gaps filled by class": (
        2,
        lambda it, rng: np.where(rng.random(N) < 0.5, 4.9 + it["y"] / 5, rng.normal(5, size=N)),
    ),
    "a close estimate": (0, lambda it, rng: it["y"] + rng.normal(scale=0.2, size=N)),
    "a ratio": (0, lambda it, rng: (it["y"] / it["b"]).round(3)),
    "a part of the sum": (0, lambda it, rng: it["y"] - it["b"] - it["c"]),
}


@pytest.mark.parametrize("way", DOUBTS)
def test_two_readings_stop_the_study_and_the_words_for_each_work(cli, table, rng, way):
    n, make = DOUBTS[way]
    clean, flags = classes(table) if n else table, "--label y --measure gower --repeats 1" + " --score mae" * (not n)
    clean.to_csv("clean.csv", index=False)
    clean.assign(z=make(clean, rng)).to_csv("t.csv", index=False)
    stopped = cli(f"--dataset t.csv {flags}")
    assert (stopped.status, stopped.saved) == (2, None)
    leak, honest = map(shlex.split, re.findall(r"(--[\w ]+)\.", " ".join(stopped.err.split())))
    dropped, kept = (
        cli(f"--dataset t.csv {flags}", *words).saved["answers"]["T"]["ranking"] for words in (leak, honest)
    )
    assert dropped == cli(f"--dataset clean.csv {flags}").saved["answers"]["CLEAN"]["ranking"] != kept


def test_honest_predictors_stay(table, rng):
    labelled = classes(table)
    strong = labelled.assign(z=rng.normal(3 * labelled["y"]))
    all_strong = labelled.assign(**{name: rng.normal(9 * labelled["y"]) for name in "abcde"})
    for each in strong, all_strong:
        assert list(load_data(each, "y")[0]) == list(each.drop(columns="y"))
    assert list(load_data("uci:zoo")[0])[:2] == ["hair", "feathers"]


def test_a_key_of_the_matches_is_left_out(rng):
    names = ["".join(rng.choice(list("aeiklmnost"), 7)) for _ in range(30)]
    people = pd.DataFrame(
        {"name": names + [it[:3] + "o" + it[5:] for it in names[::-1]], "town": ["Ash", "Elm", "Oak"] * 20}
    )
    pairs, settings = [(i, 59 - i) for i in range(30)], {"measures": "tfidf-words"}
    keyed = people.assign(cluster=[f"c{min(i, 59 - i)}" for i in range(60)])
    assert ranking(keyed, matches=pairs, **settings) == ranking(people, matches=pairs, **settings)
    assert ranking(keyed, matches=pairs, categorical="cluster", **settings) != ranking(
        people, matches=pairs, **settings
    )


@pytest.mark.parametrize("truth", ["ratings", "triplets", "reference"])
def test_a_column_that_judgements_were_made_from_is_left_out(table, rng, truth):
    table, rows = table[:40], np.array([rng.choice(40, 3, replace=False) for _ in range(120)])
    gaps = np.abs(np.subtract.outer(*[table["y"].to_numpy()] * 2)) + 0.0
    first, second = gaps[rows[:, 0], rows[:, 1]], gaps[rows[:, 0], rows[:, 2]]
    judgements = {
        "ratings": pd.DataFrame({"one": rows[:, 0], "other": rows[:, 1], "rating": (20 - first).round(2)}),
        "triplets": np.where((first < second)[:, None], rows, rows[:, [0, 2, 1]])[abs(first - second) > 0.001],
        "reference": gaps.round(2),
    }
    settings = {truth: judgements[truth]}
    assert ranking(table.rename(columns={"y": "z"}), **settings) == ranking(table.drop(columns="y"), **settings)
