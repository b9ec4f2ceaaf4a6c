"""Every truth goes through the one plan and the one driver."""

import json
import re
import shutil
import signal
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab import InputError, run_study
from simlab.evaluation import SCORES
from simlab.evaluation.cases import Cases
from simlab.evaluation.score import get_score
from simlab.experiment.planning.applicable import EVERY_STUDY
from simlab.experiment.planning.study import SETTINGS
from simlab.similarities import index
from simlab.truths import TRUTHS
from simlab.truths.truth import truth_named

STUDIES = {
    "classes": "--dataset points.csv --repeats 1",
    "quantity": "--dataset points.csv --label e --drop label --score mae --repeats 1",
    "ratings": "--dataset points.csv --ratings ratings.csv",
    "triplets": "--dataset points.csv --triplets triplets.csv",
    "reference": "--dataset points.csv --reference variables.csv",
    "relevance": "--dataset queries.csv --against documents.csv --relevance grades.csv",
    "matches": "--dataset things.csv --matches thing",
    "answers": "--dataset things.csv --drop thing --answers answered.csv",
    "unlabelled": "--dataset points.csv --unlabelled",
}
# Once its check is over, it stalls while the folder "hold" exists.
HOLDING = """
import inspect, time
from pathlib import Path
import numpy as np
from simlab import Measure

class mine(Measure):
    def encode(self, records):
        while Path({hold!r}).exists() and not any(each.function == "make_plan" for each in inspect.stack(0)):
            Path({hold!r}, "held").touch()
            time.sleep(0.05)
        rows = super().encode(records)
        return rows[:, :2] if rows.ndim == 2 else np.array([[len(text), text.count("e")] for text in rows], float)

    def pairwise(self, a, b):
        return np.abs(a[:, None] - b).sum(axis=2)
"""
NUMBERS = "results", "answers", "agreement", "details", "predictions"


@pytest.fixture(autouse=True)
def files(folder, root):
    for file in (root / "tests/stored/0dcbc90").glob("*.csv"):
        shutil.copy(file, folder)
    things = pd.read_csv("things.csv")
    pairs = things.merge(things, how="cross").query("id_x < id_y and (thing_x == thing_y or index % 20 == 0)")
    pairs[["id_x", "id_y"]].assign(answer=pairs["thing_x"] == pairs["thing_y"]).to_csv("answered.csv", index=False)
    Path("mine.py").write_text(HOLDING.format(hold=str(folder / "hold")))


def command(truth):
    built_in = "tfidf-chars:local=2" if truth in ("relevance", "matches", "answers") else "cosine"
    tuned = "" if truth in ("classes", "quantity", "unlabelled") else "auto"
    return f"{STUDIES[truth]} --measure {built_in} {tuned} mine.py:mine"


def numbers(saved):
    return {field: saved[field] for field in NUMBERS}


def reused_and_left(ran):
    return tuple(map(int, re.search(r"Reused (\d+) scores? from the cache, with (\d+) left", ran.out).groups()))


def test_each_truth_has_a_study_here():
    assert STUDIES.keys() == TRUTHS.keys()


@pytest.mark.parametrize("truth", STUDIES)
def test_a_killed_study_resumes_and_is_then_reused(cli, spawn, root, wait_for, truth):
    Path("hold").mkdir()
    process = spawn(root / "run.py", *command(truth).split(), "--jobs", 1)
    wait_for(lambda: Path("hold/held").exists() or process.poll() is not None)
    assert process.poll() is None
    process.send_signal(signal.SIGKILL)
    process.wait()
    shutil.rmtree("hold")
    resumed, again = cli(command(truth)), cli(command(truth))
    reused, left = reused_and_left(resumed)
    assert (reused > 0, left > 0, reused_and_left(again)) == (True, True, (reused + left, 0))
    assert numbers(resumed.saved) == numbers(again.saved) == numbers(cli(command(truth), "--no-cache").saved)


def test_one_job_two_jobs_and_dask_give_the_same_numbers(cli, cluster):
    for truth in STUDIES:
        ways = ["--jobs", 1], ["--jobs", 2], ["--scheduler", cluster[0]]
        first, *others = runs = [cli(command(truth), "--no-cache", *way) for way in ways]
        assert [each.status for each in runs] == [0, 0, 0], truth
        assert [numbers(each.saved) for each in others] == [numbers(first.saved)] * 2, truth


def test_the_cache_sees_other_judgements_another_score_and_another_seed(cli):
    study = f"{STUDIES['ratings']} --measure minkowski:p=1,3"
    first = cli(study)
    assert "Reused" not in cli(study, "--seed", 1).out
    ratings = pd.read_csv("ratings.csv")
    ratings.assign(rating=-ratings["rating"]).to_csv("ratings.csv", index=False)
    reversed_ = cli(study)
    assert "Reused" not in reversed_.out
    assert (
        first.saved["answers"]["POINTS"]["ranking"][0]["mean"]
        > 0
        > reversed_.saved["answers"]["POINTS"]["ranking"][0]["mean"]
    )
    cli(command("matches"))
    assert "Reused" not in cli(command("matches"), "--score", "ap").out


@pytest.mark.parametrize("measure", ["euclidean", "euclidean:local=2"])
def test_a_search_keeps_to_its_memory_budget(rng, measure):
    """Each query's 1,000 nearest would take 48 MB, and all the distances 36 MB."""
    queries, documents = rng.normal(size=(3000, 2)), rng.normal(size=(1500, 2))
    how = {
        "against": documents,
        "relevance": [(i, i // 2, 1) for i in range(3000)],
        "measures": measure,
        "score": "map",
    }
    roomy = run_study(queries, **how)
    tracemalloc.start()
    tight = run_study(queries, **how, memory=0.02)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (peak < 20e6, tight.results) == (True, roomy.results)


@pytest.mark.parametrize(
    ("truth", "words"),
    [
        ("ratings", "--time-gap 2"),
        ("ratings", "--ties lowest"),
        ("ratings", "--clusters 3"),
        ("ratings", "--repeats 5"),
        ("triplets", "--group label"),
        ("reference", "--transform pcoa"),
        ("relevance", "--k 3"),
        ("matches", "--label thing"),
        ("matches", "--complete"),
        ("matches", "--ask 5"),
        ("answers", "--tune"),
        ("answers", "--precision 0.9"),
        ("answers", "--oracle mine.py:mine"),
        ("unlabelled", "--tune"),
        ("unlabelled", "--score accuracy"),
        ("quantity", "--ties lowest"),
        ("classes", "--against documents.csv"),
        ("classes", "--clusters 3"),
        ("classes", "--components 3"),
    ],
)
def test_a_setting_that_does_not_apply_is_refused_by_name_before_any_work(cli, truth, words):
    ran = cli(f"{STUDIES[truth]} {words}")
    assert (ran.status, ran.err.startswith(f"Error: {words.split()[0]} "), ran.out, ran.files) == (2, True, "", [])


def test_a_setting_must_apply_to_some_dataset_of_a_suite(cli, root):
    for name in "a", "b":
        shutil.copytree(root / "examples/questions", f"suite/{name}")
    assert "--k does not apply to a study with --relevance" in cli("--dataset suite --measure bm25 --k 3").err
    assert "--group does not apply" in cli("--dataset things.csv:matches=thing,group=id").err
    assert "--numeric reads a --dataset" in cli("--numeric a --ratings", root / "examples/rated_names.csv").err
    mixed = cli("--dataset points.csv things.csv:matches=thing --k 3 --measure cosine indel").saved
    assert (mixed["procedures"]["POINTS"]["ks"], mixed["answers"]["THINGS"]["score"]) == ([3], "f1")


def test_every_setting_applies_to_some_truth_and_every_score_is_a_function():
    declared = EVERY_STUDY.union(TRUTHS.keys() & SETTINGS.keys(), *(truth_named(name).settings for name in TRUTHS))
    assert declared == SETTINGS.keys()
    assert all(callable(get_score(name.replace("@K", "@3")).observe) for name in SCORES)


@pytest.mark.parametrize("truth", ["ratings", "matches", "unlabelled"])
def test_a_study_without_labels_saves_no_sizes_classes_or_k(cli, truth):
    saved = cli(command(truth)).saved
    (facts,), (procedure,) = saved["datasets"].values(), saved["procedures"].values()
    searches = [each["search"] for each in procedure["measures"].values() if each["search"]]
    assert (saved["study"]["sizes"], facts["classes"], procedure["ks"]) == ({}, [], [])
    assert [tried["ks"] for each in searches for tried in each["candidates"] if tried["ks"]] == []


def test_comparing_two_studies_of_ratings_keeps_the_figure_and_the_cases():
    a, b, both = (
        run_study("points.csv", ratings="ratings.csv", measures=it) for it in ("cosine", "l0", ["cosine", "l0"])
    )
    compared = simlab.compare(a, b)
    panels = [sorted(it.details["POINTS"].plot.panels, key=lambda panel: panel.title) for it in (compared, both)]
    assert panels[0] == panels[1]
    assert Cases.unpacked(compared.details["POINTS"].cases).wins == Cases.unpacked(both.details["POINTS"].cases).wins
    assert list(compared.figures()) == ["points_judgements"]


def test_judgements_in_memory_leave_no_command_and_records_load_without_labels():
    in_file, in_memory = (run_study("points.csv", ratings=it) for it in ("ratings.csv", pd.read_csv("ratings.csv")))
    assert (in_memory.command, in_memory.results) == (None, in_file.results)
    assert in_file.command == "python run.py --dataset points.csv --ratings ratings.csv"
    assert json.loads(in_memory.save().read_text())["command"] is None
    records, labels = simlab.load_data("variables.csv", unlabelled=True)
    assert (records.to_numpy().tolist(), labels) == (pd.read_csv("variables.csv")[["a", "b"]].to_numpy().tolist(), None)


def test_a_slow_rival_is_left_out_by_sizes_and_never_by_the_clock(rng, monkeypatch):
    def absent(length):
        texts = ["".join(rng.choice(list("abc "), length)) for _ in range(40)]
        how = {"measures": "tfidf-chars", "rivals": "standard", "matches": [(i, i + 1) for i in range(0, 40, 2)]}
        return set(run_study(texts, **how).procedures["DATA"].left_out)

    monkeypatch.setattr("simlab.truths.searches.RIVAL_SECONDS", 0.01)
    assert absent(2000) == {"normalised-levenshtein", "jaro-winkler"}
    monkeypatch.setattr(index.timeit, "repeat", lambda *_, **__: [2.0])  # A very busy machine.
    assert absent(30) == set()
    monkeypatch.setattr(index, "MOST_SECONDS", 1)
    with pytest.raises(InputError, match=r"normalised-levenshtein cannot run on DATA\. It would take"):
        absent(30)


@pytest.mark.parametrize(
    ("words", "cells"),
    [
        ("--dataset points.csv", 1),
        ("--dataset uci:iris", 1),
        ("--dataset points.csv --transform all", 4),
        ("--dataset points.csv --transform all --algorithm all", 12),
        ("--dataset penguins", 12),
    ],
)
def test_the_whole_grid_is_the_default_only_for_the_classic_datasets(cli, words, cells):
    saved = cli(words, "--measure", "euclidean", "--repeats", 1).saved
    (answer,) = saved["answers"].values()
    assert (len(saved["results"]), answer["cell"].endswith("_KNN_None")) == (cells, True)


def test_the_report_of_one_cell_still_draws_each_measures_embedding(rng):
    results = run_study(rng.normal(size=(40, 3)), np.arange(40) % 2, measures=["euclidean", "cosine"])
    titles = [axes.get_title() for axes in results.figures("embeddings")["data_pcoa"].figure.axes]
    assert (list(results.results), [it.split()[0] for it in titles]) == (["DATA_KNN_None"], ["euclidean", "cosine"])


def test_a_study_in_which_no_measure_can_run_ends_with_the_reason(cli):
    ran = cli(STUDIES["matches"], "--measure", "auto", "--memory", 0.0001)
    assert (ran.status, "auto: Learning the weights needs a memory budget" in ran.err, ran.files) == (2, True, [])


@pytest.mark.parametrize("truth", [each for each in STUDIES if each not in ("answers", "unlabelled")])
def test_a_candidate_that_does_not_suit_the_records_is_passed_over(cli, truth):
    Path("picky.py").write_text(
        "from simlab.lib import Skip\nfrom mine import mine\n\n"
        "class picky(mine):\n"
        "    def __init__(self, q=1): self.q = q\n"
        "    def fit(self, records, labels=None):\n"
        "        if self.q == 2: raise Skip('Not this one.')\n"
        "        return self\n"
    )
    plain, tuned = (cli(f"{STUDIES[truth]} --rivals none --measure picky.py:picky:q={q}") for q in ("1,3", "1,2,3"))
    [[expected], [found]] = (
        [it["ranking"][0]["mean"] for it in ran.saved["answers"].values()] for ran in (plain, tuned)
    )
    assert (tuned.status, found) == (0, expected)
