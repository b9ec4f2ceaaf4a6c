"""The held-out F1 of `auto` and of the best standard rival, on public sets of matches.

    python benchmarks/matching.py FOLDER [NAME ...] [--precision P ...]

With --precision, it gives the held-out precision and recall of `auto` for each P instead.
FOLDER holds pyJedAI's D1 to D8 in pyjedai/, SecondString's files in secondstring/, and febrl/dataset1.csv.
"""

import argparse
import csv
from pathlib import Path

import pandas as pd

import simlab
from simlab.evaluation.threshold_words import shortfall

TWO_TABLES = {
    "Abt-Buy": ("D2", "abt.csv", "buy.csv"),
    "Amazon-Google": ("D3", "amazon.csv.gz", "gp.csv"),
    "DBLP-ACM": ("D4", "dblp.csv", "acm.csv"),
    "OAEI restaurants": ("D1", "rest1.csv", "rest2.csv"),
    "IMDb-TMDb": ("D5", "imdb.csv", "tmdb.csv"),
    "Walmart-Amazon": ("D8", "walmart.csv", "amazon.csv.gz"),
}
ONE_TABLE = "coraATDV", "restaurant", "censusText", "parks", "business", "birdScott2", "febrl"


def one_table(folder, name):
    if name == "febrl":
        table = pd.read_csv(folder / "febrl/dataset1.csv", skipinitialspace=True, dtype=str)
        return table.assign(entity=table.pop("rec_id").str.split("-").str[1]).rename(columns={"soc_sec_id": "social"})
    options = {"names": ["source", "entity", "text"], "encoding": "latin-1", "quoting": csv.QUOTE_NONE}
    return pd.read_table(folder / f"secondstring/{name}.txt", **options).drop(columns="source")


def dataset(folder, name):
    """The records, and the settings that give their matches."""
    if name in ONE_TABLE:
        return one_table(folder, name), {"matches": "entity", "log_level": "error"}
    part, *files = TWO_TABLES[name]
    first, second, matches = (str(folder / "pyjedai" / part / each) for each in (*files, "gt.csv"))
    return first, {"against": second, "matches": matches, "log_level": "error"}


def study(folder, name, **settings):
    records, truth = dataset(folder, name)
    return simlab.run_study(records, measures=["auto"], **truth, **settings)


def against_rivals(folder, name):
    (answer,) = study(folder, name, rivals="standard").answers.values()
    rival, verdict = next(iter((answer.against("auto")).items()))
    return [f"{answer.standing('auto').mean:.3f}", f"`{rival}` {answer.standing(rival).mean:.3f}", verdict.verdict]


def reached(folder, name, precision):
    (answer,) = study(folder, name, precision=precision).answers.values()
    it = answer.thresholds["auto"]
    return f"{it.precision:.3f}{', not supported' if shortfall(it) else ''} | {it.recall:.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=[*TWO_TABLES, *ONE_TABLE])
    parser.add_argument("--precision", nargs="+", type=float, default=[])
    arguments = parser.parse_args()
    for name in arguments.names:
        cells = [reached(arguments.folder, name, each) for each in arguments.precision]
        print(f"| {name} | {' | '.join(cells or against_rivals(arguments.folder, name))} |", flush=True)
