"""Reading texts, sequences and sets."""

import numpy as np
import pandas as pd
import pytest

from simlab import InputError, load_data
from simlab.data.options import ReadOptions
from simlab.data.source import Source

TEXTS = [f'{"Call" if i % 2 else "call"}  me at "{"ab"[i % 2] * (i // 2 + 1)}", NA' for i in range(40)]
CLASSES = ["x", "y"] * 20


def loaded(folder, columns, **options):
    pd.DataFrame(columns | {"class": CLASSES}).to_csv(folder / "t.csv", index=False)
    return Source("t.csv", ReadOptions(**options)).load()


@pytest.mark.parametrize("beside", [{}, {"id": range(40)}, {"key": [f"m{i}" for i in range(40)], "site": "north"}])
def test_a_table_whose_only_feature_is_text_keeps_its_cells_as_written(folder, beside):
    data = loaded(folder, beside | {"body": TEXTS})
    assert (data.kind.name, data.records.tolist(), data.labels.tolist()) == ("text", TEXTS, CLASSES)
    assert "id" not in beside or data.names.tolist() == list(map(str, range(40)))


def test_a_wider_table_stays_a_table_until_the_column_is_named(folder, rng):
    columns = {"body": TEXTS, "price": rng.random(40), "who": np.arange(40) // 4}
    assert any("--column" in note for note in loaded(folder, columns).notes)
    with pytest.raises(InputError, match="--column: body, price, who"):
        loaded(folder, columns, kind="text")
    for options in {"column": "BODY"}, {"drop": ("price",)}:
        data = loaded(folder, columns, group="who", **options)
        assert (data.records.tolist(), data.groups.tolist()) == (TEXTS, columns["who"].tolist())
    with pytest.raises(InputError, match="bdy"):
        loaded(folder, columns, column="bdy")


def test_short_strings_are_text_when_the_user_says_so(folder):
    names = [f"{i:03}" for i in range(40)]
    assert loaded(folder, {"id": range(40), "code": names}, kind="text").records.tolist() == names
    assert load_data(pd.DataFrame({"code": names}), CLASSES, kind="text")[0].tolist() == names


def test_a_few_long_categories_are_not_text(folder):
    answers = ["I agree with it very much", "I do not agree at all", "I have no view on it", "I would rather not say"]
    assert loaded(folder, {"answer": answers * 10}).kind.name == "tables"


def test_copies_of_a_text_stay_together_and_other_letter_case_is_no_copy(folder):
    groups = loaded(folder, {"body": [*TEXTS[:38], TEXTS[0], TEXTS[1].upper()]}).groups
    assert (groups[38] == groups[0], len(set(groups))) == (True, 39)


@pytest.mark.parametrize(
    ("odd", "message"),
    [
        (" ", "has no text"),
        (None, "has no text"),
        (np.nan, "has no text"),
        pytest.param("a" * 5_000_001, "has 5,000,001 characters", id="long"),
    ],
    ids=["blank", "None", "NaN", "huge"],
)
def test_an_empty_or_huge_text_is_named(folder, odd, message):
    texts = [*TEXTS[:7], odd, *TEXTS[8:]]
    with pytest.raises(InputError, match=f"Record 7 {message}"):
        load_data(texts, CLASSES)
    with pytest.raises(InputError, match=f"Record 7 {message}"):  # A row that was dropped still counts.
        load_data(pd.DataFrame({"body": texts, "class": [None, *CLASSES[1:]]}))


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ("s{i} {c}", None),
        ("s{i} some gene [organism={c}]", "organism"),
        ("s{i} class={c} n=3", None),
        ("s{i}|{c}", "2"),
    ],
)
def test_fasta_gives_sequences_classes_ids_and_lines(folder, header, label):
    text = "".join(f">{header.format(i=i, c=c)}\r\nAC{'G' * i}\r\nt-\r\n\r\n" for i, c in enumerate(CLASSES))
    (folder / "genes.fa").write_bytes(text.encode())
    data = Source("genes.fa", ReadOptions(label=label)).load()
    assert (data.records[2], data.labels.tolist(), data.names[2][:2], data.lines[2]) == ("ACGGT-", CLASSES, "s2", 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [("ACGT\n>a x", "line 1: a sequence"), (">a x\nAC\n>b y\n", "line 3: 'b y' has no"), (">a\nAC", "no classes")],
)
def test_faulty_fasta_is_refused(folder, text, message):
    (folder / "genes.fasta").write_text(text)
    with pytest.raises(InputError, match=message):
        Source("genes.fasta").load()


@pytest.mark.parametrize("written", ["; ".join, "|".join, ",".join, " ".join, str, lambda items: str(set(items))])
def test_a_column_of_separated_items_gives_sets(folder, written):
    baskets = [["tea", "Tea", f"item{i}", "tea"][: 1 + i % 4] for i in range(40)]
    data = loaded(folder, {"items": [*map(written, baskets[:39]), ""]}, kind="sets")
    assert data.records.tolist() == [*map(frozenset, baskets[:39]), frozenset()]


def test_sets_in_memory():
    sets = [{i, i + 1} for i in range(40)]
    assert load_data(sets, CLASSES)[0].tolist() == sets
    assert load_data(pd.DataFrame({"tags": sets}), CLASSES)[0].tolist() == sets
    assert load_data(list(map(list, sets)), CLASSES, kind="sets")[0].tolist() == sets
    with pytest.raises(InputError, match="Rows of 0 and 1"):
        load_data(np.eye(40), CLASSES, kind="sets")


def test_short_sentences_without_spaces_are_text_and_names_are_not(folder):
    assert loaded(folder, {"body": [f"我想退掉这件{chr(0x4E00 + i)}衣服" for i in range(40)]}).kind.name == "text"
    with pytest.raises(InputError, match="No column is left"):
        loaded(folder, {"who": [f"王小{chr(0x4E00 + i)}" for i in range(40)]})


def test_a_cell_may_hold_a_long_document(folder):
    texts = ["one, two, three " * 12_500, *TEXTS[1:]]
    assert loaded(folder, {"body": texts}).records.tolist() == texts
