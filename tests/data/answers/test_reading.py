"""Files of answers as people save them, and datasets that change under them."""

from pathlib import Path

import pandas as pd
import pytest

from simlab import InputError, run_study
from simlab.data.answers.reading import read_answers
from simlab.data.answers.replies import NO, OPEN, UNSURE, YES
from simlab.data.options import InMemory, ReadOptions
from simlab.data.source import Source

SAID = {("c10", "c104"): YES, ("c87", "c126"): NO, ("c29", "c31"): YES, ("c62", "c106"): NO}


def read(answers, dataset="list.csv", **options):
    return read_answers(Source(dataset, ReadOptions(labelled=False, **options), judgements=answers))


def said(file):
    return {tuple(file.originals.ids_of(pair)): each for pair, each in file.replies.rows[["pair", "said"]].to_numpy()}


@pytest.mark.parametrize(
    "text",
    [
        "left,right,answer\nc10,c104,1\nc87,c126,0\nc29,c31,1\nc62,c106,0\n",
        "c104,c10,yes\nc126,c87,no\nc31,c29,yes\nc106,c62,no\n",
        "Pairs that Ann checked\n\nID 1;ID 2;Same\nC10;C104;Y\n\nC87;C126;N\nC29;C31;y\nC62;C106;n\n",
        "label\tid_l\tid_r\nTRUE\tc10\tc104\nFALSE\tc87\tc126\nTRUE\tc29\tc31\nFALSE\tc62\tc106\n",
        "left,right,answer\nc10,c104,1\nc87,c126,0\nc29,c31,1\nc62,c106,0\nc5,c5,1\nc5,gone,0\n",
    ],
)
def test_each_layout_gives_the_same_answers(customers, text):
    Path("a.csv").write_text(text)
    assert said(read("a.csv")) == SAID


def test_answers_in_memory_and_words_for_not_sure(customers):
    words = ["yes", "no", "Not sure", "?", "unsure", None]
    table = pd.DataFrame({"left": "c0", "right": [f"c{i}" for i in range(1, 7)], "answer": words})
    assert list(said(read(InMemory("answers", table))).values()) == [YES, NO, UNSURE, UNSURE, UNSURE, OPEN]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left,right\nc10,c104\nc29,c31\n", "needs the ids of two records, and yes or no"),
        ("left,right,answer\nc10,c104,1\nc29,c31,0.7\n", "row 3: column 'answer' needs yes or no, not '0.7'"),
        ("left,right,answer\nc1,c2,yes\nc3,c4,no\nc5,c6,yse\n", "row 4: column 'answer' needs yes or no, not 'yse'"),
        ("left,right,answer,purpose,by,check\nc10,c104,1,test,,\n", "row 2: column 'purpose' needs teach or audit"),
    ],
)
def test_a_file_that_gives_no_plain_answers_is_refused(customers, text, message):
    Path("a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read("a.csv")


@pytest.fixture
def asked(customers):
    run_study("list.csv", ask=6, oracle=customers.same, answers="a.csv", measures="indel")
    return said(read("a.csv"))


def test_answers_outlast_new_rows_another_order_and_a_dropped_column(customers, asked):
    table = pd.concat([customers.table, pd.DataFrame([{"id": "c999", "name": "Zoe Ash"}])])
    table.iloc[::-1, ::-1].assign(name=table["name"].str.upper()[::-1]).to_csv("list.csv", index=False)
    assert said(read("a.csv", drop=("address",))) == {pair[::-1]: each for pair, each in asked.items()}


def test_a_changed_record_stops_the_study_until_its_check_is_emptied(customers, asked):
    (first, _), *_ = asked
    customers.table.loc[customers.table["id"] == first, "name"] = "Someone Else"
    customers.table.to_csv("list.csv", index=False)
    with pytest.raises(InputError, match=f"has changed since a.csv was answered: '{first}'.*its row 2\\."):
        read("a.csv")
    pd.read_csv("a.csv").assign(check="").to_csv("a.csv", index=False)
    assert said(read("a.csv")) == asked


def test_another_list_and_rows_that_are_numbered_anew_are_noticed(customers, asked):
    customers.table.assign(id="x" + customers.table["id"]).to_csv("other.csv", index=False)
    with pytest.raises(InputError, match="about records that this dataset does not have"):
        read("a.csv", "other.csv")
    unnamed = customers.table.drop(columns="id")
    run_study(unnamed, ask=3, oracle=lambda a, b: True, answers="b.csv", measures="indel")
    with pytest.raises(InputError, match="has changed since"):
        run_study(unnamed.sort_values("name", ignore_index=True), answers="b.csv")


def test_an_audit_stays_one_when_the_other_columns_are_deleted(customers, asked):
    pd.read_csv("a.csv")[["left_id", "right_id", "answer"]].assign(purpose="Audit").to_csv("a.csv", index=False)
    assert len(read("a.csv").replies.teaching.rows) == 0


def test_answers_are_never_taken_for_all_the_matches(customers, asked):
    with pytest.raises(InputError, match="Give it to --answers"):
        run_study("list.csv", matches="a.csv")


def test_a_contradiction_is_a_no_with_the_shortest_chain_of_yeses(customers):
    pairs = "c1,c2,1 c2,c3,1 c3,c4,1 c2,c4,1 c4,c1,0 c7,c8,0 c8,c7,1 c1,c7,0"
    Path("a.csv").write_text("left,right,answer\n" + pairs.replace(" ", "\n"))
    assert [each["line"].tolist() for each in read("a.csv").replies.contradictions()] == [[6, 2, 5], [7, 8]]
