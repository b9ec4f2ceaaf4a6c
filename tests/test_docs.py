"""The manual's commands run, its links lead somewhere, and its catalogue is the code's."""

import doctest
import inspect
import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import simlab
from simlab.cli import read_study
from simlab.data.kinds import KINDS
from simlab.data.kinds.kind import kind_named
from simlab.experiment.planning.study import SETTINGS, flag
from simlab.similarities.catalogue.customs import customs_of
from simlab.similarities.lookup import catalogue

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]}
TUTORIAL = PAGES[ROOT / "docs/tutorial.md"]
"""Its steps build on each other, so they have a test of their own."""
COMMANDS = {
    found.partition(" #")[0].strip(): text
    for text in PAGES.values()
    if text is not TUTORIAL
    for found in re.findall(r"^python run\.py (?!--list)(.*)$", text.replace("\\\n", ""), re.MULTILINE)
}
# The others need the reader's own files, the network or minutes, so only their flags are checked.
SMALL = "examples/|uci:|gunpoint|penguins|mnist --measure euclidean --rivals"
QUICK = re.compile(rf"--(dataset|ratings) ({SMALL})(?!.*(sklearn-extra|--scheduler))")
SHOWN = {
    command: shown
    for text in PAGES.values()
    for command, shown in re.findall(r"```sh\npython run\.py (.*)\n```\n\n```text\n([^`]*)```", text)
    if QUICK.search(command) and text is not TUTORIAL
}


def copy_the_files_of(command):
    """The examples, and mine.py, which is the first block of Python on the command's page that is no session."""
    shutil.copytree(ROOT / "examples", "examples")
    if "mine.py" in command:
        Path("mine.py").write_text(re.search(r"```python\n(?!>>>)([^`]*)```", COMMANDS[command])[1])


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_of_the_manual_works(cli, monkeypatch, command):
    monkeypatch.setattr("sys.argv", ["run.py", *shlex.split(command)])
    assert read_study({}).datasets
    if QUICK.search(command) and command not in SHOWN:  # Those run below.
        copy_the_files_of(command)
        has_labels = not re.search(r"--(ratings|triplets|reference|matches|unlabelled|ask)|examples/questions", command)
        ran = cli("--repeats 1" if has_labels else "", *shlex.split(command))
        is_done = ran.saved["answers"] or ran.saved["agreement"] if ran.saved else Path("out/answers.csv").exists()
        assert (ran.status, bool(is_done)) == (0, True), ran.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)\s]+)\)", PAGES[page])):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.*)$", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings], anchor


def test_the_catalogue_page_has_every_measure_and_standard_rival():
    page = PAGES[ROOT / "docs/catalogue.md"].replace("\\|", "|")
    for name, measure in catalogue().items():
        assert f"| `{name}` | {inspect.getdoc(measure).splitlines()[0]} |" in page
    for kind in map(kind_named, KINDS):
        if standard := customs_of(kind).standard:
            assert f"| {kind.name} | {', '.join(f'`{name}`' for name in standard)} |" in page


def test_the_page_of_settings_is_what_the_code_writes():
    written = runpy.run_path(str(ROOT / "docs/site/settings.py"))["page"]()
    assert PAGES[ROOT / "docs/settings.md"] == written, "Run make settings."


def test_the_page_of_settings_gives_each_flag_the_constant_that_sets_it(monkeypatch):
    row = r"(?m)^\| `(--[a-z-]+).* \| `(.+)` \| `([A-Z_]+)` \| `(\w+)` \|$"
    rows = {found[0]: found[1:] for found in re.findall(row, PAGES[ROOT / "docs/settings.md"])}
    assert set(map(flag, SETTINGS)) | {"--columns", "--record"} == set(rows)
    assert rows["--dataset"] == ('["mnist", "adult"]', "DATASETS", "data")
    assert rows["--n-train"] == ("None", "N_TRAIN", "n_train")
    monkeypatch.setattr("sys.argv", ["run.py"])
    study = read_study({rows["--measure"][1]: ["gower"], rows["--time-gap"][1]: 3})
    assert (study.measures, study.time_gap) == (("gower",), 3)


def test_the_calibration_describes_every_simulated_study_in_the_benchmarks_words(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    rows = runpy.run_path(str(ROOT / "benchmarks/calibration.py"))["ROWS"].values()
    page = PAGES[ROOT / "docs/verdicts.md"]
    assert [row.title for row in rows if f"| {row.title} | {row.passes or 20} |" not in page] == []


@pytest.mark.parametrize(("command", "shown"), SHOWN.items(), ids=list(SHOWN))
def test_the_output_that_the_manual_shows_is_real(cli, command, shown):
    copy_the_files_of(command)
    ran = cli("", *shlex.split(command))
    assert ran.status == 0, ran.err
    assert set(shown.splitlines()) - {"…"} <= set(ran.out.splitlines())


def test_the_tutorial_runs_as_it_is_told(cli):
    ran = None
    for language, block in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL, re.DOTALL):
        if language == "python":
            Path("mine.py").write_text(block)
        elif block.startswith("python run.py"):
            ran = cli(block.removeprefix("python run.py"))
        elif language == "text":
            assert (ran.status, set(block.splitlines()) - {"…", *ran.out.splitlines()}) == (0, set())
    assert len(ran.files) == 6


def test_the_output_that_the_python_guide_shows_is_real(capsys):
    code, shown = re.search(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", PAGES[ROOT / "docs/python.md"]).groups()
    exec(code, {})
    assert set(shown.splitlines()) - {"…"} <= set(capsys.readouterr().out.splitlines())


def run_the_python_of(page, **scope):
    """Its blocks in turn. `scope` has what the page leaves to the reader."""
    shutil.copytree(ROOT / "examples", "examples")
    scope["simlab"] = simlab
    for block in re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs" / page], re.DOTALL):
        exec(block, scope)
    return scope


def test_the_python_guides_examples_run(folder):
    found = run_the_python_of("python.md")
    assert (found["matrix"].shape, found["across"].shape) == ((600, 600), (10, 168))
    assert found["search"].best_score_ > 0.9 < np.mean(found["predicted"] == found["y"][1::2])


def test_the_examples_of_search_and_matching_run(folder):
    found = run_the_python_of("search.md")
    person = pd.read_csv("examples/customers.csv", index_col="id")["person"]
    assert (list(found["found"]), len(found["found"])) == (["id", "rank", "neighbour", "distance"], 10 * 3)
    assert np.mean(person[found["pairs"]["id"]].to_numpy() == person[found["pairs"]["match"]].to_numpy()) > 0.7


def test_the_examples_of_using_the_winner_run(folder):
    found = run_the_python_of("using.md")
    assert (len(found["found"]), np.mean(found["predicted"] == found["table"]["outcome"][500:]) > 0.7) == (100, True)


def test_the_examples_of_auto_and_of_tuning_run(folder):
    X, y = load_iris(return_X_y=True)
    assert simlab.get_measure(run_the_python_of("auto.md", X=X, y=y)["auto"].chosen_)
    session = re.search(r"```python\n(.*?)```", PAGES[ROOT / "docs/tuning.md"], re.DOTALL)[1]
    assert doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "", "", 0)) == (0, 4)


def test_the_cure_for_a_shift_works(folder, mnist):
    images = mnist.take(np.arange(2))
    assert run_the_python_of("improving.md")["Centred"]()(images[0], np.roll(images[0], 2, axis=1) / 2) < 1e-6


def test_the_examples_of_figures_run(folder, patients):
    run_the_python_of("figures.md", table=patients, distance=lambda a, b: abs(a["age"] - b["age"]))
    assert Path("confusion.pdf").read_bytes().startswith(b"%PDF")
    assert "lambda ranks" in Path("report.html").read_text("utf-8")


def test_the_notebook_sees_the_edit(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    scope = {}
    for cell in json.loads(Path("first_study.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), scope)
    answer = scope["both"].answers["DATA"]
    assert answer.standing("distance#2").mean > answer.standing("distance").mean


def test_help_fits_a_screen_and_names_every_flag(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    texts = []
    for asked in "--help", "--help-all":
        monkeypatch.setattr("sys.argv", ["run.py", asked])
        with pytest.raises(SystemExit):
            read_study({})
        texts.append(capsys.readouterr().out)
    assert len(texts[0].splitlines()) <= 50 < len(texts[1].splitlines())
    assert set(re.findall(r"(?m)^  (--[a-z-]+)", texts[1])) <= set(re.findall(r"--[a-z-]+", texts[0]))
