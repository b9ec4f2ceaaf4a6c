"""New records are read as the dataset's were, however few they are and however they were saved."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simlab

KNOWN = """code;seen;weight;share;job;zone;label
a1;13/01/2020;1.200,5 g;10%;nurse;01;x
a2;01/02/2020;900,25 g;20%;cook;02;x
a3;20/03/2020;1.100 g;30%;nurse;01;y
a4;04/04/2020;1.300 g;45%;cook;02;y
"""
HEADER = "seen;weight;share;job;zone\n"
FIRST_OF_FEBRUARY = (np.datetime64("2020-02-01") - np.datetime64("1970-01-01")).astype(float)


@pytest.fixture
def read(folder):
    Path("known.csv").write_text(KNOWN)

    def call(new, **options):
        if isinstance(new, str):
            Path("new.csv").write_text(new)
        return simlab.load_new("new.csv" if isinstance(new, str) else new, like="known.csv", drop="code", **options)

    return call


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "01/02/2020;1.234 g;5%;cook;02",
        "ZONE;extra;Job;share;weight;seen;label\n2;?;COOK;5%;1.234;01/02/2020;\n",
        "seen,weight,share,job,zone\n2020-02-01,1234.0,5,cook,2.0\n",
        "The new ones\n\n" + HEADER + "\n01/02/2020;1234,0 g;5 %; cook ;02\n\n",
    ],
    ids=["ambiguous alone", "other order and case", "other conventions", "title and blank rows"],
)
def test_one_record_is_read_by_the_datasets_conventions(read, text):
    expected = {"seen": FIRST_OF_FEBRUARY, "weight": 1234, "share": 5, "job": "cook", "zone": "02"}
    assert read(text).to_dict("records") == [expected]


def test_a_record_may_be_a_dict_a_row_or_a_list(read):
    cells = {"seen": pd.Timestamp("2020-02-01"), "weight": 1234, "share": 5.0, "job": "cook", "zone": 2}
    expected = read(HEADER + "01/02/2020;1.234 g;5%;cook;02")
    for given in cells, [cells], pd.Series(cells), [list(cells.values())], {key: [it] for key, it in cells.items()}:
        pd.testing.assert_frame_equal(read(given), expected)


def test_gaps_and_new_categories_are_kept(read):
    found = read(HEADER + ";NA;-9;pilot;\n02/02/2020;?;1%;;07", missing="-9")
    assert found.isna().to_numpy().tolist() == [[True, True, True, False, True], [False, True, False, True, False]]
    assert (found["job"][0], found["zone"][1]) == ("pilot", "07")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("seen;weight;zone\n01/02/2020;1 g;01", "lacks share, job"),
        (HEADER + "01/02/2020;1,2 kg;5%;cook;02", "'weight' is in 'kg', and the dataset's is in 'g'"),
        (HEADER + "01/02/2020;heavy;5%;cook;02", "'weight' has 'heavy' in record 0"),
        (HEADER + "20200201;1 g;5%;cook;02", "'seen' has numbers, where the dataset has dates"),
        (HEADER + "02/25/2020;1 g;5%;cook;02", "'seen'"),
        (HEADER + "01/02/2020;01/02/2020;5%;cook;02", "'weight'"),
        (HEADER, "no records"),
    ],
)
def test_what_cannot_be_read_alike_is_named(read, text, said):
    with pytest.raises(simlab.InputError, match=said):
        read(text)


def test_without_a_header_the_label_may_be_there_or_not(folder):
    Path("known.csv").write_text("x,1,10\nx,2,30\ny,3,20\ny,5,40\n")
    for text in "7,70\n", "y,7,70\n":
        Path("new.csv").write_text(text)
        assert simlab.load_new("new.csv", like="known.csv", label="1", header=False).to_numpy().tolist() == [[7, 70]]
    Path("new.csv").write_text("y,7,70,0\n")
    with pytest.raises(simlab.InputError, match="have 4 columns"):
        simlab.load_new("new.csv", like="known.csv", label="1", header=False)


def test_a_header_of_numbers_is_no_record(folder):
    Path("known.csv").write_text("400,402,label\n1,10,x\n2,30,x\n3,20,y\n5,40,y\n")
    Path("new.csv").write_text("402,400\n70,7\n80,8\n")
    assert simlab.load_new("new.csv", like="known.csv").to_numpy().tolist() == [[7, 70], [8, 80]]


def test_a_lone_item_of_two_words_stays_one_item(folder):
    known = pd.DataFrame({"items": ["ice cream|tea", "tea|jam", "jam", "ice cream"], "label": list("xxyy")})
    found = simlab.load_new(pd.DataFrame({"items": ["ice cream"]}), like=known, kind="sets")
    assert found.tolist() == [{"ice cream"}]


def test_series_that_differ_in_length_may_have_more_points_or_fewer(folder):
    known = pd.DataFrame([[1, 2, 3, 4], [1, 3, 5, None], [2, 1, 0, 1], [5, 4, 3, 1]]).add_prefix("t")
    for points in [1, 2, 3], [1, 2, 3, 4, 5, 6]:
        new = pd.DataFrame([points]).add_prefix("t")
        assert simlab.load_new(new, like=known.assign(label=list("xxyy")), kind="series")[0].tolist() == [points]


@pytest.mark.parametrize(("new", "said"), [(np.ones((1, 5, 4)), "5 × 4"), (np.full((1, 4, 4), 0.5), "Scale them")])
def test_images_of_another_size_or_scale_are_refused(rng, new, said):
    best = simlab.run_study(rng.integers(256, size=(20, 4, 4)), [0, 1] * 10, measures="euclidean", repeats=1).best()
    with pytest.raises(simlab.InputError, match=said):
        best.predict(new)


def test_a_file_that_is_written_otherwise_must_say_what_an_ambiguous_number_means(folder):
    Path("known.csv").write_text("x,z,label\n1.5,1,a\n2.5,2,a\n3.5,1,b\n9.5,2,b\n")
    Path("new.csv").write_text("x;z\n97,125;1\n")
    with pytest.raises(simlab.InputError, match=r"could be 97125 or 97\.125.*new\.csv:decimal=comma"):
        simlab.load_new("new.csv", like="known.csv")
    assert simlab.load_new("new.csv:decimal=comma", like="known.csv")["x"].item() == 97.125


def test_a_share_is_not_taken_for_a_percentage(read):
    with pytest.raises(simlab.InputError, match="'share' could hold shares"):
        read(HEADER + "01/02/2020;1 g;0,05;cook;02")


def test_the_first_line_of_a_list_is_never_lost(folder, root):
    best = simlab.run_study(ratings=str(root / "examples/rated_names.csv"), measures="indel").best()
    Path("words.csv").write_text("color\ngray\n")
    with pytest.raises(simlab.InputError, match="could be a header or a record"):
        best.nearest("words.csv")
    assert [len(best.nearest(f"words.csv:header={it}", k=1)) for it in ("false", "true")] == [2, 1]


def test_a_text_may_be_in_a_column_of_another_name(folder):
    known = pd.DataFrame({"text": ["red sky at night", "red sky at dawn", "a blue sea bed", "a blue sea bird"]})
    Path("new.csv").write_text("author,message\nAnn,grey sky\n")
    found = simlab.load_new("new.csv:column=message", like=known.assign(label=list("xxyy")))
    assert found.tolist() == ["grey sky"]


@pytest.mark.parametrize("given", ["", "x " * 300])
def test_a_string_is_a_path(given):
    with pytest.raises(simlab.InputError, match="give texts in a list"):
        simlab.load_new(given, like="penguins")


def test_a_text_file_has_a_whole_query_on_each_line(folder, root):
    best = simlab.run_study(root / "examples/questions", measures="bm25").best()
    queries = ["boil eggs, softly", "a flat tyre, on a bicycle"]
    for name in "q.txt", "q.csv":
        Path(name).write_text("\n".join(queries))
    Path("headed.txt").write_text("_id,text\n0,boil eggs softly\n1,a flat tyre on a bicycle")
    for given in "q.txt", "q.txt:header=false", "headed.txt":
        assert best.nearest(given)["distance"].tolist() == best.nearest(queries)["distance"].tolist()
    with pytest.raises(simlab.InputError, match="could be an id, or text"):
        best.nearest("q.csv:header=false")


def test_a_text_file_that_starts_with_one_word_must_say_whether_that_is_a_header(folder, root):
    best = simlab.run_study(root / "examples/questions", measures="bm25").best()
    Path("q.txt").write_text("query\nboil eggs\n")
    with pytest.raises(simlab.InputError, match=r":header=false.*:column=NAME"):
        best.nearest("q.txt")
    assert [len(best.nearest(f"q.txt:{it}", k=1)) for it in ("header=false", "column=query")] == [2, 1]


@pytest.fixture
def best_and_new(folder, root):
    table = pd.read_csv(root / "examples/patients.csv")
    best = simlab.run_study(table, "outcome", measures="gower", repeats=1).best()
    return best, table[:8].drop(columns="outcome")


@pytest.mark.parametrize("units", [",,-,-,-,,", "-,-,-,-,-,-,-", ",,years,mmHg,kg,,"])
def test_a_row_of_units_gets_no_prediction(best_and_new, units):
    best, new = best_and_new
    header, *lines = new.to_csv(index=False).splitlines()
    Path("new.csv").write_text("\n".join([header, units, *lines]))
    assert best.predict("new.csv").tolist() == best.predict(new).tolist()
    assert best.apply("new.csv").set_index("patient_id")["predicted"].iloc[-8:].tolist() == best.predict(new).tolist()


def test_a_record_with_only_gaps_is_named(best_and_new, caplog):
    best, new = best_and_new
    Path("new.csv").write_text(new.to_csv(index=False) + "1999,,-,,NA,,\n")
    assert len(best.predict("new.csv")) == 9
    assert "nothing to measure in 1 record: '1999'" in caplog.text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_new_file_has_an_encoding_of_its_own(read, encoding):
    Path("other.csv").write_text(HEADER + "01/02/2020;1 g;5%;café;02", encoding)
    with pytest.raises(simlab.InputError, match=f":encoding={encoding}"):
        simlab.load_new("other.csv", like="known.csv", drop="code")
    assert simlab.load_new(f"other.csv:encoding={encoding}", like="known.csv", drop="code")["job"].item() == "café"


def test_a_new_set_is_parted_as_the_datasets_are_whatever_comes_with_it():
    table = pd.DataFrame(
        {"items": ["milk, whole;bread", "eggs;tea", "bread;eggs", "tea;jam"] * 3, "label": [*"ab"] * 6}
    )
    best = simlab.run_study(table, "label", kind="sets", measures="jaccard", sampling="first").best()
    new = pd.DataFrame({"items": ["milk, whole", "bread;eggs", "milk, whole", "milk, whole"]})
    assert np.asarray(best.distances(new, pd.DataFrame({"items": ["eggs;bread"]}))).ravel().tolist() == [1, 0, 1, 1]


def test_new_sets_must_be_bits_where_the_datasets_are():
    table = pd.DataFrame({"print": [f"{i * 2731:016b}" for i in range(1, 13)], "label": [*"ab"] * 6})
    best = simlab.run_study(table, "label", kind="sets", measures="jaccard", sampling="first").best()
    with pytest.raises(simlab.InputError, match="strings of 0 and 1"):
        best.predict(pd.DataFrame({"print": ["milk;eggs"]}))
