"""Each truth's cases in a browser, by mouse and by keyboard, against figures worked out from the records themselves."""

import functools
import re
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.metrics import ndcg_score

import simlab
from simlab.evaluation import cases as stored
from simlab.report import page as pages
from simlab.truths import labels

N, RNG = 60, np.random.default_rng(0)
HOSTILE = "<img src=x onerror=alert(1)></script>"
IDS = np.array([f"=p{i}" for i in range(N)])
POINTS = RNG.normal(size=(N, 3))
TABLE = pd.DataFrame(POINTS, columns=["x", "y", HOSTILE]).assign(id=IDS)
MEASURES = {"l1": "manhattan:scale=none", "largest": "chebyshev:scale=none", "angle": "cosine:scale=none"}
DISTANCES = dict(zip(MEASURES, (cdist(POINTS, POINTS, it) for it in ("cityblock", "chebyshev", "cosine")), strict=True))
TRUE = cdist(POINTS[:, :2], POINTS[:, :2])
LISTED = np.array([RNG.choice(N, 3, replace=False) for _ in range(90)])
LISTED[:, 1:] = [sorted(row[1:], key=TRUE[row[0]].__getitem__) for row in LISTED]
RATINGS = (5 - TRUE[LISTED[:, 0], LISTED[:, 1]]).round(3)
OTHERS = POINTS + RNG.normal(size=(N, 3)) * [0.05, 0.1, 0.3]
"""A second table, whose rows match those of the first."""
ACROSS = dict(zip(MEASURES, (cdist(POINTS, OTHERS, it) for it in ("cityblock", "chebyshev", "cosine")), strict=True))
GRADES = np.select([TRUE < 0.4, TRUE < 0.6], [1, 0], -1)
TRUTHS = ["classes", "quantity", "ratings", "triplets", "reference", "relevance", "matches", "nothing"]
CLIPPED = """() => [...document.querySelectorAll('main *')].filter(each => {
    const box = each.getBoundingClientRect();
    return box.width && !each.closest('.picture, .pieces, .plot, .wide, select') && box.right > innerWidth;
}).length"""


def study(truth, measures=MEASURES, **more):
    second = pd.DataFrame(OTHERS, columns=TABLE.columns[:3]).assign(id=[f"d{i}" for i in range(N)])
    queries, documents = np.nonzero(GRADES >= 0)
    grades = pd.DataFrame({"query": IDS[queries], "document": second["id"].to_numpy()[documents]})
    labelled = {"y": "label", "repeats": 1, "k": 3}
    given = {
        "classes": labelled,
        "quantity": labelled | {"score": "mae"},
        "ratings": {"ratings": pd.DataFrame(IDS[LISTED[:, :2]], columns=["left", "right"]).assign(rating=RATINGS)},
        "triplets": {"triplets": pd.DataFrame(IDS[LISTED], columns=["anchor", "closer", "farther"])},
        "reference": {"reference": pd.DataFrame(TRUE, IDS, IDS)},
        "relevance": {"against": second, "relevance": grades.assign(grade=GRADES[queries, documents])},
        "matches": {"against": second, "matches": pd.DataFrame({"left": IDS, "right": second["id"]})},
        "nothing": {"unlabelled": True},
    }[truth]
    values = {"classes": np.where(OTHERS.sum(axis=1) > 0, "east", "west"), "quantity": OTHERS.sum(axis=1).round(3)}
    data = (TABLE.assign(label=values[truth]), given.pop("y")) if truth in values else (TABLE,)
    return simlab.run_study(*data, measures=measures, rivals="none", jobs=1, log_level="error", **given, **more)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    @functools.cache
    def made(truth):
        results = study(truth)
        return results, results.report(tmp_path_factory.mktemp(truth) / "report.html")

    return made


def misplaced(distances, truths):
    place, (first, last) = rankdata(distances), (rankdata(truths, way) for way in ("min", "max"))
    return np.maximum(0, np.maximum(first - place, place - last))


def errors(truth, results, name):
    """By the ids of each case's records."""
    own, (a, b, c) = DISTANCES[name], LISTED.T
    if truth in ("classes", "quantity"):
        answers = results.predictions().sort_values("record")
        found = answers[name] != answers["truth"] if truth == "classes" else (answers[name] - answers["truth"]).abs()
        return pd.Series(found.to_numpy(float), IDS)
    if truth == "ratings":
        return pd.Series(misplaced(own[a, b], -RATINGS), IDS[a].astype(object) + " " + IDS[b])
    if truth == "reference":
        a, b = np.triu_indices(N, 1)
        return pd.Series(misplaced(own[a, b], TRUE[a, b]), IDS[a].astype(object) + " " + IDS[b])
    if truth == "triplets":
        return pd.Series(1.0 * (own[a, b] > own[a, c]), list(map(" ".join, IDS[LISTED])))
    return pd.Series([1 - ndcg_score([np.maximum(GRADES[i], 0)], [-ACROSS[name][i]], k=10) for i in range(N)], IDS)


def ids_in(card):
    return " ".join(re.search(r"id (\S+)", each)[1] for each in card.locator(".itself h4").all_inner_texts())


def neighbours_in(side):
    """Each one's note, and its number."""
    found = (re.match(r"(.+) · id \D+(\d+)", each) for each in side.locator(".heading").all_inner_texts())
    return [(each[1], int(each[2])) for each in found]


def choose(page, ours, theirs):
    page.select_option(".cases .ours", ours)
    page.select_option(".cases .theirs", theirs)


def find(page, asked):
    page.fill(".cases input", asked)
    page.keyboard.press("Enter")
    return page.locator(".cases .case")


def downloaded(page):
    with page.expect_download() as found:
        page.click("a[download^='cases_']")
    is_zipped = found.value.suggested_filename.endswith(".zip")
    return pd.read_csv(found.value.path(), compression="zip" if is_zipped else None)


@pytest.mark.parametrize("truth", TRUTHS[:6])
def test_any_two_measures_show_their_totals_and_their_widest_wins_and_losses(studies, visit, truth):
    results, file = studies(truth)
    ours, theirs = (errors(truth, results, name) for name in ("largest", "angle"))
    leads = (theirs - ours).round(6)
    with visit(file) as page:
        choose(page, "largest", "angle")
        wins, losses = (leads > 0).sum(), (leads < 0).sum()
        assert f"largest does better than angle on {wins:,}, and worse on {losses:,}." in page.inner_text(".totals")
        page.get_by_role("button", name="Where it wins most").click()
        assert leads[[ids_in(page.locator(".cases .case").first)]].max() == leads.max()
        page.get_by_role("button", name="Where largest loses most").focus()
        page.keyboard.press("Enter")
        if losses > 3:
            page.focus(".cases .more")
            page.keyboard.press("Enter")
        shown = [leads[[ids_in(card)]].min() for card in page.locator(".cases .case").all()]
        assert shown == sorted(leads)[: min(13, losses)]
        page.focus(".cases .theirs")
        page.keyboard.type("l1")
        wins = (errors(truth, results, "l1") - ours > 1e-6).sum()
        assert f"largest does better than l1 on {wins:,}," in page.inner_text(".totals")
        wanted = ours.index[7].split()[0]
        assert {wanted in ids_in(card).split() for card in find(page, wanted).all()} == {True}
        assert ours.index[7] in [ids_in(card) for card in find(page, ours.index[7].replace(" ", ", ")).all()]
        table = downloaded(page)
    assert len(table) == len(ours)
    assert table.iloc[:, 0].str.startswith("'=p").all()  # A spreadsheet would run the id.


@pytest.mark.parametrize("truth", ["classes", "quantity"])
def test_a_records_voters_are_its_nearest_training_records_and_give_its_answer(studies, visit, truth):
    results, file = studies(truth)
    answers = results.predictions()
    fold, known = answers["record"][: N // 4].to_numpy(), answers.set_index("record")["truth"]
    train = results._analysis()._material["DATA"].sample.train
    with visit(file) as page:
        choose(page, "largest", "angle")
        sides = find(page, IDS[fold[0]]).locator(".side").all()
        for name, side in zip(["largest", "angle"], sides, strict=True):
            notes, voters = zip(*neighbours_in(side), strict=True)
            assert list(voters) == train[DISTANCES[name][fold[0], train].argsort()[:3]].tolist()
            assert [float(each.split()[0]) for each in notes] == pytest.approx(DISTANCES[name][fold[0], voters], 1e-3)
            votes = known[list(voters)]
            said = f"“{votes.mode()[0]}”" if truth == "classes" else f"{votes.mean():.5g}".replace("-", "−")
            assert said in side.locator(".said").inner_text()


def test_a_query_shows_both_top_tens_with_their_marks_and_where_the_relevant_fell(studies, visit):
    query = int((GRADES > 0).sum(axis=1).argmax())
    marks = {1: "relevant", 0: "not relevant", -1: "unjudged"}
    with visit(studies("relevance")[1]) as page:
        choose(page, "l1", "angle")
        for name, side in zip(["l1", "angle"], find(page, IDS[query]).locator(".side").all(), strict=True):
            order, listed = ACROSS[name][query].argsort(), neighbours_in(side)
            assert listed[:10] == [(f"{i}. {marks[GRADES[query, it]]}", it) for i, it in enumerate(order[:10], 1)]
            places = 1 + np.flatnonzero(GRADES[query, order] > 0)
            assert f"at places {', '.join(map(str, places))}." in side.locator(".said").inner_text()
            assert listed[10:] == [(f"relevant, but at place {it}", order[it - 1]) for it in places[places > 10][:3]]


def test_every_false_and_missed_match_is_listed_worst_first_with_its_distance(studies, visit):
    results, file = studies("matches")
    it = results.answers["DATA"].thresholds["angle"]
    right = round(it.recall * N)
    with visit(file) as page:
        page.select_option(".cases .ours", "angle")
        for title, total, is_match in (
            ("False matches of", round(right / it.precision) - right, False),
            (
                "Matches that",
                N - right,
                True,
            ),
        ):
            page.get_by_role("button", name=re.compile(f"^{title}.* \\({total}\\)")).click()
            while page.locator(".cases .more").is_visible():
                page.click(".cases .more")
            cards, beyond = page.locator(".cases .case").all(), []
            for card in cards:
                a, b = map(int, re.findall(r"\d+", ids_in(card)))
                said = card.locator(".said").first.inner_text()
                distance, threshold = map(float, re.search(r"distance, (\S+), .* of (\S+)\.$", said).groups())
                assert (a == b, distance) == (is_match, pytest.approx(ACROSS["angle"][a, b], 1e-3))
                beyond.append(abs(distance - threshold))
            assert len(cards) == total > 0
            assert np.diff(beyond).max(initial=0) < 1e-4
        outcomes = downloaded(page)["angle: outcome"].value_counts()
    assert (outcomes["missed"], outcomes["false match"]) == (N - right, round(right / it.precision) - right)


def test_a_point_of_the_curve_gives_its_figures_and_a_flag_that_selects_it(studies, visit):
    def read(page):
        facts = dict(each.split("\t") for each in page.locator(".readout tr").all_inner_texts())
        return {name: float(value) for name, value in facts.items()}, page.inner_text(".readout p")

    results, file = studies("matches")
    with visit(file) as page:
        page.select_option(".curve select", "l1")
        assert read(page)[0]["threshold"] == pytest.approx(results.answers["DATA"].thresholds["l1"].threshold, 1e-3)
        page.focus(".curve input")
        page.keyboard.press("Home")
        asked = {}
        for point in results.details["DATA"].curves["l1"]:
            (facts, how), taken = read(page), ACROSS["l1"] <= point.threshold
            right = np.trace(taken)
            expected = point.threshold, right / taken.sum(), right / N, taken.sum() - right, N - right
            assert list(facts.values()) == pytest.approx(expected, abs=6e-4)
            asked |= {float(it): point.threshold for it in re.findall(r"study with --precision ([\d.]*\d)", how)}
            page.keyboard.press("ArrowRight")
        page.locator(".curve .plot").scroll_into_view_if_needed()
        box, point = page.locator(".curve .grid").first.bounding_box(), results.details["DATA"].curves["l1"][20]
        page.mouse.click(box["x"] + box["width"] * point.recall, box["y"] + box["height"] * (1 - point.precision))
        assert read(page)[0]["threshold"] == pytest.approx(point.threshold, 1e-3)
    precision = max(asked)
    again = study("matches", {"l1": MEASURES["l1"]}, precision=precision)
    assert (len(asked) > 1, again.answers["DATA"].thresholds["l1"].threshold) == (True, asked[precision])


def test_with_no_truth_the_records_whose_neighbours_differ_most_come_first(studies, visit):
    nearest = {name: each.argsort()[:, 1:11] for name, each in DISTANCES.items()}
    shared = np.array([len({*a} & {*b}) for a, b in zip(nearest["largest"], nearest["angle"], strict=True)])
    with visit(studies("nothing")[1]) as page:
        choose(page, "largest", "angle")
        assert f"share {shared.mean():.1f} of a record’s 10 nearest" in page.inner_text(".totals")
        card = page.locator(".cases .case").first
        record = int(ids_in(card)[2:])
        listed = [[row for _, row in neighbours_in(side)] for side in card.locator(".side").all()]
        assert (shared[record], listed) == (shared.min(), [nearest[it][record].tolist() for it in ("largest", "angle")])
        assert f"x: {POINTS[record, 0]:.7g}" in card.locator(".itself").inner_text()
        page.focus(".cases .theirs")
        page.keyboard.press("Home")
        assert "largest and l1 share" in page.inner_text(".totals")
        assert page.locator("a[download^='tables'], a[download^='paper']").count() == 0
        assert len(downloaded(page)) == N


@pytest.mark.parametrize("truth", TRUTHS)
def test_the_page_fits_a_phone_keeps_text_as_text_and_prints_briefly(studies, visit, tmp_path, truth):
    with visit(studies(truth)[1], 390) as page:
        page.locator(".tabs button").last.tap()
        assert HOSTILE in page.locator(".cases .case").first.inner_text()
        assert (page.locator("[onerror]").count(), page.evaluate(CLIPPED)) == (0, 0)
        if truth != "nothing":
            box = page.locator(".why").bounding_box()
            assert box["y"] + box["height"] < 844
        first = ids_in(page.locator(".cases .case").first).split()[0]
        assert page.locator("main table:not(.forest, .readout table):not(:has(thead))").count() == 0
        page.pdf(path=tmp_path / "page.pdf", format="A4")
    printed = subprocess.run(["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True, text=True).stdout
    assert (printed.count("\f") <= 6, first in printed, "Reproduce" in printed) == (True, True, True)


def test_going_back_shows_the_cases_of_the_measures_that_the_lists_name(studies, visit):
    with visit(studies("ratings")[1]) as page:
        choose(page, "angle", "largest")
        page.goto("about:blank")
        page.go_back()
        names = [page.input_value(f".cases .{side}") for side in ("ours", "theirs")]
        assert "{} does better than {}".format(*names) in page.inner_text(".totals")


@pytest.mark.parametrize("truth", ["triplets", "matches"])
def test_the_cases_of_two_studies_are_those_of_one_with_all_their_measures(studies, truth):
    a, b = (study(truth, {name: MEASURES[name] for name in names}) for names in (["l1"], ["largest", "angle"]))
    ours, theirs = (stored.Cases.unpacked(it.details["DATA"].cases) for it in (simlab.compare(a, b), studies(truth)[0]))
    assert (ours.wins, ours.records.tolist()) == (theirs.wins, theirs.records.tolist())


def test_what_finds_no_room_is_counted_and_the_totals_stay_whole(studies, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "MOST_KEPT", 400)
    monkeypatch.setattr(pages, "PAYLOAD_BYTES", 30_000)
    results = study("reference")
    name, rival = results.answers["DATA"].shown[:2]
    leads = errors("reference", results, rival) - errors("reference", results, name)
    with visit(results.report(tmp_path / "report.html")) as page:
        assert f"on {(leads > 0).sum():,}, and worse on {(leads < 0).sum():,}." in page.inner_text(".totals")
        assert leads[ids_in(page.locator(".cases .case").first)] == leads.min()
        assert re.search(r"holds \d+ of the 1,770 pairs.*The results keep 400", page.inner_text(".left-out"), re.S)
        assert len(page.text_content(".payload")) < 36_000


@pytest.mark.parametrize(
    ("text", "other", "marks"),
    [
        ("The red fox.", "a Red dog", ["red"]),
        ("我在图书馆 看书", "图书馆关门了", ["图书馆"]),
        ("johnathan", "jonathan", ["nathan"]),
    ],
)
def test_what_two_texts_share_is_marked(studies, visit, text, other, marks):
    script = "([a, b]) => marked(a, b).map(each => [each.textContent ?? each, each.tagName === 'MARK'])"
    with visit(studies("nothing")[1]) as page:
        parts = page.evaluate(script, [text, other])
    assert ("".join(part for part, _ in parts), [part for part, is_marked in parts if is_marked]) == (text, marks)


@pytest.mark.parametrize("truth", TRUTHS)
def test_a_records_nearest_are_drawn_by_its_id(studies, truth):
    found = studies(truth)[0]._analysis(["nearest"], record="=p41")._material["DATA"].nearest
    is_search = truth in ("relevance", "matches")
    order = N + ACROSS["l1"][41].argsort() if is_search else DISTANCES["l1"][41].argsort()[1:]
    assert (found.row, found.rankings["l1"].indices.tolist()) == (41, order[:8].tolist())


@pytest.mark.parametrize(("asked", "row"), [(12, 11), ("id 12", 11), ("record 12", 12), (0, 0)])
def test_in_a_search_a_number_is_a_querys_id_before_it_is_its_place(asked, row):
    queries, documents = TABLE.assign(id=range(1, N + 1)), TABLE.assign(id=IDS)
    relevant = pd.DataFrame({"query": queries["id"], "document": IDS})
    results = simlab.run_study(queries, against=documents, relevance=relevant, measures=MEASURES, rivals="none")
    assert results._analysis(["nearest"], record=asked)._material["DATA"].nearest.row == row


@pytest.mark.parametrize("settings", [{"time": "row"}, {"n_train": 30, "n_test": 10}])
def test_the_worst_cases_of_every_repeat_keep_their_voters(monkeypatch, settings):
    monkeypatch.setattr(labels, "MOST_VOTED_ON", 12)
    values = OTHERS.sum(axis=1)
    results = simlab.run_study(
        POINTS, values, measures=MEASURES, rivals="none", score="mae", k=3, repeats=3, **settings
    )
    twin = results._analysis()._twins["DATA"]
    for name, found in twin.known.outcomes.items():
        voters = [each.row for each in twin.neighbours(name, found.error.argmax())]
        assert values[voters].mean() == pytest.approx(found.values["first"][found.error.argmax()])
        assert sum(bool(twin.neighbours(name, case)) for case in range(len(twin.known))) == 12


def test_a_short_run_shows_only_the_results_that_it_gave(folder):
    ids = [f"q{i}" for i in range(6)]
    queries, documents = pd.DataFrame({"id": ids, "text": ids}), pd.DataFrame({"id": list("abcdef"), "text": ids})
    grades = pd.DataFrame({"query": ids, "document": list("abcdef"), "grade": 1})
    lines = ["q0 Q0 a 1 3 r", "q0 Q0 b 2 2 r", "q0 Q0 lost 3 1 r", "q1 Q0 b 1 1 r", "q2 Q0 a 1 1 r", "q3 Q0 d 1 1 r"]
    (folder / "run.trec").write_text("\n".join(lines))
    results = simlab.run_study(queries, against=documents, relevance=grades, measures="run.trec", rivals="none")
    twin = results._analysis()._twins["DATA"]
    assert twin.to_frame().sort_values("query")["run: top ten"].tolist() == ["a b ?", "b", "a", "d", "", ""]
    assert [each.note for each in twin.neighbours("run", 4)] == ["relevant, but not in its first 100"]
    assert (twin.totals("run")["share that is unjudged"], "run 50%" in results.details["DATA"].notes[0]) == (
        "50.0%",
        True,
    )


def test_the_reason_for_a_loss_on_triplets_counts_the_ties():
    results = study("triplets", {"flat": lambda a, b: float(a[0] != b[0]), "l1": MEASURES["l1"]})
    wrong = int(errors("triplets", results, "l1").sum())
    said = f"Of 90 judgements, flat contradicts 0 and ties on 90, where l1 contradicts {wrong} and ties on 0;"
    assert results._analysis()._twins["DATA"].why("flat", "l1").startswith(said)


def test_a_row_of_the_file_of_cases_leads_to_its_case_on_the_page(cli, visit):
    TABLE.drop(columns="id").assign(price=(5e5 + 1e5 * OTHERS.sum(axis=1)).round()).to_csv("houses.csv", index=False)
    cli("--dataset houses.csv --label price --score mae --measure cosine --rivals none --repeats 1 --report")
    with visit(Path("out/report.html")) as page:
        row = downloaded(page).iloc[0]
        shown = find(page, row["record, as the page names it"]).inner_text()
    assert f"line {row['record'] + 2}" in shown
    assert f"The true value is {row['truth']:,.0f}." in shown


def test_two_compared_studies_map_the_measures_of_both():
    a, b = (study("classes", {name: MEASURES[name]}) for name in ("l1", "angle"))
    assert set(simlab.compare(a, b)._analysis()._material["DATA"].mapped.neighbours) == {"l1", "angle"}


def test_a_study_of_answers_shows_them_with_its_audit_and_its_doubtful_pairs(tmp_path, visit):
    second = pd.DataFrame(OTHERS, columns=TABLE.columns[:3]).assign(id=[f"d{i}" for i in range(N)])
    (file := tmp_path / "answers.csv").write_text("left,right,answer\n=p0,d0,yes\n=p0,d0,no\n")
    asking = {"answers": file, "ask": 12, "audit": 20, "oracle": lambda a, b: a["id"][2:] == b["id"][1:]}
    results = simlab.run_study(TABLE, against=second, measures=MEASURES, rivals="none", log_level="error", **asking)
    rows = pd.read_csv(file, dtype=str).assign(pair=lambda it: it["left"].str.lstrip("'") + " " + it["right"])
    with visit(results.report(tmp_path / "report.html")) as page:
        choose(page, "l1", "angle")
        precision = results.answers["DATA"].thresholds["l1"].precision
        assert re.search(rf"precision \(95% interval\)\s+{precision:.3f}", page.inner_text(".totals"))
        assert ids_in(page.locator(".cases .case")) == "=p0 d0"
        for title, purpose in ("The audit (20)", "audit"), ("Answers that taught (12)", "teach"):
            page.click(f".tabs button:text-is('{title}')")
            first = rows[rows["purpose"] == purpose].set_index("pair").loc[ids_in(card := page.locator(".case").first)]
            assert f"was {'yes' if first['answer'] == '1' else 'no'}," in card.locator(".truth").inner_text()
        page.click(".tabs button:has-text('Doubtful pairs')")
        assert ids_in(page.locator(".case").first) not in set(rows["pair"])
        assert downloaded(page)["list"].value_counts()["the audit"] == 20
