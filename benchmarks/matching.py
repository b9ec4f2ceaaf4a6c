"""The held-out F1 of `auto` and of the best standard rival, on public sets of matches.

    python benchmarks/matching.py FOLDER [NAME ...]

FOLDER holds pyJedAI's D1 to D8 in pyjedai/, SecondString's files in secondstring/, and febrl/dataset1.csv.
"""

import csv
import sys
from pathlib import Path

import pandas as pd

import simlab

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


def study(folder, name):
    settings = {"measures": ["auto"], "rivals": ["standard"], "log_level": "error"}
    if name in ONE_TABLE:
        return simlab.run_study(one_table(folder, name), matches="entity", **settings)
    part, *files = TWO_TABLES[name]
    first, second, matches = (str(folder / "pyjedai" / part / each) for each in (*files, "gt.csv"))
    return simlab.run_study(first, against=second, matches=matches, **settings)


if __name__ == "__main__":
    for name in sys.argv[2:] or (*TWO_TABLES, *ONE_TABLE):
        results = study(Path(sys.argv[1]), name)
        (answer,) = results.answers.values()
        scores = {each: cell.mean for each, cell in results.results[answer.cell].items() if cell.metrics}
        auto, best = scores.pop("auto"), max(scores, key=scores.get)
        verdict = answer.against("auto")[best].verdict
        print(f"| {name} | {auto:.3f} | `{best}` {scores[best]:.3f} | {verdict} |", flush=True)
