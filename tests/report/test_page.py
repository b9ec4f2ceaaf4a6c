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
from scipy.spatial.distance import pdist
from sklearn.neighbors import NearestNeighbors

import simlab
from simlab.report.files import packed
from simlab.report.tables import result_table

OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
CLIPPED = """() => [...document.querySelectorAll('main *')].filter(each => {
    const box = each.getBoundingClientRect(), words = [...each.childNodes].some(it => it.data?.trim());
    if (!box.width || each.closest('.picture, .pieces, .plot, select')) return false;
    return box.left < 0 || box.right > innerWidth || (words && parseFloat(getComputedStyle(each).fontSize) < 12);
}).map(each => each.outerHTML.slice(0, 100))"""
PLACE = """([index, place]) => {
    const panel = explorers[0].panels[index], at = panel.places[place];
    const {x, y} = new DOMPoint(...at).matrixTransform(panel.svg.getScreenCTM());
    return [x, y];
}"""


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
        box = page.locator(".ranking .line").last.bounding_box()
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


def test_the_files_download_from_the_page(results, analysis, report, visit):
    with visit(report) as page:
        page.evaluate(OPEN_ALL)
        names = "predictions.csv", "cases_data.csv", "tables.tex", "plt_data_pcoa.png"
        predictions, cases, latex, png = (downloaded(page, name) for name in names)
    answers, listed = pd.read_csv(io.BytesIO(predictions)), pd.read_csv(io.BytesIO(cases))
    assert (answers["along"] == answers["truth"]).mean() == pytest.approx(results.answers["DATA"].ranking[0].mean)
    wrong = (answers["along"] != answers["truth"]).groupby(answers["record"]).mean()
    assert listed.set_index("record")["along: share wrong"].to_dict() == wrong.to_dict()
    assert listed["along: share wrong"].is_monotonic_decreasing
    assert rb"\label{tab:scores-data}" in latex
    assert png == analysis.figures["data_pcoa"].rendered.light


def listed(page):
    """The numbers of the chosen record, and of its neighbours under each of the two measures."""
    sides = [each.locator("li .heading").all_inner_texts() for each in page.locator(".explorer .side").all()]
    chosen = int(re.match(r"record (\d+)", page.inner_text(".explorer .itself h4"))[1])
    return chosen, [[int(re.search(r"record (\d+)", each)[1]) for each in side] for side in sides]


def nearest(table, record):
    found = (NearestNeighbors().fit(table[columns].to_numpy()) for columns in (["x"], ["x", "noise"]))
    return record, [each.kneighbors(n_neighbors=5)[1][record].tolist() for each in found]


@pytest.mark.parametrize("width", [1200, 390])
def test_a_point_shows_its_neighbours_and_is_ringed_under_every_measure(table, report, visit, width):
    record = int(table["x"].argmax())  # At the end of the line, it stands clear of the rest.
    with visit(report, width) as page:
        page.locator(".panels").evaluate("panels => panels.scrollIntoView({block: 'center'})")
        place = page.evaluate(PLACE, [0, record])
        (page.touchscreen.tap if width < 500 else page.mouse.click)(*place)
        assert listed(page) == nearest(table, record)
        assert f"x: {table['x'][record]:.7g}" in page.inner_text(".explorer .itself")
        assert page.evaluate("([x, y]) => !!document.elementFromPoint(x, y).closest('.plot')", place)
        for panel, ring in enumerate(each.bounding_box() for each in page.locator(".explorer .halo").all()):
            centre = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
            assert centre == pytest.approx(page.evaluate(PLACE, [panel, record]), abs=1)
        small = page.locator(".explorer .plot").first.bounding_box()["width"]
        page.get_by_text("Enlarge").first.click()
        assert page.locator(".explorer .plot svg").first.bounding_box()["width"] > 1.9 * small


def test_any_records_neighbours_are_reached_by_id_and_by_keyboard(table, report, visit):
    order = table["x"].argsort().tolist()
    with visit(report) as page:
        page.fill(".explorer input", str(order[40]))
        page.keyboard.press("Enter")
        assert listed(page) == nearest(table, order[40])
        page.locator(".explorer .plot").first.focus()
        page.keyboard.press("ArrowRight")
        chosen, (neighbours, _) = listed(page)
        assert chosen in (order[39], order[41])  # PCoA keeps the line, but not its direction.
        page.locator(".explorer li button").first.focus()
        page.keyboard.press("Enter")
        assert listed(page) == nearest(table, neighbours[0])
        page.fill(".explorer input", "nobody")
        page.keyboard.press("Enter")
        assert "No record on the map is called “nobody”" in page.inner_text(".explorer .status")


def test_a_map_has_one_scale_on_both_axes(report, visit, table):
    with visit(report) as page:
        drawn = np.array([page.evaluate(PLACE, [1, record]) for record in range(0, 90, 6)])
    true = pdist(table[["x", "noise"]][::6])
    np.testing.assert_allclose(pdist(drawn) / pdist(drawn).max(), true / true.max(), atol=0.005)


def test_firefox_draws_the_embeddings_and_fits_a_phone(report, firefox, tmp_path):
    """The page is framed at 390 pixels by one that looks into it, and posts what it saw."""
    frame = f"""<iframe src="/report" style="width: 390px; height: 600px; border: 0"></iframe>
    <script>onload = async () => {{
        const page = frames[0];
        page.{OPEN_ALL};
        const host = page.document.querySelector('.plot'), finder = page.document.querySelector('.explorer form');
        host.scrollIntoView();
        finder.elements[0].value = 7;
        finder.requestSubmit();
        const [document, innerWidth] = [page.document, 390];
        const card = ['.explorer .itself', '.cases .case'].map(each => document.querySelector(each).innerText);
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
    assert re.match(r"record 7, class (left|right)\s+x: ", seen[2][0])
    assert "The right answer is" in seen[2][1]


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
    assert ("given in memory" in html, "The right answer is" in html, 'class="explorer"' in html) == (True, True, False)


def test_scores_on_other_records_are_set_apart():
    grid = simlab.run_study("penguins", measures="gower", transforms=["none", "pcoa"], algorithms="knn", repeats=1)
    table = result_table(grid, "PENGUINS")
    assert [list(each.rows) for each in table.sections] == [["None"], ["PCoA"]]
    assert table.notes[0].startswith("The answer scores other records")


def test_long_tables_are_zipped_and_what_does_not_fit_is_left_out(rng):
    files = {"a.png": rng.bytes(60_000), "b.png": rng.bytes(60_000), "c.csv": b"1,2\n" * 10**6}
    kept = packed(files, 120_000)
    assert [each.name for each in kept.values()] == ["a.png", "c.csv.zip"]
    assert zipfile.ZipFile(io.BytesIO(kept["c.csv"].content)).read("c.csv") == files["c.csv"]
