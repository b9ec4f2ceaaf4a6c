"""Joining side files to their records."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import simlab
from simlab import InputError
from simlab.data.tidy.ids import IdIndex

EDITS = {"measures": "levenshtein"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("P-07", "p7"),
        ("51", "051"),
        ("51", "51.0"),
        ("100000", "1e+05"),
        ("1000", "1,000"),
        ("30", "3.000000000000000000e+01"),
    ],
)
def test_one_id_may_be_written_in_two_ways(ours, theirs):
    assert IdIndex(["1", ours]).find([theirs]).tolist() == [1]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("1", "-1"), ("1", "1,000"), ("1", "1.000"), ("1.1", "1.10"), ("7.1", "7.01"), ("1-11", "11-1")],
)
def test_two_ids_may_look_alike(ours, theirs):
    assert IdIndex([ours]).find([theirs]).tolist() == [-1]


def test_where_the_case_tells_records_apart_only_the_exact_spelling_finds_one():
    assert IdIndex(["ab", "AB"]).find(["AB", "ab", "Ab"]).tolist() == [1, 0, -1]


@pytest.fixture
def twins(folder, words, rng):
    """Two lists of names. Gives the row of the second that matches each row of the first."""
    names, order = np.char.add(words[0], words[1]), rng.permutation(40)
    pd.DataFrame({"name": names}).to_csv("a.csv", index=False)
    pd.DataFrame({"name": np.char.add(names, "s")[np.argsort(order)]}).to_csv("b.csv", index=False)
    return pd.DataFrame({"inds.a": range(40), "inds.b": order})


@pytest.mark.parametrize("first", [0, 1])
def test_row_numbers_serve_where_their_base_is_certain_and_are_asked_about_where_not(twins, score, notes, cures, first):
    how = {"data": "a.csv", "against": "b.csv", **EDITS}
    (twins + first).to_csv("m.csv", index=False)
    assert score(matches="m.csv", **how) == 1
    assert f"Joined all its 40 rows to a.csv by row numbers from {first} and" in notes(matches="m.csv", **how)
    (twins[twins.isin(range(1, 39)).all(axis=1)] + first).to_csv("m.csv", index=False)
    with pytest.raises(InputError, match="by row numbers from 0 or by row numbers from 1") as stop:
        score(matches="m.csv", **how)
    scores = [score(**how, **cure) for cure in cures(stop.value)]
    assert (scores[first] > 0.9, scores[1 - first] < 0.2) == (True, True)
    assert (
        score(**how | {"data": f"a.csv:id=row{first}", "against": f"b.csv:id=row{first}"}, matches="m.csv")
        == scores[first]
    )


def test_row_numbers_that_are_off_the_ids_by_one_stop_the_study(twins, score, cures):
    for name in "a.csv", "b.csv":
        pd.read_csv(name).to_csv(name, index_label="id")
    (twins + 1).to_csv("m.csv", index=False)
    with pytest.raises(InputError, match="by column 'id' or by row numbers from 1") as stop:
        score("a.csv", against="b.csv", matches="m.csv", **EDITS)
    assert score("a.csv", against="b.csv", **cures(stop.value)[1], **EDITS) == 1


@pytest.mark.parametrize("header", [["qid", "docno"], ["number", "code"], False])
def test_ids_of_a_search_are_never_text_or_row_numbers_and_the_best_measure_keeps_them(twins, rng, header):
    ids = rng.permutation(40) + 1, rng.permutation(40) + 1
    for i, name in enumerate(["a", "b"]):
        table = pd.read_csv(f"{name}.csv").set_index(pd.Index(ids[i], name=header and header[i]))
        table.to_csv(f"{name}.tsv", sep="\t", header=bool(header))
    pairs = np.c_[ids[0], ids[1][twins["inds.b"]]]
    Path("qrels").write_text("".join(f"{query} 0 {document} 1\n" for query, document in pairs))
    results = simlab.run_study("a.tsv", against="b.tsv", relevance="qrels", **EDITS)
    answer, first = results.answers["A"], results.best().nearest("a.tsv", k=1)
    assert (answer.ranking[0].mean, set(first["distance"])) == (1, {1})
    assert first[["id", "neighbour"]].astype(int).to_numpy().tolist() == pairs.tolist()


def test_a_first_row_of_0_and_1_may_be_what_pandas_calls_two_columns(twins, score, cures):
    twins[::-1].set_axis([0, 1], axis=1).to_csv("m.csv", index=False)
    with pytest.raises(InputError, match="could be a header or a row") as stop:
        score("a.csv", against="b.csv", matches="m.csv", **EDITS)
    assert score("a.csv", against="b.csv", **cures(stop.value)[0], **EDITS) == 1


def test_whole_numbers_in_every_column_are_read_by_place_only_if_the_rating_varies_least(points, rated, score):
    table = rated[0].assign(a=rated[0]["a"].str[1:], b=rated[0]["b"].str[1:], rating=rated[0]["rating"].astype(int))
    pd.read_csv("x.csv").assign(id=lambda it: it["id"].str[1:]).to_csv("x.csv", index=False)
    table.to_csv("r.csv", header=False, index=False)
    assert score("x.csv", ratings="r.csv") == rated[1]
    table.iloc[:, ::-1].to_csv("r.csv", header=False, index=False)
    with pytest.raises(InputError, match="more than one way"):
        score("x.csv", ratings="r.csv")


def test_an_id_that_is_also_a_code_for_gaps_still_names_its_record(points, rated, score):
    for table, name in (pd.read_csv("x.csv"), "x.csv"), (rated[0], "r.csv"):
        table.replace("r7", "999").to_csv(name, index=False)
    assert score("x.csv", ratings="r.csv", missing="999") == rated[1]


@pytest.fixture
def sites(folder, rng):
    """x.csv has sites 1010, 1020… Gives a table of their labels and variables."""
    values = rng.normal(size=(30, 3)).round(3)
    table = pd.DataFrame(values, pd.Index(range(1010, 1310, 10), name="site"), list("uvw"))
    table.to_csv("x.csv")
    side = (table[["u", "v"]] + rng.normal(size=(30, 2))).round(3).set_axis(["ph", "depth"], axis=1)
    return side.assign(label=np.where(side["ph"] > 0, "chalk", "peat")), pdist(values, "seuclidean")


@pytest.mark.parametrize("name", ["site", "plot"])
def test_a_reference_is_joined_on_a_column_of_numbers_which_is_then_not_measured(sites, score, name):
    variables = sites[0][["ph", "depth"]]
    variables[::-1].to_csv("soil.csv", index_label=name)
    assert score("x.csv", reference="soil.csv") == pytest.approx(spearmanr(sites[1], pdist(variables, "seuclidean"))[0])


def test_an_index_never_takes_the_place_of_ids(sites, cures):
    pd.read_csv("x.csv").assign(site=lambda it: "S" + it["site"].astype(str)).to_csv("x.csv")
    side = sites[0][::-1].reset_index()
    for ids in "s" + side["site"].astype(str), ("S" + side["site"].astype(str)).replace("S1010", "lost"):
        side.assign(site=ids).to_csv("labels.csv")
        assert simlab.load_data("x.csv", label_file="labels.csv")[1][-29:].tolist() == sites[0]["label"][1:].tolist()
    side.assign(site="plot" + side["site"].astype(str)).to_csv("labels.csv")
    with pytest.raises(InputError, match=r"No column of labels\.csv holds the records' ids") as stop:
        simlab.load_data("x.csv", label_file="labels.csv")
    assert simlab.load_data(**cures(stop.value)[0])[1].tolist() == side["label"].tolist()


def test_a_file_with_no_ids_is_joined_in_order_if_it_has_a_row_for_each_record(sites):
    sites[0][["label"]].to_csv("labels.csv", index=False)
    assert simlab.load_data("x.csv", label_file="labels.csv")[1].tolist() == sites[0]["label"].tolist()
    sites[0][["label"]][1:].to_csv("labels.csv", index=False)
    with pytest.raises(InputError, match=r"No column of labels\.csv"):
        simlab.load_data("x.csv", label_file="labels.csv")


def test_missing_and_drop_reach_a_file_of_labels_and_a_repeated_id_is_refused(sites):
    side = sites[0].assign(label=["unsure", *sites[0]["label"][1:]])
    side.to_csv("labels.csv")
    found = simlab.load_data("x.csv", label_file="labels.csv", missing="unsure", drop="depth")[1]
    assert found.tolist() == side["label"][1:].tolist()
    pd.concat([side, side[:1]]).to_csv("labels.csv")
    with pytest.raises(InputError, match="1 repeated id, such as '1010'"):
        simlab.load_data("x.csv", label_file="labels.csv")


def test_records_with_a_gap_in_the_reference_and_its_dropped_columns_are_left_out(sites, score):
    side = sites[0].assign(ph=[-999, *sites[0]["ph"][1:]])
    side.to_csv("soil.csv")
    expected = spearmanr(squareform(squareform(sites[1])[1:, 1:]), pdist(side[["ph", "depth"]][1:], "seuclidean"))[0]
    found = score("x.csv", reference="soil.csv", missing="-999", drop="label")
    assert found == pytest.approx(expected, abs=0.005)  # The measure is standardised on one record fewer.


@pytest.mark.parametrize("way", ["square", "upper", "zeros below", "gaps", "code", "pairs", "similarities"])
def test_a_matrix_as_the_reference(points, score, cures, rng, way):
    ids, true = [f"R{i}" for i in range(30)], squareform((squareform(points) + rng.random(435)).round(3))
    values, known = true.copy(), np.ones((30, 30), bool)
    if way in ("gaps", "code"):
        known[[2, 5, 9, 20], [5, 2, 20, 9]] = False
        values[~known] = np.nan if way == "gaps" else -9
    elif way in ("upper", "zeros below"):
        values[np.tril_indices(30, -1)] = np.nan if way == "upper" else 0
    table = pd.DataFrame(np.exp(-values) if way == "similarities" else values, ids, ids)
    if way == "pairs":
        table = table.stack().rename_axis(["site1", "site2"]).rename("km")[np.triu(known, 1).ravel()]
    table.to_csv("true.csv")
    settings = {"reference": "true.csv", "missing": "-9"}
    if way == "similarities":
        with pytest.raises(InputError, match="holds similarities") as stop:
            score("x.csv", **settings)
        (settings,) = cures(stop.value)
    pairs = np.triu(known, 1)
    assert score("x.csv", **settings) == pytest.approx(spearmanr(points[pairs], true[pairs])[0])


def test_a_matrix_as_a_measure_follows_the_same_rule_for_ids(points):
    pd.DataFrame(points, *[[f"R{i:03}" for i in range(30)]] * 2).to_csv("m.csv")
    pd.DataFrame({"name": [f"r{i}" for i in range(30)], "label": ["a", "b"] * 15})[::-1].to_csv("t.csv", index=False)
    assert simlab.load_data("t.csv", matrix="m.csv")[0] == pytest.approx(points[::-1, ::-1])


@pytest.mark.parametrize(
    "way", ["excel", "parquet", "footnote", "another column", "a column short", "ids last", "melted"]
)
def test_a_matrix_as_the_reference_in_any_format_is_no_table_of_variables(points, score, rng, way):
    ids, true = [f"r{i}" for i in range(30)], squareform((squareform(points) + rng.random(435)).round(3))
    table, file = pd.DataFrame(true, ids, ids), {"excel": "m.xlsx", "parquet": "m.parquet"}.get(way, "m.csv")
    {
        "excel": lambda: table.where(np.tri(30, k=-1, dtype=bool)).to_excel(file),
        "parquet": lambda: table.to_parquet(file),
        "footnote": lambda: Path(file).write_text(f"Distances\n{table.to_csv()}In km\n"),
        "another column": lambda: table.assign(habitat=["wood", "field"] * 15).to_csv(file),
        "a column short": lambda: table.iloc[:, :-1].to_csv(file),
        "ids last": lambda: table.assign(**{"": ids}).iloc[:, [*rng.permutation(30), 30]].to_csv(file, index=False),
        "melted": lambda: table.stack().rename_axis(["Var1", "Var2"]).rename("value").to_csv(file),
    }[way]()
    assert score("x.csv", reference=file) == pytest.approx(spearmanr(squareform(points), squareform(true))[0])


def test_a_reference_in_python_is_joined_by_its_index_and_one_with_no_header_keeps_its_first_row(sites, score):
    records, variables = pd.read_csv("x.csv", index_col="site"), (100 * sites[0][["ph", "depth"]]).round().astype(int)
    expected = pytest.approx(spearmanr(sites[1], pdist(variables, "seuclidean"))[0])
    assert score(records.rename_axis(None), reference=variables.rename_axis(None).sort_values("ph")) == expected
    assert score(records.to_numpy(), reference=variables.reset_index(drop=True).sort_values("ph")) == expected
    variables.to_csv("soil.csv", header=False)
    assert score("x.csv", reference="soil.csv") == expected


def test_the_best_measure_does_not_measure_the_column_that_a_file_was_joined_by(sites):
    sites[0][["ph", "depth"]].to_csv("soil.csv")
    best = simlab.run_study("x.csv", reference="soil.csv", measures="euclidean").best()
    assert squareform(best.distances("x.csv")) == pytest.approx(sites[1], rel=0.02)


def test_a_test_set_does_not_get_the_training_sets_labels(sites):
    records = pd.read_csv("x.csv").drop(columns="site")
    for name, table in ("a.csv", records[:15]), ("b.csv", records[15:]), ("labels.csv", sites[0][["label"]][:15]):
        table.to_csv(name, index=False)
    with pytest.raises(InputError, match="Give all three files a column called id"):
        simlab.load_data("a.csv", test="b.csv", label_file="labels.csv")


def test_splinks_pairs_must_have_the_datasets_record_on_the_left(twins, score, cures):
    pairs = twins.set_axis(["unique_id_r", "unique_id_l"], axis=1)
    pairs.assign(source_dataset_l="b", source_dataset_r="a").to_csv("m.csv", index=False)
    with pytest.raises(InputError, match="Its left records are those of b") as stop:
        score("a.csv", against="b.csv", matches="m.csv", **EDITS)
    assert score("a.csv", against="b.csv", **cures(stop.value)[0], **EDITS) == 1
    pairs.assign(source_dataset_l=["a", "b"] * 20, source_dataset_r=["b", "a"] * 20).to_csv("m.csv", index=False)
    with pytest.raises(InputError, match="not always of one table"):
        score("a.csv", against="b.csv", matches="m.csv", **EDITS)


@pytest.mark.parametrize("name", ["site", "plot"])
def test_ids_that_are_written_past_knowing_do_not_make_a_file_one_without_ids(sites, score, name):
    sites[0][["ph", "depth"]][::-1].rename(lambda it: f"{it:,}".replace(",", ".")).to_csv("soil.csv", index_label=name)
    with pytest.raises(InputError, match="holds the records' ids"):
        score("x.csv", reference="soil.csv")


def test_a_references_variable_may_be_named_a_category(sites, score):
    side = sites[0][["ph"]].assign(zone=np.arange(30) % 3)
    side.to_csv("soil.csv")
    true = pdist(np.c_[side["ph"] / side["ph"].std(), np.eye(3)[side["zone"]]])
    assert score("x.csv", reference="soil.csv", categorical="zone") == pytest.approx(
        spearmanr(sites[1], true)[0], abs=1e-3
    )


@pytest.mark.parametrize("setting", ["label_file", "reference", "ratings", "triplets", "matches", "relevance"])
def test_an_empty_file_is_refused(sites, score, setting):
    Path("empty.csv").write_text("\n")
    with pytest.raises(InputError, match="holds no table"):
        score("x.csv", **{setting: "empty.csv"})


def test_numbers_that_the_ids_hold_in_another_order_are_not_taken_for_rows(points, rated, score, cures):
    rated[0].replace(r"^r", "", regex=True).to_csv("r.csv", index=False)
    with pytest.raises(InputError, match=r"could count the rows of x\.csv, or stand for its ids") as stop:
        score("x.csv", ratings="r.csv")
    pd.read_csv("x.csv").sort_values("id", key=lambda it: it.str[1:].astype(int)).to_csv("x.csv", index=False)
    assert score("x.csv", ratings="r.csv") == score("x.csv", **cures(stop.value)[0]) == rated[1]


@pytest.mark.parametrize("form", ["{}/{}.txt", "C:\\work\\texts\\{}\\{}.txt"])
def test_files_are_known_by_their_paths(folder, score, words, form):
    for side, texts in zip("ab", words, strict=False):
        (folder / "texts" / side).mkdir(parents=True)
        for i, text in enumerate(texts):
            (folder / f"texts/{side}/{i}.txt").write_text(text)
    paths = {side: [form.format(side, i) for i in range(40)] for side in "ab"}
    assert score("texts", ratings=pd.DataFrame(paths | {"score": words[2]}), **EDITS) == words[3]


def test_an_index_that_was_saved_twice_is_no_variable(sites, score):
    variables = sites[0][["ph", "depth"]]
    variables.reset_index().rename_axis("X").reset_index().sample(frac=1, random_state=0).to_csv("soil.csv")
    assert score("x.csv", reference="soil.csv") == pytest.approx(spearmanr(sites[1], pdist(variables, "seuclidean"))[0])
