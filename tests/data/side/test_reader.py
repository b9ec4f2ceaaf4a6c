import csv
from pathlib import Path

import pandas as pd
import pytest

from simlab import InputError, run_study
from simlab.data.options import split_options
from simlab.data.side import reader


def test_too_long_a_file_is_refused_before_it_is_parsed(folder, monkeypatch):
    monkeypatch.setattr(reader, "read_path", pytest.fail)
    Path("ratings.csv").write_bytes(b"a,b,1\n" * 5_000_001)
    with pytest.raises(InputError, match="has 5,000,001 rows, and the most is 5,000,000"):
        run_study(ratings="ratings.csv", measures="levenshtein")


@pytest.mark.parametrize(
    "saving",
    [
        lambda it: "sep=;\r\n" + it.to_csv(sep=";", index=False, decimal=","),
        lambda it: "Ratings of March,,\n,,\n" + it.to_csv(index=False) + ",,\nExported on Monday,,\n",
        lambda it: "Ratings, second round\n" + it.to_csv(index=False),
        lambda it: it[:30].to_csv(index=False) + it[30:].to_csv(index=False),
        lambda it: it.to_csv(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),  # R's write.table
        lambda it: it.to_csv(sep=" ", index=False, header=False),
        lambda it: it.to_csv(index=False).upper().replace(",", " , "),
        lambda it: it.to_csv(index=False).replace("\n", ",,\n\n"),
        lambda it: it.to_json(orient="records", lines=True),
        lambda it: it.assign(**{"": range(len(it))}).to_csv(index=False),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_score(rated, score, saving):
    Path("ratings.txt").write_text(saving(rated[0]))
    assert score("x.csv", ratings="ratings.txt") == rated[1]


@pytest.mark.parametrize("orient", ["records", "columns", "values", "lines"])
def test_json_may_be_any_of_pandas_tables(rated, score, orient):
    rated[0].to_json("ratings.json", orient=orient.replace("lines", "records"), lines=orient == "lines")
    assert score("x.csv", ratings="ratings.json") == rated[1]


@pytest.mark.parametrize(("gap", "name"), [(-999, "r.csv"), ("skipped", "r.csv"), (-1, "r.parquet")])
def test_rows_whose_rating_is_a_word_for_missing_are_left_out_and_counted(rated, score, notes, gap, name):
    table = pd.concat([rated[0][:5].assign(rating=gap), rated[0]])
    table.to_parquet(name) if name.endswith("parquet") else table.to_csv(name, index=False)
    assert score("x.csv", ratings=name, missing=str(gap)) == score("x.csv", ratings=f"{name}:missing={gap}") == rated[1]
    assert "Joined 80 of its 85 rows to x.csv by column 'id'. Left out 5 rows" in notes(
        "x.csv", ratings=name, missing=str(gap)
    )
    if gap == "skipped":
        with pytest.raises(InputError, match="row 2: column 'rating' needs a number, not 'skipped'"):
            score("x.csv", ratings=name)


def test_texts_reach_a_function_as_they_are_written(folder, score, words):
    left, seen = [it.replace(" ", "  \t") for it in words[0]], set()
    pd.DataFrame({"a": left, "b": words[1], "score": words[2]}).to_csv("r.csv", index=False)

    def lengths(a, b):
        seen.update([a, b])
        return abs(len(a) - len(b))

    score(ratings="r.csv", measures=[lengths])
    assert seen == {*left, *words[1]}


def test_two_texts_in_one_cell_get_a_true_message(folder, score, words):
    texts = [
        f"{a}.\nSo, then, {b}" if i == 0 else f"{a}.\n{b}" for i, (a, b) in enumerate(zip(*words[:2], strict=True))
    ]
    pd.DataFrame({"PairID": [f"P{i}" for i in range(40)], "Text": texts, "Score": words[2]}).to_csv(
        "r.csv", index=False
    )
    with pytest.raises(InputError, match=r"It has text only in Text\. Give each record a column of its own"):
        score(ratings="r.csv", measures="levenshtein")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (r"C:\data\year=2020\x.csv", (r"C:\data\year=2020\x.csv", "")),
        (r"C:\data\year=2020\x.csv:id=code,label=y", (r"C:\data\year=2020\x.csv", "id=code,label=y")),
        ("uci:iris:no-header=true", ("uci:iris", "no-header=true")),
    ],
)
def test_a_path_may_hold_a_colon_and_an_equals_sign(text, parts):
    assert split_options(text) == parts


@pytest.mark.parametrize("code", [-999, 99, -1])
def test_a_code_off_the_scale_stops_the_study_and_both_cures_work(rated, score, notes, cures, code):
    table = rated[0].assign(rating=rated[0]["rating"] - rated[0]["rating"].min() + 1)
    pd.concat([table, table[:3].assign(rating=code)]).to_csv("r.csv", index=False)
    with pytest.raises(InputError, match=f"add --missing={code}") as stop:
        score("x.csv", ratings="r.csv")
    assert score("x.csv", ratings="r.csv", missing=str(code)) == rated[1]
    assert "all its 83 rows" in notes("x.csv", **cures(stop.value)[0])


def test_a_file_in_another_encoding_than_its_dataset_gets_a_cure_of_its_own(rated, score, cures):
    rated[0].to_csv("r.csv", index=False, encoding="utf-16")
    with pytest.raises(InputError, match="is not utf-8 text") as stop:
        score("x.csv", ratings="r.csv")
    assert score("x.csv", **cures(stop.value)[0]) == rated[1]


def test_a_list_in_a_cell_is_no_text(folder, score, words):
    table = pd.DataFrame({"query": words[0], "pos": [[it] for it in words[1]], "neg": [[it, "x"] for it in words[0]]})
    table.to_json("t.jsonl", orient="records", lines=True)
    with pytest.raises(InputError, match="pos and neg are lists"):
        score(triplets="t.jsonl", measures="levenshtein")


def test_the_first_rows_of_a_file_that_is_left_out_are_shown_but_not_saved(rated, cli):
    rated[0].to_csv("good.csv", index=False)
    rated[0].assign(score=1.5, comment="private words").to_csv("unclear.csv", index=False)
    ran = cli("--dataset x.csv --ratings good.csv unclear.csv --measure euclidean")
    assert "\n  --ratings unclear.csv:left=a,right=b,rating=score\n" in ran.out
    assert ("private words" in ran.out, "It starts" in ran.files[0].read_text("utf-8")) == (True, False)
