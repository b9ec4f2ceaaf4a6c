"""What was written against a release, or written by one, keeps working."""

import json
import platform
import shutil
from pathlib import Path

import pytest

from simlab import load_results

HERE = Path(__file__).parent
SECOND = HERE / "release_2"
FIGURES = {
    "table": ["patients_pcoa", "patients_isomap", "patients_diffusion", "patients_clusters", "patients_nearest"],
    "suite": ["overall_ranks", "overall_rivals", "overall_gaps", "overall_cost"],
    "series": ["gunpoint_pcoa", "gunpoint_medoids", "gunpoint_alignment", "gunpoint_nearest"],
    "text": ["messages_pcoa", "messages_confusion", "messages_nearest"],
    "matrix": ["sites_pcoa", "sites_confusion", "sites_clusters", "sites_nearest"],
}
"""For each results file of the second release, some of the figures that it gave."""


@pytest.mark.parametrize("name", ["program_1.py", "program_2.py"])
def test_a_program_for_a_release_runs(spawn, name):
    process = spawn(HERE / name)
    output = process.communicate()[0]
    assert (process.returncode, output.splitlines()[-1]) == (0, "All is well."), output


def contains(new, old):
    if isinstance(old, dict):
        return all(contains(new[key], value) for key, value in old.items())
    return all(map(contains, new, old)) and len(new) == len(old) if isinstance(old, list) else new == old


@pytest.mark.parametrize("name", ["results_1.json", "format_1.json", *(f"release_2/{each}.json" for each in FIGURES)])
def test_a_results_file_of_a_release_opens_whole(tmp_path, name):
    stored, again = (json.loads(path.read_bytes()) for path in (HERE / name, load_results(HERE / name).save(tmp_path)))
    assert contains(again, stored)


def test_a_results_file_of_the_first_release_is_reported_with_its_records(cli):
    shutil.copy(HERE / "results_1.json", ".")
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
