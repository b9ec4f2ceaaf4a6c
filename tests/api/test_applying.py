"""--apply, from the command to the file that it writes."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from scipy.spatial.distance import cdist
from scipy.stats import zscore

import simlab

PATIENTS = "--dataset patients.csv --label outcome --measure euclidean --drop admitted smoker job --repeats 1"


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def applied(suffix="csv"):
    [path] = Path("out").glob(f"applied_*.{suffix}")
    return path


@pytest.fixture
def customers(folder, root):
    table = pd.read_csv(root / "examples/customers.csv", dtype=str)
    table.to_csv("customers.csv", index=False)
    return table


def test_predictions_come_with_their_vote_and_nearest_records(cli, patients):
    known, new = patients.dropna()[:100], patients.dropna()[100:].drop(columns="outcome")
    known.to_csv("patients.csv", index=False)
    new.to_csv("new.csv", index=False)
    ran = cli(PATIENTS, "--apply", "new.csv")
    numbers = known[["age", "pressure", "weight"]]
    distances = cdist((new[numbers.columns] - numbers.mean()) / numbers.std(ddof=0), zscore(numbers))
    nearest, found = distances.argsort(axis=1)[:, :5], pd.read_csv(applied())
    votes = known["outcome"].to_numpy()[nearest] == found[["predicted"]].to_numpy()
    assert (ran.status, applied().stem) == (0, ran.files[0].stem.replace("eval", "applied"))
    assert list(found) == [*new, "predicted", "vote", "nearest_1", "nearest_2", "nearest_3", "distance"]
    assert (found["vote"].tolist(), found["vote"].min() > 0.5) == (pytest.approx(votes.mean(axis=1)), True)
    assert found.filter(like="nearest").to_numpy().tolist() == known["patient_id"].to_numpy()[nearest[:, :3]].tolist()


def test_on_the_dataset_no_record_votes_for_itself_and_one_without_a_label_is_predicted(cli, patients):
    patients.assign(outcome=patients["outcome"].mask(patients.index % 20 == 3)).to_csv("patients.csv", index=False)
    cli(PATIENTS, "--k", 1, "--apply")
    found = pd.read_csv(applied(), index_col="patient_id")
    assert (len(found), (found.index != found["nearest_1"]).all()) == (160, True)
    assert found["predicted"].tolist() == found["outcome"][found["nearest_1"]].tolist()


def test_cells_come_back_as_written_and_nothing_added_is_a_formula(cli):
    known = pd.DataFrame(
        {"id": [f"@{i}" for i in range(20)], "x": np.r_[0:10, 50:60] / 2, "label": ["=a"] * 10 + ["-b"] * 10}
    )
    known.to_csv("known.csv", index=False)
    cells = [["=1+1", " 007 ", "1.50", "a\rb"], ["NA", 'say "é"', "2.9e1", "-5\nmore"]]
    with Path("new.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows([["note", "vote", "X", "=rest"], *cells])
    ran = cli("--dataset known.csv --measure euclidean --apply new.csv")
    header, *rows = rows_of(applied())
    assert (header[:6], "'simlab_vote'" in ran.out) == (
        ["note", "vote", "X", "=rest", "predicted", "simlab_vote"],
        True,
    )
    assert [row[:7] for row in rows] == [[*cells[0], "'=a", "1.0", "'@3"], [*cells[1], "'-b", "1.0", "'@18"]]


@pytest.mark.parametrize("measure", ["auto", "tfidf-chars", "tfidf-chars:local=2"])
def test_a_list_comes_back_with_one_record_to_keep_of_each_entity(cli, customers, measure):
    customers.drop(columns="person").iloc[::-1].to_csv("raw.csv", index=False)
    ran = cli(f"--dataset customers.csv --matches person --measure {measure} --apply raw.csv")
    assert [row[:-2] for row in rows_of(applied())] == rows_of("raw.csv")
    found = pd.read_csv(applied(), index_col="id")
    assert (found.groupby("entity")["keep"].sum() == 1).all()
    filled = found.notna().sum(axis=1)
    assert (filled == filled.groupby(found["entity"]).transform("max"))[found["keep"]].all()
    pairs = simlab.load_results(ran.files[0]).best().link()
    assert found["entity"][pairs["id"]].tolist() == found["entity"][pairs["match"]].tolist()
    assert found["entity"].nunique() == len(found) - len({*pairs["id"], *pairs["match"]}) + pairs["entity"].nunique()


def test_between_two_tables_each_record_gets_its_match(cli, customers):
    firsts = ~customers["person"].duplicated()
    customers[firsts].to_csv("a.csv", index=False)
    customers[~firsts].to_csv("b.csv", index=False)
    cli("--dataset b.csv --against a.csv --matches person --measure tfidf-chars --apply")
    found, person = pd.read_csv(applied(), dtype=str).dropna(subset="match"), customers.set_index("id")["person"]
    assert (len(found) > 50, (person[found["match"]].to_numpy() == found["person"]).mean() > 0.9) == (True, True)


@pytest.mark.parametrize("measure", ["bm25", "auto", "tfidf-chars:local=2"])
def test_a_search_gives_a_trec_run_that_scores_as_the_study_did(cli, root, measure):
    data = root / "examples/questions"
    ran = cli(f"--measure {measure} --score map --dataset", data, "--apply", data / "queries.jsonl")
    grades = pd.read_table(data / "qrels/test.tsv", dtype=str)
    qrels = {
        query: dict(zip(it.iloc[:, 1], map(int, it.iloc[:, 2]), strict=True))
        for query, it in grades.groupby("query-id")
    }
    scores = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(
        pytrec_eval.parse_run(applied("trec").read_text().splitlines())
    )
    assert np.mean([it["map"] for it in scores.values()]) == pytest.approx(
        ran.saved["answers"]["QUESTIONS"]["ranking"][0]["mean"]
    )
    top = pd.read_csv(applied(), dtype=str)
    assert top.groupby("id").size().unique().tolist() == [10]
    assert top.iloc[0, [0, 2]].tolist() == applied("trec").read_text().split()[:3:2]


@pytest.mark.parametrize(
    ("flags", "said", "is_studied"),
    [
        (f"{PATIENTS} --apply absent.csv", "no file or folder absent.csv", False),
        ("--dataset penguins patients.csv --apply", "needs one dataset", False),
        (f"{PATIENTS} --apply short.csv", "lacks pressure", True),
        ("--dataset patients.csv --unlabelled --apply", "name just one", False),
        (f"{PATIENTS} --precision 0.9", "goes with --matches", False),
        (f"{PATIENTS} --transform pcoa --apply", "file of new ones", True),
    ],
)
def test_what_cannot_be_applied_is_named_and_nothing_is_written(cli, patients, flags, said, is_studied):
    patients.drop(columns="pressure").to_csv("short.csv", index=False)
    ran = cli(flags)
    assert (ran.status, said in ran.err, bool(ran.files), list(Path().glob("out/applied*"))) == (
        2,
        True,
        is_studied,
        [],
    )


def test_queries_that_a_run_cannot_hold_are_named(root):
    best = simlab.run_study(root / "examples/questions", measures="bm25").best()
    for ids, said in (["1", ""], "cannot hold the id ''"), (["a", "a"], "'a'"):
        with pytest.raises(simlab.InputError, match=said):
            best.to_trec(pd.DataFrame({"id": ids, "text": ["boil eggs", "flat tyre"]}))
    with pytest.raises(simlab.InputError, match="'a'"):
        best.apply(pd.DataFrame({"id": ["a", "a"], "text": ["boil eggs", "flat tyre"]}))
    with pytest.raises(simlab.InputError, match=r"queries\.jsonl"):
        best.nearest(root / "examples/questions")


def test_python_writes_what_the_command_writes_and_so_does_dask(cli, customers, cluster):
    simlab.run_study("customers.csv", matches="person", measures="auto", apply=True, out="here")
    cli("--dataset customers.csv --matches person --measure auto --apply --scheduler", cluster[0])
    assert applied().read_bytes() == next(Path("here").glob("applied_*.csv")).read_bytes()


@pytest.mark.parametrize("suffix", ["json", "jsonl", "parquet", "xlsx"])
def test_numbers_of_other_formats_come_back_as_written(cli, suffix):
    new = pd.DataFrame({"age": [50, 60], "pressure": [120, 130], "weight": [70.125, 80.5]})
    new["code"] = pd.array([2**53 + 1 if suffix != "xlsx" else 1, None], "Int64")
    if suffix.startswith("json"):
        new.to_json(f"new.{suffix}", orient="records", lines=suffix == "jsonl")
    else:
        new.to_parquet("new.parquet") if suffix == "parquet" else new.to_excel("new.xlsx", index=False)
    cli(PATIENTS, "--apply", f"new.{suffix}")
    assert [row[:4] for row in rows_of(applied())] == list(csv.reader(new.to_csv(index=False).splitlines()))


def test_a_record_that_the_study_could_not_read_gets_no_prediction(cli):
    smiles = ["C" * (1 + i // 2) + "NO"[i % 2] for i in range(20)]
    pd.DataFrame({"smiles": [*smiles, "xx("], "label": np.arange(21) % 2}).to_csv("m.csv", index=False)
    assert cli("--dataset m.csv --kind molecules --measure morgan --k 1 --apply").status == 0
    header, *rows = rows_of(applied())
    assert (header[4], rows[0][2] in ("0", "1"), rows[-1][:3]) == ("nearest_row_1", True, ["xx(", "0", ""])
