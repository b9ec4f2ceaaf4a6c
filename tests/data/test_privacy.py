"""A results file holds no record's contents. The report shows them, and says so."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

TEXT = "--measure levenshtein jaro-winkler"
STUDIES = {
    "labels": "--dataset people.csv --label kind --measure gower mine.py:fussy --repeats 1",
    "texts": f"--dataset people.csv --label kind --column name {TEXT} --repeats 1",
    "quantity": "--dataset people.csv --label age --score mae --measure gower euclidean --repeats 1",
    "ratings": f"--dataset people.csv --column name --ratings ratings.csv {TEXT}",
    "inline ratings": f"--ratings inline.csv {TEXT}",
    "triplets": f"--dataset people.csv --column name --triplets triplets.csv {TEXT}",
    "relevance": f"--dataset people.csv --against people.csv --column name --relevance ratings.csv {TEXT}",
    "matches": "--dataset people.csv --matches person --measure auto tfidf-chars",
    "nothing": "--dataset people.csv --unlabelled --measure gower euclidean",
    "no texts": f"--dataset people.csv --column name --unlabelled {TEXT}",
}
FUSSY = """
from simlab import Norm

class fussy(Norm):
    def encode(self, records):
        if len(records) == 15:  # The test records, which the check does not reach.
            raise ValueError(f"Cannot place {records['street'].iloc[0]}")
        return records[["age"]].to_numpy(float)
"""


@pytest.fixture
def people(folder, rng):
    """Each private word has qxqj in it, in either case."""
    names = [
        f"{''.join(rng.choice(list('aeilnost'), 6))} Zqxqj{''.join(rng.choice(list('aeilnost'), 4))}" for _ in range(60)
    ]
    streets = rng.choice(["Aqxqj Road", "aqxqj road", "Bqxqj Lane", "Cqxqj Way", "Qxqj1", "qXQJ1"], 60)
    table = pd.DataFrame(
        {"name": names, "street": streets, "age": rng.permutation(60) + 0.5, "kind": rng.choice(["x", "y"], 60)}
    )
    table.assign(person=rng.permutation(60) // 2).to_csv("people.csv", index=False)
    rows = np.array([rng.choice(60, 3, replace=False) for _ in range(80)])
    rated = pd.DataFrame({"a": rows[:, 0], "b": rows[:, 1], "rating": rng.integers(1, 5, 80)})
    rated.to_csv("ratings.csv", index=False)
    rated.assign(a=np.take(names, rows[:, 0]), b=np.take(names, rows[:, 1])).to_csv("inline.csv", index=False)
    pd.DataFrame(rows, columns=["anchor", "closer", "farther"]).to_csv("triplets.csv", index=False)
    Path("mine.py").write_text(FUSSY)
    return table


@pytest.mark.parametrize("study", STUDIES)
def test_only_the_report_shows_records(cli, people, study):
    ran = cli(STUDIES[study], "--group", "none") if "--label" in STUDIES[study] else cli(STUDIES[study])
    assert ran.saved["answers"] or ran.saved["details"]
    assert "qxqj" not in ran.files[0].read_text("utf-8").lower()
    assert cli("", analysis=True).status == 0
    page = next(Path("out").glob("report*.html")).read_text("utf-8")
    assert page.index("can show the contents of your records") < page.index('id="answer"')
    assert any(each in page for each in [*people["name"], "Bqxqj Lane"])


def test_a_report_without_its_data_lists_ids(cli, people):
    cli(STUDIES["matches"])
    Path("people.csv").unlink()
    assert cli("", analysis=True).status == 0
    page = next(Path("out").glob("report*.html")).read_text("utf-8")
    assert ("Zqxqj" in page, bool(re.search(r'"name":"(id|record) \d+"', page))) == (False, True)
