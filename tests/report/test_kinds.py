"""A table, a suite, series, text and a matrix, each as a paper and as a page, against its saved results."""

import functools
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlab
from simlab.report.sensitivity import curves

QUICK = {"transforms": "none", "algorithms": "knn", "repeats": 1, "jobs": 1, "log_level": "error"}
KINDS = ["table", "suite", "series", "text", "matrix"]
HOSTILE = r"a_b $x$ \input{/etc/passwd} 5% <b>&#1 --[α]"
SMALLEST_IN_PRINT = """() => Math.min(...[...document.querySelectorAll('main *')].filter(each => each.checkVisibility()
    && [...each.childNodes].some(it => it.data?.trim())).map(each => parseFloat(getComputedStyle(each).fontSize)))"""


def capped(a, b, cap=2.0, power=1.0):
    """Σ min(|a − b|, cap), each raised to a power."""
    return (np.minimum(np.abs(a - b), cap) ** power).sum()


capped.param_grid = {"cap": [0.5, 2.0]}
capped.citation = "@misc{caps2026, author = {A. Author}, title = {Caps}, year = {2026}}"


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    y, folder = np.arange(80) % 2, tmp_path_factory.mktemp("kinds")

    def run(kind):
        rng = np.random.default_rng(0)

        def table(n=80):
            return pd.DataFrame(rng.normal(size=(n, 3)) + y[:n, None]).add_prefix("x").assign(label=y[:n])

        variants = {"full": capped, "no power": functools.partial(capped, power=0.5)}
        if kind == "table":
            data, settings = table().rename(columns={"label": HOSTILE}), {"transforms": ["none", "pcoa"], "repeats": 2}
            settings |= {"measures": variants | {HOSTILE: capped}, "rivals": ["gower", "weighted"], "k": [1, 5]}
            return simlab.run_study(data, HOSTILE, scale="standard", tune=True, symmetrise="mean", **QUICK | settings)
        if kind == "suite":
            (folder / "theirs.csv").write_text("Results of 2020\n\nname;Forest\nT-0;91,5\nt1;80,0 ± 2\nmars;3\n")
            tables, settings = {f"t{i}": table(40) for i in range(27)}, {"measures": variants, "scale": "standard"}
            return simlab.run_study(
                tables, rivals=["gower", "l0"], published=folder / "theirs.csv", **settings, **QUICK
            )
        if kind == "series":
            series = np.sin(np.arange(30) / 3 + rng.normal(y, 1)[:, None]) + rng.normal(size=(80, 30))
            return simlab.run_study(series, y, kind="series", measures=["dtw", "euclidean", "sbd"], **QUICK)
        if kind == "text":
            texts = [" ".join(rng.choice(["red", "<i>", "green", "blue", "cat", "dog"][it : it + 5], 6)) for it in y]
            return simlab.run_study(texts, y, measures=["tfidf-words", "levenshtein"], **QUICK)
        points, ids = table().to_numpy()[:, :3], [f"s{i}" for i in range(80)]
        matrices = {it: pd.DataFrame(cdist(points, points, it), ids, ids) for it in ("cosine", "chebyshev")}
        return simlab.run_study(None, pd.Series(y, ids), measures=matrices, **QUICK)

    @functools.cache
    def study(kind):
        results = run(kind)
        (folder / f"{kind}.html").write_text((analysis := results._analysis()).page(), "utf-8")
        return results, analysis, folder / f"{kind}.html"

    return study


@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_paper_compiles_with_its_numbers_and_no_flag(studies, typeset, tmp_path, kind, columns):
    results, analysis, _ = studies(kind)
    for name, drawing in analysis.figures.items():
        drawing.save(tmp_path / f"plt_{name}.pdf")
    files = {name: content.decode() for name, content in analysis.tables.items()}
    text = typeset(files["paper.tex"] + files["tables.tex"], files["paper.bib"], columns)
    assert all(f"{each.mean:.3f}" in text for each in (results.overall or results.answers["DATA"]).ranking)
    assert not re.search(r"(?<!\S)--[a-z]|\bcells?\b|\btwin\b|root:", files["paper.tex"] + files["tables.tex"])


def test_the_paper_defines_cites_and_ablates(studies):
    results, analysis, _ = studies("table")
    paper, answer = analysis.tables["paper.tex"].decode(), results.answers["DATA"]
    assert "\\textbf{full}~\\cite{caps2026}:\n$\\Sigma$ min(" in paper
    assert "with \\emph{power}~=~0.5.\nWe took the mean of $d(a, b)$ and $d(b, a)$." in paper
    assert r"Manhattan distance} (first defined in simlab, building on~\cite{geurts2006})" in paper
    gap = answer.against("no power")["full"]
    row = next(line for line in paper.partition("tab:ablation")[2].splitlines() if line.startswith("no power"))
    assert [float(it.replace("$-$", "-")) for it in re.findall(r"(?:\$-\$)?\d\.\d+", row)] == pytest.approx(
        [answer.standing("no power").mean, gap.difference, gap.low, gap.high], abs=5.1e-4
    )


def test_sensitivity_draws_the_searchs_own_scores(studies):
    results, analysis, _ = studies("table")
    tried, found = results.procedures["DATA"].measures["full"].search.candidates, curves(results, ["DATA"], "full")
    assert found["cap"].to_dict() == {each.params["cap"]: max(each.scores) for each in tried}
    assert found["k"].tolist() == np.max([each.scores for each in tried], axis=0).tolist()
    drawn = [ax.lines[0].get_ydata().tolist() for ax in analysis.figures["data_sensitivity"].figure.axes]
    assert found["cap"].tolist() in drawn


def test_published_scores_stand_beside_a_suites_and_its_recipe_runs(studies):
    results, analysis, _ = studies("suite")
    assert results.published.scores == {"Forest": {"T0": 0.915, "T1": 0.8}}
    said = " ".join(results.summary().split())
    assert all(each in said for each in ("not tested: Forest scores 0.8", "may differ", "lacks: mars"))
    assert re.search(r"\nt0 & .* & 0\.915 ", analysis.tables["paper.tex"].decode())
    exec(results.overall.recipe, made := {"results": results})
    assert made["best"].name == results.overall.first


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_shows_the_saved_scores_on_a_phone_and_in_print(studies, visit, tmp_path, kind):
    results, _, file = studies(kind)
    with visit(file, 390) as page:
        means = page.locator("#answer .ranking .mean").all_inner_texts()
        assert means == [f"{each.mean:.3f}" for each in (results.overall or results.answers["DATA"]).ranking]
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.locator("main b, main i").count() == 0
        page.emulate_media(media="print")
        assert page.evaluate(SMALLEST_IN_PRINT) * 0.8 * 0.75 >= 7  # The page's zoom, and points in a pixel.
        page.pdf(path=tmp_path / "page.pdf", format="A4")
    pages = subprocess.run(["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True).stdout.count(b"\f")
    assert kind != "suite" or pages <= 10


@pytest.mark.parametrize(
    ("kind", "shown"), [("series", ".overlay .links[d^=M]"), ("text", "mark"), ("table", ".field")]
)
def test_records_show_in_their_kinds_way(studies, visit, kind, shown):
    with visit(studies(kind)[2]) as page:
        if kind == "series":
            page.select_option(".cases .ours", "dtw")
        page.locator(".tabs button").last.click()
        while page.locator(".cases .more").is_visible():
            page.click(".cases .more")
        assert page.locator(f".cases .neighbours {shown}").count() > 0


def test_a_matrixs_neighbours_go_by_their_ids(studies, visit):
    with visit(studies("matrix")[2]) as page:
        headings = page.locator(".neighbours .heading").all_text_contents()
    assert {bool(re.search(r"· id s\d+", each)) for each in headings} == {True}


def test_a_suites_table_sorts_by_the_gap_to_the_chosen_rival_and_leads_to_a_dataset(studies, visit):
    results, _, file = studies("suite")
    overall = results.overall
    with visit(file) as page:
        page.focus("#suite-rival")
        page.keyboard.press("End")
        page.focus("#suite thead th:nth-child(5) button")
        page.keyboard.press("Enter")
        ranks = [f"{each.rank:.2f}" for each in overall.ranking]
        assert page.locator("#answer .mean-rank").all_inner_texts() == ranks
        assert "mean rank, and mean k-NN accuracy" in page.inner_text("#answer .head")
        rival = overall.shown[1] if overall.shown[0] == overall.subject else overall.shown[0]
        wins = sum(row[overall.subject] > row[rival] + 1e-9 for row in overall.means.values())
        assert f"scores better than {rival} on {wins} of the 27 datasets" in page.inner_text("#answer .why")
        names = page.locator("#suite tbody a").all_inner_texts()
        gaps = [overall.means[it][overall.shown[-1]] - overall.means[it][overall.subject] for it in names]
        assert gaps == sorted(gaps)
        shown = page.locator("#suite tbody td:nth-child(5)").all_inner_texts()
        assert [float(each.replace("−", "-")) for each in shown] == pytest.approx(gaps, abs=6e-4)
        page.focus("#suite tbody a")
        page.keyboard.press("Enter")
        assert f"on {names[0]}" in page.inner_text("details.dataset[open]")
