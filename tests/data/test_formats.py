"""Files as R, Weka, Orange, Excel and the UCI repository write them."""

import csv
import datetime as dt
import io
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from simlab import InputError, get_measure
from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.source import Source
from simlab.experiment.planning.datasets import sources_of
from simlab.experiment.planning.study import make_study
from simlab.report.records.tables import TableDisplay

BARE = "1,5.5,oak\n0,7.25,elm\n1,4,oak\n4,8.5,elm\n0,6.5,oak\n"
DIALECTS = [",", ";", "\t", "|", " ", "R", "R table", "no header", "arff", "tab"]


@pytest.fixture
def read(tmp_path):
    def call(content, name="t.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(str(tmp_path / name), ReadOptions(**options)).load()

    return call


def in_memory(table, **options):
    return Source("t", ReadOptions(**options), [Contents(table)]).load()


def column(*cells):
    return "x,class\n" + "".join(f"{cell},{'ab'[i % 2]}\n" for i, cell in enumerate(cells))


def written(rows, dialect):
    """The text, file name and options for rows of a number, a word and a class."""
    names = ["size", "soil", "class"]

    def text(rows, separator, gap=""):
        out = io.StringIO()
        cells = [[gap if cell is None else cell for cell in row] for row in rows]
        csv.writer(out, delimiter=separator, lineterminator="\n").writerows(cells)
        return out.getvalue()

    def quoted(rows, separator, gap):
        cells = [[gap if c is None else f'"{c}"' if isinstance(c, str) else str(c) for c in row] for row in rows]
        return "".join(separator.join(row) + "\n" for row in cells)

    numbered = [[str(i), *row] for i, row in enumerate(rows, 1)]
    if dialect == "arff":
        soils = ",".join(f'"{soil}"' for soil in sorted({row[1] for row in rows} - {None}))
        head = f"% trees\n@relation t\n@attribute size real\n@attribute soil {{{soils}}}\n@attribute class {{oak,elm}}"
        return f"{head}\n@data\n{quoted(rows, ',', '?')}", "t.arff", {}
    if dialect == "tab":
        return text([names, "cdd", ["", "", "class"], *rows], "\t", "?"), "t.tab", {}
    if dialect.startswith("R"):
        header, separator = (["", *names], ",") if dialect == "R" else (names, " ")
        return quoted([header, *numbered], separator, "NA"), "t.csv", {"drop": ("column 1",)}
    if dialect == "no header":
        return text(rows, ","), "t.data", {"header": False, "label": "3"}
    return text([names, *rows], dialect, "?" * (dialect == " ")), "t.txt", {}


SIZES = st.none() | st.floats(-1e9, 1e9) | st.integers(-999, 999)
SOILS = st.sampled_from([None, "clay", "wet sand", "loam, dark", "a;b", "tourbe é", "class"])
TABLES = st.lists(st.tuples(SIZES, SOILS, st.sampled_from(["oak", "elm"])), max_size=3).map(
    lambda rows: [(0.5, "clay", "oak"), *rows, (2.25, "chalk", "elm"), (7.5, "clay", "elm")]
)


@settings(max_examples=15)
@pytest.mark.parametrize("dialect", DIALECTS)
@given(TABLES, st.sampled_from(["\n", "\r\n", "\r", "\n\n"]), st.sampled_from(["", "\ufeff", "\n"]))
def test_a_random_table_comes_back_from_every_dialect(read, dialect, rows, ending, start):
    text, name, options = written(rows, dialect)
    data = read(start + text.replace("\n", ending), name, **options)
    sizes, soils, labels = zip(*rows, strict=True)
    np.testing.assert_array_equal(data.records.iloc[:, 0], np.array(sizes, float))
    assert [None if pd.isna(soil) else soil for soil in data.records.iloc[:, 1]] == list(soils)
    assert data.labels.tolist() == list(labels)


@settings(max_examples=15)
@pytest.mark.parametrize("dialect", DIALECTS)
@given(TABLES, st.randoms(use_true_random=False))
def test_random_damage_gives_records_or_a_message(read, dialect, rows, random):
    text, name, options = written(rows, dialect)
    for _ in range(random.randint(1, 4)):
        at = random.randint(0, len(text))
        text = text[:at] + random.choice(["", *"\"',;\t\n {}%@\\0é?"]) + text[at + random.choice([0, 1, 5, 200]) :]
    with suppress(InputError):
        data = read(text, name, **options)
        assert len(data.records) == len(data.labels)


def test_a_bare_na_is_a_gap_only_where_words_are_quoted(read):
    text = '"","land","class"\n"p","NA","a"\n"q",NA,"b"\n"r","FR",NA\n"s","x,NA,y","b"\n'
    data = read(text, drop=("column 1",))
    assert data.records["land"].astype(object).fillna("gap").tolist() == ["NA", "gap", "x,NA,y"]
    assert (data.names.tolist(), data.lines.tolist()) == (["p", "q", "s"], [2, 3, 5])
    assert len(read(text, complete=True)) == 2


def test_missing_names_words_and_numbers(read):
    data = read("x,w,class\n1,u,a\n-9.0,lost,b\n3,v,a\n5,u,lost\n", missing=("-9", "lost"))
    assert data.records.isna().to_numpy().tolist() == [[0, 0], [1, 1], [0, 0]]


@pytest.mark.parametrize("label", [None, "4", "3", "1", "oak"])
def test_a_header_that_looks_like_a_record_is_a_question(read, label):
    with pytest.raises(InputError, match="--no-header"):
        read(BARE, label=label)


def test_without_a_header_columns_count_from_one(read, tmp_path):
    data = read(BARE, header=False, label="3")
    assert (data.label, data.records["2"].tolist()) == ("3", [5.5, 7.25, 4, 8.5, 6.5])
    for settings_ in {"no_header": True}, {"datasets": f"{tmp_path / 't.csv'}:no-header=true"}:
        assert not sources_of(make_study({"datasets": tmp_path / "t.csv"} | settings_))[0].options.header


@pytest.mark.parametrize(("header", "label"), [("0,1,2", "2"), ("400,402,tree", "tree")])
def test_columns_may_be_named_by_numbers(read, header, label):
    assert len(read(f"{header}\n{BARE}", label=label)) == 5


def test_leading_zeros_get_a_notice(read):
    assert "--numeric" in read(column("007", "120", "007", "055")).notes[0]
    assert read(column("007", "120"), numeric=("x",)).records["x"].tolist() == [7, 120]
    with pytest.raises(InputError, match="has no numbers"):
        read(column("low", "high"), numeric=("x",))


def test_times_and_dates_are_measured_in_days_and_shown_as_written(read):
    data = read(column("06:00", "12:00 am", "6:00 PM", "36:00:00"))
    assert data.records["x"].tolist() == [0.25, 0, 0.75, 1.5]
    assert "00:00 to 36:00" in data.kind.details(data.shown)[0]
    data = read(column("1970-01-03", "2024-02-29 08:30", ""))
    assert [TableDisplay(data).fields(i)["x"] for i in range(3)] == ["1970-01-03", "2024-02-29 08:30", "–"]
    assert not any("dates" in note for note in data.notes)


def test_dates_that_could_start_with_the_year_are_a_question(read):
    text = column("23/12/30", "23/12/31", "24/01/01")
    with pytest.raises(InputError, match="year-first"):
        read(text)
    assert read(text, dates="year-first").records["x"].tolist() == [19721, 19722, 19723]


def test_a_workbook_gives_its_visible_sheet_with_times_and_durations(read, tmp_path):
    book = openpyxl.Workbook()
    old, new = book.active, book.create_sheet()
    for row in ["x", "class"], [1, "a"], [5, "b"]:
        old.append(row)
    new.append(["at", "took", "class"])
    new.append([dt.time(6), dt.timedelta(hours=36), "a"])
    new.append([dt.time(18), dt.timedelta(hours=3), "b"])
    old.sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    assert read(None, "t.xlsx").records.to_numpy().tolist() == [[0.25, 1.5], [0.75, 0.125]]


@pytest.mark.parametrize("name", ["t.xlsx", "t.xlsm", "t.ods"])
def test_a_workbook_gives_the_records_of_the_same_table_in_csv(read, tmp_path, patients, name):
    patients.to_excel(tmp_path / name, index=False)
    found, expected = read(None, name, label="outcome"), read(patients.to_csv(index=False), label="outcome")
    pd.testing.assert_frame_equal(found.records, expected.records)
    assert found.labels.tolist() == expected.labels.tolist()


def test_an_old_excel_file_gives_a_merged_cell_to_each_row(read, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("trees")
    for row, value in enumerate(["x", 1.5, 2.5, 4.5, 3.5]):
        sheet.write(row, 0, value)
    sheet.write(0, 1, "class")
    sheet.write_merge(1, 2, 1, 1, "oak")
    sheet.write_merge(3, 4, 1, 1, "elm")
    book.save(tmp_path / "t.xls")
    found = read(None, "t.xls")
    assert (found.records["x"].tolist(), found.labels.tolist()) == ([1.5, 2.5, 4.5, 3.5], ["oak", "oak", "elm", "elm"])


@pytest.mark.parametrize("classes", [[2**57, 2**57 + 1], [2, 10], ["hId", "hid"], [str(10**20), str(10**20 + 1)]])
def test_classes_stay_as_written_and_in_order(read, classes):
    text = "x,class\n0.5,\n" + "".join(f"{i}.5,{name}\n" for i, name in enumerate(classes * 2))
    assert read(text).strata.names.tolist() == read(text, categorical=("class",)).strata.names.tolist() == classes


def test_a_count_is_not_taken_for_classes():
    table = pd.DataFrame({"x": np.arange(400) / 7, "y": np.random.default_rng(0).integers(0, 250, 400)})
    with pytest.raises(InputError, match="looks continuous"):
        in_memory(table)
    assert len(in_memory(table.assign(y=np.arange(400) // 2)).strata.names) == 200


def test_a_shape_makes_images_of_pixels(read):
    text = "label,a,b,c,d,e,f\n0,0,1,2,3,4,5\n1,0,9,8,7,6,5\n"
    assert read(text, shape="2x3").records[0].tolist() == [[0, 1, 2], [3, 4, 5]]
    with pytest.raises(InputError, match="needs 4 columns"):
        read(text, shape="2x2")
    assert "--shape" in get_measure("gradients").unsuited(read(text).records)


@pytest.mark.parametrize("dtype", ["int64[pyarrow]", "double[pyarrow]", "Int8", "Float32"])
def test_labels_of_any_numeric_type_are_read(dtype):
    table = pd.DataFrame({"x": [0.5, 2, 4], "y": pd.Series([10, 2, None], dtype=dtype)})
    assert in_memory(table).labels.tolist() == [10, 2]


def test_either_byte_order_is_read(read, tmp_path):
    np.savez(tmp_path / "t.npz", X=np.array([[1, 2], [4, 3]], ">f8"), y=np.array([0, 1], ">i4"))
    assert read(None, "t.npz").records.to_numpy().tolist() == [[1, 2], [4, 3]]


def test_a_zip_with_a_password_is_refused(read):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("t.csv", BARE)
        archive.infolist()[0].flag_bits |= 1
    with pytest.raises(InputError, match="password"):
        read(buffer.getvalue(), "t.zip")


def test_an_ordered_category_stays_ordered():
    levels = pd.Categorical(["high", "low", "low"], ["low", "mid", "high"], ordered=True)
    read = in_memory(pd.DataFrame({"x": levels, "y": [0, 1, 0]})).records["x"].cat
    assert (read.ordered, read.codes.tolist()) == (True, [2, 0, 0])


def test_declared_types_and_roles_count(read):
    head = "@RELATION t\n@ATTRIBUTE\tk {1,2}\n@attribute d date 'yyyy-MM-dd'\n@attribute kind {a,b,never}\n@DATA\n"
    data = read(head + "1,1970-01-02,a\n{0 2, 1 1970-01-05, 2 b}\n", "t.arff")
    assert (data.records.to_numpy().tolist(), data.strata.names.tolist()) == ([["1", 1], ["2", 4]], ["a", "b"])
    data = read("kind\tk\twho\nd\t1 2\ts\nclass\t\tmeta\na\t1\tAda\nb\t2\tBo\n", "t.tab")
    assert (data.records.to_numpy().tolist(), data.names.tolist()) == ([["1"], ["2"]], ["Ada", "Bo"])


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_wide_table_gives_the_numbers_that_were_written(read, separator, mark):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 80))).add_prefix("x")
    table.iloc[2, 70] = np.nan
    text = table.assign(y=[0, 1] * 3).to_csv(sep=separator, decimal=mark, index=False)
    np.testing.assert_array_equal(read(text).records, table)
