import dataclasses
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from simlab import run_study
from simlab.evaluation.verdict import Verdict
from simlab.experiment.results.conclusion import Overall, Standing
from simlab.report import citations, page, paper, suite_plots
from simlab.report.style import styled
from simlab.report.suite import Suite

MINE = "my_$x$&"
MEANS = {
    "A_1": {"gower": 0.7, MINE: 0.9, "cosine": 0.5},
    "B%": {"gower": 0.8, MINE: 0.8, "cosine": 0.6},
    "C": {"gower": 0.66, MINE: 0.61},
}


def overall_of(ranking, verdicts, means, alike):
    about = {"own": [MINE], "subject": MINE, "baseline": "gower"}
    return Overall(score="accuracy", ranking=ranking, verdicts=verdicts, cautions=[], means=means, alike=alike, **about)


OVERALL = overall_of(
    [
        Standing(MINE, 0.77, False, 1.4, 3),
        Standing("gower", 0.72, False, 1.6, 3),
        Standing("cosine", 0.55, False, 3, 2),
    ],
    [
        Verdict(MINE, "gower", 0.05, wins=1, ties=1, losses=1, p=0.75),
        Verdict(MINE, "cosine", 0.3, "better", wins=2, ties=0, losses=0, p=1e-4),
    ],
    MEANS,
    [[MINE, "gower"]],
)


def study(dataset, **settings):
    settings = {"measures": ["gower", "heom"], "transforms": "none", "algorithms": "knn", "repeats": 1} | settings
    return run_study(dataset, cache=False, jobs=1, **settings)


@pytest.fixture(scope="module")
def iris():
    return study("uci:iris", repeats=2, measures=["gower", "hvdm", "minkowski:p=1,2"], k=[1, 3])


def suite_of(results, overall, seconds):
    facts = results.datasets["IRIS"]
    measures = {
        name: replace(facts.measures["gower"], own=name == MINE, seconds_a_pair=time) for name, time in seconds.items()
    }
    datasets = dict.fromkeys(overall.means, replace(facts, measures=measures))
    return Suite(replace(results, datasets=datasets, overall=overall), overall)


@pytest.fixture
def few(iris):
    return suite_of(iris, OVERALL, {MINE: 2e-6, "gower": 5e-9, "cosine": 1e-9})


@pytest.fixture
def many(iris, rng):
    names = [MINE if i == 30 else "gower" if i == 20 else f"measure-{i}" for i in range(50)]
    scores = 0.9 - np.arange(50) / 500 + rng.normal(0, 0.01, (5, 50))
    means = {f"D{i}": dict(zip(names, row, strict=True)) for i, row in enumerate(scores)}
    ranking = [Standing(name, scores[:, i].mean(), False, 3 + 0.9 * i, 5) for i, name in enumerate(names)]
    overall = overall_of(ranking, [], means, [names[i : i + 20] for i in range(0, 31, 3)])
    return suite_of(iris, overall, dict(zip(names, 1e-9 * rng.lognormal(2, 1, 50), strict=True)))


def drawn(kind, suite):
    with styled():
        figure = suite_plots.PLOTS[kind](suite)
        figure.draw_without_rendering()
    return figure.axes


def test_the_diagram_has_each_mean_rank_and_a_bar_over_those_alike(few):
    [axes] = drawn("ranks", few)
    assert [text.get_text().strip() for text in axes.texts] == [f"{MINE} (1.4)", "gower (1.6)", "cosine (3.0, on 2)"]
    assert [line.get_xdata()[0] for line in axes.lines if not line.get_gid()] == [1.4, 1.6, 3.0]
    assert [list(line.get_xdata()) for line in axes.lines if line.get_gid() == "alike"] == [[1.4, 1.6]]


def test_a_scatter_has_the_rival_across_and_the_users_measure_up(few):
    gower, cosine = drawn("rivals", few)
    assert (gower.get_xlabel(), gower.get_ylabel()) == ("gower", MINE)
    assert [each.get_offsets().tolist() for each in gower.collections] == [[[0.7, 0.9]], [[0.8, 0.8]], [[0.66, 0.61]]]
    assert cosine.get_title() == "▲ wins 2, ● ties 0, ▼ loses 0\np < 0.001"


def test_the_heat_map_holds_the_gaps(few):
    axes = drawn("gaps", few)[0]
    np.testing.assert_allclose(axes.images[0].get_array().filled(np.nan), [[-0.2, -0.4], [0, -0.2], [0.05, np.nan]])
    assert [each.get_text() for each in axes.get_xticklabels()] == ["gower", "cosine"]
    assert [each.get_text() for each in axes.texts] == ["−0.200", "−0.400", "+0.000", "−0.200", "+0.050"]


def test_cost_is_drawn_for_measures_that_ran_on_the_same_datasets(few):
    [axes] = drawn("cost", few)
    np.testing.assert_allclose(axes.collections[0].get_offsets(), [[2000, 0.77], [5, 0.72]])
    assert "Left out: 1 measure" in axes.get_title()


@pytest.mark.parametrize("kind", ["ranks", "cost"])
def test_fifty_names_do_not_overlap(kind, many):
    boxes = [text.get_window_extent() for text in drawn(kind, many)[0].texts]
    assert len(boxes) == 50
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_method_is_the_one_that_ran(iris):
    text = paper.method(iris)
    for words in [
        r"\textbf{Gower distance}~\cite{gower1971}",
        r"\emph{iris}~\cite{iris}",
        "the accuracy of $k$ nearest neighbours",
        "2 repeats of stratified 4-fold cross-validation",
        "chosen for each measure from 1 and 3",
        r"For Minkowski distance (p tuned), we chose \emph{p} from 1 and 2",
        "value difference metric also used the labels",
    ]:
        assert words in text
    assert "Wilcoxon" not in text
    assert set(re.findall(r"\\cite\{(.+?)\}", text)) == set(re.findall(r"@\w+\{(.+),", citations.to_bibtex(iris, text)))


def test_a_users_file_is_not_credited_to_the_bundled_table_of_its_name(folder, patients):
    patients.to_csv("iris.csv", index=False)
    results = study("iris.csv", label="outcome", n_train=60, n_test=30)
    assert "1 stratified random sample of 60 training and 30 test records" in paper.method(results)
    assert "$k$, was 5." in paper.method(results)
    assert re.findall(r"@\w+\{(.+),", citations.to_bibtex(results, paper.method(results)))[:2] in (
        ["gower1971", "wilson1997"],
        ["wilson1997", "gower1971"],
    )


def test_a_suite_is_reported_without_loading_its_data_again(cli, monkeypatch, visit):
    tables = " ".join(f"uci:{name}" for name in ("iris", "wine", "zoo", "glass", "hepatitis"))
    assert cli(f"--dataset {tables} --measure gower heom --transform none --algorithm knn --jobs 1").status == 0
    with monkeypatch.context() as patch:
        patch.setattr("simlab.api.analysis.reload", pytest.fail)
        ran = cli("", analysis=True)
    files = {re.sub(r"_\d{8}-[\d_]+", "", file.name): file for file in Path("out").glob("[pr]*.*")}
    plots = {f"plt_overall_{kind}.{suffix}" for kind in suite_plots.PLOTS for suffix in ("png", "pdf")}
    assert (ran.status, set(files)) == (0, plots | {"paper.tex", "paper.bib", "predictions.csv", "report.html"})
    assert files["plt_overall_ranks.pdf"].read_bytes().startswith(b"%PDF")
    with visit(files["report.html"], 390) as page:
        assert "of 2 over 5 datasets" in page.inner_text("h1")
        assert "on ZOO" not in page.inner_text("main")
        page.click("#dataset-zoo > summary")
        assert "on ZOO" in page.inner_text("main")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert "plt_zoo_confusion" in cli("--figure confusion", analysis=True).out


def test_the_page_of_27_datasets_and_50_measures_stays_under_10_mb(iris, many, rng):
    [answer], [facts] = iris.answers.values(), iris.datasets.values()
    names, datasets = [each.measure for each in many.overall.ranking], [f"D{i}" for i in range(27)]
    ranking = [replace(answer.ranking[0], measure=name) for name in names]
    verdicts = [replace(answer.verdicts[0], measure=MINE, rival=name) for name in names if name != MINE]
    results = replace(
        many.results,
        study=dataclasses.replace(iris.study, sizes=dict.fromkeys(datasets, iris.study.sizes["IRIS"])),
        overall=replace(many.overall, means=dict.fromkeys(datasets, many.overall.means["D0"])),
        datasets=dict.fromkeys(datasets, replace(facts, measures=many.results.datasets["D0"].measures)),
        results={f"{it}_KNN_None": dict.fromkeys(names, iris.results[answer.cell]["gower"]) for it in datasets},
        answers={
            it: replace(answer, ranking=ranking, verdicts=verdicts, cell=f"{it}_KNN_None", subject=MINE)
            for it in datasets
        },
        procedures=dict.fromkeys(datasets, iris.procedures["IRIS"]),
    )
    html = page.render(results, {}, {}, {}, {"tables.csv": b"1,2", "predictions.csv": rng.bytes(7_000_000)}, [])
    assert len(html.encode()) < 10**7
    assert (html.count('<details class="dataset"'), html.count("too large for this page")) == (27, 1)


def test_a_measure_with_two_sources_cites_both(folder):
    results = run_study("patients.csv", label="outcome", measures="target-manhattan", repeats=1)
    text = paper.method(results)
    assert r"\cite{miccibarreca2001,cerda2018}" in text
    assert {"miccibarreca2001", "cerda2018"} <= set(re.findall(r"@\w+\{(.+),", citations.to_bibtex(results, text)))
