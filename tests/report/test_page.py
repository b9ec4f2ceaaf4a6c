"""One small study in memory, as a notebook and as browsers show it. Its numbers are checked against scikit-learn's."""

import io
import json
import pickle
import re
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

import simlab
from simlab.report import page as pages
from simlab.report.files import packed
from simlab.report.truths.labels import Disagreements

OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
CLIPPED = """() => [...document.querySelectorAll('main *')].filter(each => {
    const box = each.getBoundingClientRect(), words = [...each.childNodes].some(it => it.data?.trim());
    if (!box.width || each.closest('.picture, .pieces, .plot, select')) return false;
    return box.left < 0 || box.right > innerWidth || (words && parseFloat(getComputedStyle(each).fontSize) < 12);
}).map(each => each.outerHTML.slice(0, 100))"""
PLACE = "([panel, record]) => { const {x, y} = explorers[0].panels[panel].pixels(record); return [x, y]; }"


def along(a, b):
    """Only x counts."""
    return abs(a["x"] - b["x"])


@pytest.fixture(scope="module")
def table():
    x, noise = np.random.default_rng(0).normal(size=(2, 90))
    return pd.DataFrame({"x": x, "noise": noise, "side": np.where(x > 0, "right", "left")})


@pytest.fixture(scope="module")
def results(table):
    cells = {"transforms": "none", "algorithms": ["knn", "kmedoids"]}
    return simlab.run_study(table, "side", measures=[along, "euclidean:scale=none"], repeats=2, jobs=1, **cells)


@pytest.fixture(scope="module")
def analysis(results):
    return results._analysis()


@pytest.fixture(scope="module")
def report(analysis, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(analysis.page(), "utf-8")
    return path


def downloaded(page, name):
    with page.expect_download() as found:
        page.locator(f"a[download='{name}']").click()
    return found.value.path().read_bytes()


@pytest.mark.parametrize("width", [1200, 390])
def test_the_first_screen_is_the_answer_and_nothing_is_clipped(results, report, visit, width):
    answer = results.answers["DATA"]
    with visit(report, width) as page:
        assert page.inner_text("h1").startswith("along ranks first of 2 on DATA, and is ")
        assert page.locator(".ranking .mean").all_inner_texts() == [f"{each.mean:.3f}" for each in answer.ranking]
        assert page.inner_text(".line.own .who").split() == ["1", "along", "*", "yours"]
        assert f"−{answer.verdicts[0].difference:.3f}" in page.inner_text(".ranking")
        bars = page.eval_on_selector_all(".bar", "bars => bars.map(bar => bar.getBBox().width)")
        assert bars[1] / bars[0] == pytest.approx(answer.ranking[1].mean / answer.ranking[0].mean, abs=0.01)
        box = page.locator(".ranking").bounding_box()
        assert box["y"] + box["height"] < 844
        page.evaluate(OPEN_ALL)
        assert page.evaluate(CLIPPED) == []
        assert page.locator("dt, dd, figcaption").evaluate_all("all => all.every(each => each.checkVisibility())")
        assert "Only x counts." in page.inner_text(".about")


def test_a_term_is_defined_under_the_part_that_first_uses_it(report):
    html = re.sub(r"<script.*?</script>|<style.*?</style>|data:[^\"]+", "", report.read_text("utf-8"), flags=re.S)
    for term in "accuracy", "k-NN", "ARI", "PCoA", "None", "silhouette", "k-medoids":
        first, defined = re.search(rf"\b{term}\b", html).start(), html.index(f"<dt>{term}</dt>")
        assert "<h2" not in html[first:defined], term


def test_every_voter_is_shown_with_its_distance(table, analysis, report, visit):
    material = analysis._material["DATA"]
    example, train = material.examples["along", "euclidean:scale=none"][0], material.sample.train
    with visit(report) as page:
        shown = page.locator(".example").first.locator(".votes > div")
        for i, columns in enumerate([["x"], ["x", "noise"]]):
            points = table[columns].to_numpy()
            [distances], [places] = NearestNeighbors().fit(points[train]).kneighbors(points[[example.row]], 5)
            sides = table["side"].to_numpy()[train[places]]
            rows = [each.split("\t") for each in shown.nth(i).locator(".voter").all_inner_texts()]
            assert [row[:2] for row in rows] == [
                [f"record {n}", side] for n, side in zip(train[places], sides, strict=True)
            ]
            np.testing.assert_allclose([float(row[2]) for row in rows], distances, rtol=1e-3)
            assert (
                f"says {pd.Series(sides).mode()[0]}: {pd.Series(sides).value_counts().max()} for"
                in shown.nth(i).inner_text()
            )


def test_the_files_download_from_the_page(results, analysis, report, visit):
    with visit(report) as page:
        page.evaluate(OPEN_ALL)
        names = "predictions.csv", "disagreements_data.csv", "tables.tex", "plt_data_pcoa.png"
        predictions, disagreements, latex, png = (downloaded(page, name) for name in names)
    answers, listed = pd.read_csv(io.BytesIO(predictions)), pd.read_csv(io.BytesIO(disagreements))
    assert (answers["along"] == answers["truth"]).mean() == pytest.approx(results.answers["DATA"].ranking[0].mean)
    differing = answers[answers["along"] != answers["euclidean:scale=none"]]
    assert sorted(listed["record"]) == sorted(differing["record"]) != []
    assert (listed["better"] == "along").sum() == (differing["along"] == differing["truth"]).sum()
    assert rb"\label{tab:scores-data}" in latex
    assert png == analysis.figures["data_pcoa"].rendered.light


@pytest.mark.parametrize("width", [1200, 390])
def test_a_point_shows_its_record_and_lights_up_under_every_measure(table, report, visit, width):
    with visit(report, width) as page:
        page.locator(".panels").evaluate("panels => panels.scrollIntoView({block: 'center'})")
        scene = json.loads(page.text_content("#data-scene"))
        points = [each["points"] for each in scene["views"][0]["panels"]]
        record = int(np.argmax(np.array(points[0])[:, 0]))  # At the end of the line, it stands clear of the rest.
        name, place = scene["records"][record]["name"], page.evaluate(PLACE, [0, record])
        (page.touchscreen.tap if width < 500 else page.mouse.move)(*place)
        page.wait_for_selector(f".card:has-text('{name}:')")
        assert f"x {table['x'][int(name.split()[1])]:.7g}" in page.inner_text(".card")
        if width > 500:
            page.mouse.click(*place)
        page.wait_for_selector(f".record option[value='{record}']:checked", state="attached")
        for panel, ring in enumerate(each.bounding_box() for each in page.locator(".halo").all()):
            centre = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
            assert centre == pytest.approx(page.evaluate(PLACE, [panel, record]), abs=1)
        small = page.locator(".plot").first.bounding_box()["width"]
        page.get_by_text("Enlarge").first.click()
        assert page.locator(".plot svg").first.bounding_box()["width"] > 1.9 * small


def test_printing_keeps_every_section(report, visit, tmp_path):
    with visit(report) as page:
        wanted = page.locator("h2, summary, .terms dt").all_text_contents()
        page.pdf(path=tmp_path / "report.pdf")
    printed = subprocess.run(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], capture_output=True, check=True)
    text = "".join(printed.stdout.decode().split())
    assert [each for each in wanted if "".join(each.split()) not in text] == []


def test_firefox_draws_the_embeddings_and_fits_a_phone(report, firefox, tmp_path):
    """The page is framed at 390 pixels by one that looks into it, and posts what it saw."""
    frame = f"""<iframe src="/report" style="width: 390px; height: 600px; border: 0"></iframe>
    <script>onload = async () => {{
        const page = frames[0];
        page.{OPEN_ALL};
        const host = page.document.querySelector('.plot'), choice = page.document.querySelector('.record');
        host.scrollIntoView();
        choice.value = 0;
        choice.dispatchEvent(new Event('change'));
        const [document, innerWidth] = [page.document, 390], card = document.querySelector('.card').innerText;
        const inked = host.querySelector('path').getBBox().width > 0;
        fetch('/', {{method: 'POST', body: JSON.stringify([inked, ({CLIPPED})(), card])}});
    }}</script>"""
    offline = {
        "dns.disabled": "true",
        "trr.mode": 5,
        "proxy.type": 0,
        "captive-portal-service.enabled": "false",
        "connectivity-service.enabled": "false",
    }
    (tmp_path / "user.js").write_text("".join(f'user_pref("network.{key}", {it});\n' for key, it in offline.items()))
    seen, done = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(report.read_bytes() if self.path == "/report" else frame.encode())

        def do_POST(self):
            seen.extend(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            done.set()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        words = [firefox, "--headless", "--no-remote", "--profile", tmp_path, f"http://127.0.0.1:{server.server_port}"]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
            done.wait(120)
            browser.terminate()
        server.shutdown()
    assert seen[:2] == [True, []]
    assert re.match(r"record \d+: (left|right)\s+x ", seen[2])


def test_the_figures_draw_the_records_and_keep_classes_apart_from_clusters(table, results, analysis):
    test = analysis._material["DATA"].sample.test
    truth, clusters, counts = analysis.figures["data_clusters"].figure.axes[:3]
    left, right = (each.get_xdata() for each in truth.lines)
    x = table["x"].to_numpy()[test]
    np.testing.assert_allclose(np.ptp(left), np.ptp(x[x <= 0]), rtol=1e-5)  # PCoA keeps a line as it is.
    assert (len(right), sum(len(line.get_xdata()) for line in clusters.lines)) == (sum(x > 0), len(x))
    assert counts.images[0].get_array().sum(axis=1).tolist() == [1, 1]
    keys = {it.get_title().get_text(): it.legend_handles for it in analysis.figures["data_clusters"].figure.legends}
    assert not {it.get_color() for it in keys["class"]} & {it.get_color() for it in keys["cluster"]}
    answers, confusion = results.predictions(), analysis.figures["data_confusion"].figure.axes[0]
    crossed = pd.crosstab(answers["truth"], answers["along"]).to_numpy()
    assert [int(each.get_text()) for each in confusion.texts] == crossed[crossed > 0].tolist()


def test_a_notebook_gets_the_answer_the_figures_and_the_latex(results, tmp_path):
    html = results._repr_html_()
    assert ("along ranks first of 2" in html, "<script" in html) == (True, False)
    figures = results.figures("nearest", record=7)
    assert figures["data_nearest"].title.startswith("DATA: the nearest to record 7")
    assert figures._repr_html_().count("<img") == 1
    assert figures["data_nearest"].save(tmp_path / "nearest.pdf").read_bytes().startswith(b"%PDF")
    assert f"\\textbf{{{results.answers['DATA'].ranking[0].mean:.3f}}}" in results.to_latex()
    with pytest.raises(simlab.InputError, match="embeddings, projection"):
        results.figures("pie")


def test_a_report_without_its_data_says_what_is_missing(results, tmp_path):
    again = pickle.loads(pickle.dumps(results))
    assert again == results == simlab.load_results(results.save(tmp_path))
    html = again.report(tmp_path / "report.html").read_text("utf-8")
    assert ("given in memory" in html, "It gains on" in html, 'class="explorer"' in html) == (True, True, False)


def test_a_quantity_is_explained_by_its_errors(table):
    data = table.assign(side=10 * table["x"] + np.arange(90) % 7)
    results = simlab.run_study(
        data,
        "side",
        measures=[along, "euclidean"],
        score="mae",
        scale="none",
        transforms="none",
        algorithms="knn",
        repeats=1,
        jobs=1,
    )
    answers, why = results.predictions(), Disagreements(results, "DATA", "along", "euclidean", None)
    ours, theirs = ((answers[name] - answers["truth"]).abs().round(9) for name in ("along", "euclidean"))
    assert why.record == (sum(ours < theirs), sum(ours > theirs))
    assert np.average(why.by_class["ours"], weights=why.by_class["answers"]) == pytest.approx(ours.mean())
    material = results._analysis()._material
    for example in material["DATA"].examples["along", "euclidean"]:
        for vote in example.votes.values():
            assert data["side"][vote.voters.indices].mean() == pytest.approx(vote.answer)
    html = pages.render(results, material, {}, {}, {}, [])
    assert ("lower is better" in html, "A dot left of" in html, "mean error with along" in html) == (True, True, True)


def test_long_tables_are_zipped_and_what_does_not_fit_is_left_out(rng):
    files = {"a.png": rng.bytes(60_000), "b.png": rng.bytes(60_000), "c.csv": b"1,2\n" * 10**6}
    kept = packed(files, 120_000)
    assert [each.name for each in kept.values()] == ["a.png", "c.csv.zip"]
    assert zipfile.ZipFile(io.BytesIO(kept["c.csv"].content)).read("c.csv") == files["c.csv"]
