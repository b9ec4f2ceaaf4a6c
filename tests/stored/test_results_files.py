"""Results files that a release wrote open whole. Each folder is named after its commit, and is never edited."""

import json
import platform
import shutil
from pathlib import Path

import pytest

from simlab import compare, load_results, run_study

HERE = Path(__file__).parent
FIRST, SECOND, THIRD = (HERE / commit for commit in ("6f3b998", "0af9fcd", "0dcbc90"))
FIGURES = {
    "table": ["patients_pcoa", "patients_isomap", "patients_diffusion", "patients_clusters", "patients_nearest"],
    "suite": ["overall_ranks", "overall_rivals", "overall_gaps", "overall_cost"],
    "series": ["gunpoint_pcoa", "gunpoint_medoids", "gunpoint_alignment", "gunpoint_nearest"],
    "text": ["messages_pcoa", "messages_confusion", "messages_nearest"],
    "matrix": ["sites_pcoa", "sites_confusion", "sites_clusters", "sites_nearest"],
}
"""For each results file of the second release, some of the figures that it gave."""


def contains(new, old):
    if isinstance(old, dict):
        return all(contains(new[key], value) for key, value in old.items())
    return all(map(contains, new, old)) and len(new) == len(old) if isinstance(old, list) else new == old


@pytest.mark.parametrize("file", sorted(HERE.glob("*/*.json")), ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_results_file_of_a_release_opens_whole(tmp_path, file):
    stored, again = (json.loads(path.read_bytes()) for path in (file, load_results(file).save(tmp_path)))
    assert contains(again, stored)


def test_a_study_that_named_columns_of_records_with_none_still_gives_its_measure(tmp_path):
    stored = json.loads((SECOND / "series.json").read_bytes())
    stored["study"] |= {"drop": ["id"]}
    shutil.copytree(SECOND, tmp_path, dirs_exist_ok=True)
    (tmp_path / "series.json").write_text(json.dumps(stored))
    assert load_results(tmp_path / "series.json").best("euclidean").name == "euclidean"


def test_a_results_file_of_the_first_release_is_reported_with_its_records(cli):
    shutil.copy(FIRST / "results_1.json", ".")
    Path("mine.py").write_text('def distance(a, b, unit=1):\n    return max(0, a["age"] - b["age"]) / unit\n')
    ran = cli("results_1.json", analysis=True)
    assert (ran.status, "plt_patients_pcoa" in ran.out, "Warning" in ran.out) == (0, True, False)
    assert "distance:unit=10" in next(Path().glob("report_*.html")).read_text("utf-8")


@pytest.mark.parametrize("name", FIGURES)
def test_a_results_file_of_the_second_release_gives_its_summary_and_tables(name):
    stored, results = json.loads((SECOND / f"{name}.json").read_bytes()), load_results(SECOND / f"{name}.json")
    first = (stored["overall"] or next(iter(stored["answers"].values())))["ranking"][0]["measure"]
    assert first in results.summary()
    means = results.to_frame().set_index(["dataset", "algorithm", "transformation", "measure", "metric"])["mean"]
    for key, row in stored["results"].items():
        for measure, cell in row.items():
            for metric, scores in cell["metrics"].items():
                assert means[*key.rsplit("_", 2), measure, metric] == scores["mean"]
    latex = results.to_latex()
    assert all(rf"\label{{tab:scores-{dataset.lower()}}}" in latex for dataset in stored["datasets"])
    assert len(results.predictions()) == sum(len(each["record"]) for each in stored["predictions"].values())


@pytest.mark.parametrize("name", FIGURES)
def test_a_results_file_of_the_second_release_is_reported_with_its_figures(cli, name):
    shutil.copytree(SECOND, ".", dirs_exist_ok=True)
    stored = json.loads(Path(f"{name}.json").read_bytes())
    ran = cli(f"{name}.json", analysis=True)
    assert ran.status == 0, ran.err
    page = next(Path().glob("report_*.html")).read_text("utf-8")
    assert all(measure in page for facts in stored["datasets"].values() for measure in facts["measures"])
    assert [each for each in FIGURES[name] if not any(Path().glob(f"plt_{each}_*.png"))] == []
    assert page.count("data:image/") >= len(FIGURES[name])
    # A user's file is known by its syntax tree, which each version of Python spells in its own way.
    if stored["environment"]["python"].split(".")[:2] == list(platform.python_version_tuple()[:2]):
        assert "Warning" not in ran.out + ran.err


TRUTHS = {
    "classes": "plt_points_pcoa",
    "quantity": "plt_points_estimates",
    "ratings": "plt_points_judgements",
    "triplets": "plt_points_judgements",
    "reference": "plt_points_judgements",
    "relevance": "plt_queries_judgements",
    "matches": "plt_things_judgements",
    "nothing": "plt_points_judgements",
}
"""For each results file of the third release, a figure that it gave."""


@pytest.mark.parametrize(("truth", "figure"), TRUTHS.items())
def test_a_results_file_of_each_truth_is_reported(cli, truth, figure):
    shutil.copytree(THIRD, ".", dirs_exist_ok=True)
    (facts,) = json.loads(Path(f"{truth}.json").read_bytes())["datasets"].values()
    ran = cli(f"{truth}.json", analysis=True)
    assert (ran.status, figure in ran.out) == (0, True), ran.err
    page = Path("report.html").read_text("utf-8")
    assert all(name in page for name, measure in facts["measures"].items() if measure["shown"])


@pytest.mark.parametrize(
    ("truth", "data", "settings"),
    [
        ("classes", "points.csv", {"repeats": 1, "measures": "manhattan"}),
        ("ratings", "points.csv", {"ratings": "ratings.csv", "measures": "manhattan"}),
        ("triplets", "points.csv", {"triplets": "triplets.csv", "measures": "manhattan"}),
        ("reference", "points.csv", {"reference": "variables.csv", "measures": "manhattan"}),
        ("relevance", "queries.csv", {"against": "documents.csv", "relevance": "grades.csv", "measures": "indel"}),
        ("matches", "things.csv", {"matches": "thing", "measures": "jaro-winkler"}),
    ],
)
def test_a_stored_study_is_compared_with_a_new_one(monkeypatch, truth, data, settings):
    monkeypatch.chdir(THIRD)
    old, new = load_results(f"{truth}.json"), run_study(data, **settings)
    (both,), (before,) = compare(old, new).answers.values(), old.answers.values()
    assert set(both.measures) == {*before.measures, settings["measures"]}
    assert [both.standing(name).mean for name in before.measures] == [each.mean for each in before.ranking]
