import runpy
import shlex
import shutil

import pytest


@pytest.mark.parametrize(
    ("file", "name"), [("patients.py", "distance"), ("mahalanobis.py", "Mahalanobis"), ("capped.py", "capped")]
)
def test_an_example_measure_runs_as_its_docstring_says(cli, root, file, name):
    shutil.copytree(root / "examples", "examples")
    command = next(line for line in (root / "examples" / file).read_text().splitlines() if "python run.py" in line)
    ran = cli("", *shlex.split(command)[2:], "--transform", "none", "--repeats", 2)
    assert ran.status == 0
    assert next(iter(ran.saved["results"].values()))[name]["metrics"]["accuracy"]["mean"] > 0.8
    assert f"{name} ranks" in " ".join(ran.out.split())


def test_the_api_example_runs(root, capsys):
    assert runpy.run_path(str(root / "examples/from_python.py"))["search"].best_score_ > 0.9
    assert "relative ranks" in capsys.readouterr().out


@pytest.mark.parametrize(("file", "name"), [("texts.py", "consonants"), ("baskets.py", "beyond_staples")])
def test_the_examples_measure_on_text_or_sets_ranks_first(root, file, name):
    assert runpy.run_path(str(root / "examples" / file))["results"].answers["DATA"].ranking[0].measure == name


@pytest.mark.parametrize(("file", "worst"), [("matrices.py", "raw"), ("objects.py", "by_size")])
def test_the_examples_without_a_table_run(root, file, worst):
    assert runpy.run_path(str(root / "examples" / file))["results"].answers["DATA"].ranking[-1].measure == worst
