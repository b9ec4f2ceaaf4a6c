"""Questions that a function answers, or that wait in a file, and how the file is written."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simlab import InputError, run_study

FILE = "out/answers.csv"


def rows(file=FILE, **options):
    return pd.read_csv(file, dtype=str, keep_default_na=False, **options)


def test_each_answer_is_on_disk_before_the_next_question_and_two_runs_ask_what_one_would(customers):
    seen = []

    def oracle(a, b):
        seen.append((len(rows()) if Path(FILE).exists() else 0, a, b))
        if len(seen) == 5:
            raise KeyboardInterrupt
        return customers.same(a, b)

    with pytest.raises(KeyboardInterrupt):
        run_study("list.csv", ask=10, oracle=oracle)
    run_study("list.csv", ask=6, oracle=oracle)
    run_study(customers.table, ask=10, oracle=customers.same, answers="whole.csv")
    assert [saved for saved, _, _ in seen] == [0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9]
    assert rows().equals(rows("whole.csv"))
    assert seen[0][1] == customers.table.set_index("id", drop=False).loc[rows()["left_id"][0]].to_dict()


def test_with_nobody_to_ask_the_questions_wait_in_a_file_that_can_be_given_back(customers, cli):
    for _ in "ab":
        ran = cli("--dataset list.csv --ask 30 --apply")
    asked = rows()
    assert (ran.status, ran.files, len(asked), set(asked["answer"])) == (0, [], 30, {""})
    assert "--answers out/answers.csv in place of --ask" in ran.out
    record = customers.table.set_index("id").loc[asked["left_id"][0]]
    assert asked["shown_left"][0] == " / ".join(record.dropna())
    assert "no yes or no" in cli(f"--dataset list.csv --answers {FILE}").err

    def fill(table):
        same = table["left_id"].map(customers.person) == table["right_id"].map(customers.person)
        table.assign(answer=np.where(same, "Yes", "No")).to_csv(FILE, sep=";", index=False, encoding="utf-8-sig")

    fill(asked)
    assert cli("--dataset list.csv --audit 20").files == []
    assert "no answer yet to 20 questions, from row 32" in cli(f"--dataset list.csv --answers {FILE}").out
    fill(rows(sep=";"))
    whole = Path(FILE).read_bytes()
    rows(sep=";").assign(answer=lambda it: it["answer"].mask(it.index == 40, "")).to_csv(FILE, index=False)
    answer = cli(f"--dataset list.csv --answers {FILE}").saved["answers"]["LIST"]
    assert (answer["thresholds"]["auto"]["precision"], answer["cautions"][-1][-3:]) == (None, "42.")
    Path(FILE).write_bytes(whole)
    saved = cli(f"--dataset list.csv --answers {FILE}").saved
    assert saved["procedures"]["LIST"]["asking"]["answers"] == {
        "teach": {"spreadsheet": 30},
        "audit": {"spreadsheet": 20},
    }
    assert saved["answers"]["LIST"]["thresholds"]["auto"]["entity_audit"]["asked"] == 20


@pytest.mark.parametrize(
    "text",
    [
        "Checked in May\n\nfirst;second;match;note\nc10;c104;yes;'a;b'\nc87;c126;no;\n".replace("'", '"'),
        "c10\tc104\t1\nc87\tc126\t0\n",
        "ltable_id,rtable_id,gold\r\nc10,c104,1\r\nc87,c126,0\r\nc29,c31,\r\n",
    ],
)
def test_a_file_of_the_users_own_keeps_all_that_it_held(customers, text):
    Path("own.csv").write_text(text)
    Path("own.csv").chmod(0o600)
    for _ in "ab":
        results = run_study("list.csv", answers="own.csv", ask=2, oracle=customers.same)
    after = Path("own.csv").read_text()
    assert [line for line in text.splitlines() if line not in after] == []
    assert results.procedures["LIST"].asking.answers == {"": {"": 2}, "teach": {"function": 4}}
    assert Path("own.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "ids",
    [
        {"id": [f"={i}" for i in range(142)]},
        {"id": range(-71, 71)},
        {"Customer No": np.random.default_rng(0).permutation(142) + 1},
        {"record": [f"r{i}" for i in range(142)]},
        {},
    ],
    ids=["formulas", "signed", "shuffled numbers", "called record", "none"],
)
def test_any_ids_come_back_as_the_same_records_and_no_cell_is_a_formula(customers, ids):
    table = customers.table.drop(columns="id").assign(**ids)
    table.assign(name="@" + table["name"]).to_csv("list.csv", index=False)
    asked = []

    def oracle(a, b):
        asked.append({str(each[next(iter(ids), "id")]) for each in (a, b)})
        return True

    run_study(file := "list.csv:id=record" if "record" in ids else "list.csv", ask=3, oracle=oracle)
    linked = run_study(file, ask=3, oracle=oracle).best().link()
    assert sorted(map(sorted, asked)) == sorted(
        map(sorted, linked[linked["distance"] == 0][["id", "match"]].astype(str).to_numpy())
    )
    assert [cell for cell in rows().to_numpy().ravel() if cell.startswith(("=", "-", "@"))] == []


@pytest.mark.parametrize("reading", [{"encoding": "utf-16"}, {"encoding": "latin-1"}, {"missing": ["0", "1"]}])
def test_how_the_dataset_is_read_does_not_change_the_answers(customers, reading):
    table = customers.table.assign(id="é" + customers.table["id"])
    table.to_csv("list.csv", index=False, encoding=reading.get("encoding"))
    for said in False, True:
        run_study("list.csv", ask=2, oracle=lambda a, b, said=said: said, measures="indel", **reading)
    asking = run_study("list.csv", answers=FILE, measures="indel", **reading).procedures["LIST"].asking
    assert (asking.answers, asking.unsure) == ({"teach": {"function": 4}}, 0)


def test_a_file_that_another_program_changes_is_not_written_over(customers):
    def oracle(a, b):
        if Path(FILE).exists():
            Path(FILE).write_text("mine")
        return True

    with pytest.raises(InputError, match="Another program has changed"):
        run_study("list.csv", ask=3, oracle=oracle)
    assert Path(FILE).read_text() == "mine"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"oracle": lambda a, b: "no"}, "the oracle gave 'no'. Have it return True, False or None"),
        ({"oracle": lambda a, b: 0.3}, "the oracle gave 0.3"),
        ({"oracle": lambda a, b: a["phone"]}, "The oracle failed when asked about 'c.*KeyError"),
        ({"oracle": "same"}, "takes a function"),
        ({"answers": [("c10", "c104", 1)]}, "Save these as CSV"),
        ({"answers": "own.xlsx"}, "only into a plain CSV file"),
        ({"answers": "checked.csv"}, "need a column called 'Check'"),
        ({"answers": "bare.csv:header=false"}, "need a header"),
        ({"answers": "new.xlsx"}, "only into a plain CSV file"),
        ({"measures": ["auto", "bm25"], "apply": True}, "only an audit can choose among auto and bm25"),
        ({"measures": "tfidf-chars:local=2", "audit": 5, "score": "ap"}, "An audit has a score of its own"),
    ],
)
def test_what_cannot_work_is_refused_and_no_answer_is_written(customers, settings, message):
    Path("checked.csv").write_text("left,right,answer,Check\nc10,c104,1,done\n")
    Path("bare.csv").write_text("c10,c104,1\nc87,c126,0\n")
    pd.DataFrame({"left": ["c10"], "right": ["c104"], "answer": [1]}).to_excel("own.xlsx", index=False)
    with pytest.raises(InputError, match=message):
        run_study("list.csv", **{"ask": 3, "oracle": customers.same, "out": "out"} | settings)
    assert not Path(FILE).exists()


def test_a_list_with_no_truth_is_pointed_to_the_questions(customers, cli):
    assert "--ask 50" in cli("--dataset list.csv").err
    assert "--ask 50" in " ".join(cli("--dataset list.csv --unlabelled --column name --measure indel").out.split())
