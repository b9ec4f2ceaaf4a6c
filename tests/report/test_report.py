import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from simlab import load_results, run_analysis, run_study
from simlab.evaluation.steps import Draw
from simlab.experiment.figures import reload
from simlab.report.style import panels, styled
from simlab.truths.model_steps import Cluster

HOSTILE = ["<script>alert(1)</script>", "=1+1", "$x_1$ $\\bad$", "[red]\x1b[31m", "a/b|_c", "患者 Ж"]
SMALL = "--dataset patients.csv --label outcome --repeats 2"


def written(ran):
    return {
        re.sub(r"_\d{8}-\d{6}(_\d+)?", "", Path(line).name): Path(line)
        for line in ran.out.splitlines()
        if line.startswith("out")
    }


@pytest.fixture
def hostile(cli, patients):
    table = patients.drop(columns=["patient_id", "admitted"])
    table["outcome"] = np.array(HOSTILE)[table["age"] // 12 - 1 - (table["age"] > 83)]
    table["job"] = table["job"].replace("clerk", "<img src=x onerror=alert(1)>")
    table.set_axis(HOSTILE, axis=1).to_csv("=1+1 <i>[red]$x_1$.csv", index=False)
    ran = cli(
        "--transform none pcoa --label", HOSTILE[-1], "--numeric", HOSTILE[0], "--dataset", "=1+1 <i>[red]$x_1$.csv"
    )
    drawn = cli("", analysis=True)
    assert (ran.status, drawn.status) == (0, 0)
    return ran, written(drawn)


def test_names_stay_text_in_the_terminal_the_tables_and_the_file_names(hostile):
    ran, files = hostile
    assert "\x1b" not in ran.out
    assert "[red]\\x1b[31m" in ran.out
    assert "=1+1 <I>[RED]$X_1$: k-NN" in ran.out
    assert "plt_1-1-i-red-x_1_pcoa.png" in files
    assert {row["dataset"] for row in csv.DictReader(files["tables.csv"].read_text("utf-8").splitlines())} == {
        "'=1+1 <I>[RED]$X_1$"
    }
    assert r"=1+1 \<I\>\[RED\]\$X\_1\$" in files["tables.md"].read_text("utf-8")
    assert r"=1+1 \textless{}i\textgreater{}{[}red{]}\$x\_1\$" in files["tables.tex"].read_text("utf-8")


def test_a_long_title_is_wrapped_without_being_read_as_mathematics():
    with styled():
        figure, _ = panels("From $_to_$ or $\\bad$, " * 8, 1)
        figure.draw_without_rendering()
        assert figure.get_suptitle().count("$\\bad$") == 8
        assert figure.texts[0].get_window_extent().width < figure.bbox.width


def test_the_report_is_inert_and_fits_a_phone(hostile, visit):
    with visit(hostile[1]["report.html"], 380) as page:
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.locator("main script:not([type]), i, [onerror], img:not([src^='data:'])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        text, card = page.inner_text("body"), page.inner_text(".explorer .itself")
    assert card.startswith("line ")
    assert HOSTILE[0] in card
    for name in HOSTILE[0], HOSTILE[-1], "<img src=x onerror=alert(1)>", "=1+1 <I>[RED]$X_1$":
        assert name in text


def test_the_analysis_reuses_what_the_run_computed(cli, monkeypatch):
    cli(f"{SMALL} --transform all --algorithm all")
    monkeypatch.setattr(Draw, "take", lambda *_: pytest.fail("An embedding was computed again."))
    monkeypatch.setattr(Cluster, "take", lambda *_: pytest.fail("A clustering was computed again."))
    names = "pcoa isomap diffusion clusters confusion nearest weights"
    expected = {f"plt_patients_{name}.{suffix}" for name in names.split() for suffix in ("png", "pdf")}
    expected |= {"paper.tex", "paper.bib", "predictions.csv", "cases_patients.csv"}
    assert set(written(cli("", analysis=True))) == expected | {"tables.csv", "tables.md", "tables.tex", "report.html"}


def test_it_works_with_no_results_and_on_images(cli):
    files = written(cli("--dataset mnist --n-train 100 --n-test 40 --transform none", analysis=True))
    assert {f"plt_mnist_{name}.png" for name in ("pcoa", "isomap", "profiles", "nearest")} < set(files)
    assert "gradients ranks first of 4 on MNIST" in files["report.html"].read_text("utf-8")


def test_figures_are_chosen_by_constant_or_flag(cli, monkeypatch):
    cli("--preset lecture")
    monkeypatch.setattr(run_analysis, "FIGURES", ["circles", "projection"])
    assert set(written(cli("", analysis=True))) == {
        f"plt_{name}.{suffix}" for name in ("circles", "penguins_random-projection") for suffix in ("png", "pdf")
    }
    ran = cli("--figure clusters --columns Flipper_length_mm bill_length_mm", analysis=True)
    assert set(written(ran)) == {"plt_penguins_clusters.png", "plt_penguins_clusters.pdf"}
    for flags, message in [
        ("--figure clusters --columns a b", "bill_length_mm"),
        ("--figure nearest --record 3", "no record 3"),
        ("--figure pie", "embeddings, projection"),
        ("--figure profiles", "No figure could be drawn"),
        ("--figure ranks", "No figure could be drawn"),
        ("gone.json", "Cannot read gone.json"),
    ]:
        ran = cli(flags, analysis=True)
        assert (ran.status, message in ran.err) == (2, True)


def test_what_changed_since_the_run_is_not_drawn(cli, patients):
    Path("mine.py").write_text("def mine(a, b): return abs(a[1] - b[1])")
    cli(SMALL, "--transform", "none", "--measure", "mine.py:mine")
    Path("mine.py").write_text("def mine(a, b): return abs(a[2] - b[2])")
    assert "mine is left out" in cli("--figure nearest", analysis=True).out
    patients.head(99).to_csv("patients.csv", index=False)
    ran = cli("", analysis=True)
    assert "patients.csv has changed" in ran.out
    assert "patients.csv has changed" in written(ran)["report.html"].read_text("utf-8")
    assert "plt_patients_pcoa.png" not in written(ran)


@pytest.mark.parametrize("beside", [False, True])
def test_a_moved_results_file_finds_the_files_that_moved_with_it(cli, folder, patients, beside):
    Path("mine.py").write_text("def mine(a, b): return abs(a['age'] - b['age'])")
    data = folder / "patients.csv" if beside else "patients.csv"
    words = "--label outcome --repeats 1 --transform none --algorithm knn --measure mine.py:mine gower --dataset"
    [file] = cli(words, data).files
    moved = Path("moved" if beside else "moved/out")
    moved.mkdir(parents=True)
    for each in "patients.csv", "mine.py":
        shutil.move(each, "moved")
    patients.head(99).to_csv("patients.csv", index=False)  # Another file now has its old place.
    figures = load_results(shutil.move(file, moved)).figures("nearest")
    drawn = figures["patients_nearest"]
    assert [text.get_text() for text in drawn.figure.axes[0].texts[:2]] == ["mine (yours)", "gower"]
    assert f"nearest to id {patients['patient_id'][0]}, line 2," in drawn.title


@pytest.mark.parametrize(
    ("asked", "line", "warns"),
    [("id 12", 13, False), ("12", 14, True), ("line 20", 20, False), ("ID 7, line 8", 8, False), ("160", 161, False)],
)
def test_a_record_is_asked_for_by_its_id_its_line_or_its_number(cli, patients, asked, line, warns):
    patients.assign(patient_id=range(1, 161)).to_csv("patients.csv", index=False)
    cli(SMALL, "--measure", "gower", "--rivals", "none")
    ran = cli("--record", asked, analysis=True)
    page = written(ran)["report.html"].read_text("utf-8")
    assert (f"the nearest to id {line - 1}, line {line}," in page, "ask for 'id 12'" in ran.out) == (True, warns)
    assert f'"chosen":{line - 2},' in page


def test_a_test_record_is_asked_for_as_the_page_names_it():
    results = run_study("gunpoint", measures="euclidean", rivals="none")
    figure = results.figures("nearest", record="test line 7")["gunpoint_nearest"]
    assert "the nearest to test line 7," in figure.title


@pytest.mark.parametrize("time", ["--time date", "--time row --drop date", ""])
def test_records_in_time_show_the_dates_of_their_blocks_and_the_stronger_guess(cli, root, time):
    table = pd.read_csv(root / "examples/pump.csv")
    ran = cli(f"--label state --measure gower --rivals none {time} --dataset", root / "examples/pump.csv")
    page = written(cli("", analysis=True))["report.html"].read_text("utf-8")
    scored = pd.DataFrame({key: ran.saved["predictions"]["PUMP"][key] for key in ("record", "repeat")})
    for _, block in scored.groupby("repeat")["record"]:
        assert f"<td>{table['date'][block.min()]} to {table['date'][block.max()]}</td>" in page
    answer = ran.saved["answers"]["PUMP"]
    assert f"scores ({max(answer['guess'], answer['blind_guess']):.3f})" in page
    assert re.search(r"gower is (not )?shown to beat both ", page)


def test_rated_texts_are_whole_and_go_by_the_ids_of_their_rows(cli, rng, visit):
    texts = [" ".join(rng.choice(["alpha", "beta", "gamma", "delta"], 300)) for _ in range(20)]
    pairs = {"id": [f"p{i}" for i in range(10)], "text1": texts[:10], "text2": texts[10:], "distance": range(10)}
    pd.DataFrame(pairs).to_csv("pairs.csv", index=False)
    Path("mine.py").write_text("def mine(a, b): return abs(a.count('beta') - b.count('beta'))")
    cli("--ratings pairs.csv --measure mine.py:mine --rivals tfidf-words")
    with visit(written(cli("", analysis=True))["report.html"]) as page:
        assert (page.locator("#missing").count(), page.locator(".explorer svg").count()) == (0, 2)
        page.fill(".cases input", "p7")
        page.keyboard.press("Enter")
        shown = page.inner_text(".cases .case")
    assert [each in shown for each in ("id p7, line 9", texts[7], texts[17], "is rated 7,")] == [True] * 4


def test_the_plot_of_a_tuned_measure_calls_its_quantiles_so(rng):
    points, pairs = rng.normal(size=(30, 3)), rng.integers(30, size=(60, 2))
    ratings = pd.DataFrame(pairs, columns=["left", "right"]).assign(rating=rng.random(60)).query("left != right")
    results = run_study(
        points, ratings=ratings, measures={"tuned": "minkowski:p=1,3", "plain": "cosine"}, rivals="none"
    )
    axes = results.figures("judgements")["data_judgements"].figure.axes
    assert {ax.get_title().split()[0]: ax.get_ylabel() for ax in axes} == {
        "tuned": "quantile of distance",
        "plain": "distance",
    }


def test_a_measure_beats_guessing_where_mantels_test_says_so(rng):
    points = rng.normal(size=(14, 4))
    reference = pd.DataFrame(cdist(points[:, :2], points[:, :2]))
    results = run_study(points, reference=reference, measures=["euclidean", "canberra", "cosine", "l0"], rivals="none")
    printed = dict(re.findall(r"(\w+) -?\d\.\d+ \(p = (\S+)\)", results.details["DATA"].notes[0]))
    unproven = {each.measure for each in results.answers["DATA"].ranking if each.guessing}
    assert {"l0"} <= unproven == {name for name, p in printed.items() if float(p) > 0.05} != set(printed)


def test_a_study_that_draws_nothing_does_not_wait_for_matplotlib(spawn):
    study = "simlab.run_study('patients.csv', 'outcome', measures='gower', rivals='none').summary()"
    process = spawn("-c", f"import simlab, sys; {study}; sys.exit('matplotlib' in sys.modules)")
    assert process.wait() == 0, process.stdout.read()


def test_a_slow_measure_gets_a_smaller_map(rng, monkeypatch):
    monkeypatch.setattr(reload, "_seconds_a_pair", lambda *_: reload.MAP_SECONDS / 20.5**2)
    ratings = pd.DataFrame({"left": range(50), "right": range(50, 100), "rating": rng.random(50)})
    results = run_study(rng.normal(size=(100, 3)), ratings=ratings, measures="cosine", rivals="none")
    assert "embedding of 20 records of the 100." in results._analysis().page()
