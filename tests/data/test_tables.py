import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlab import InputError
from simlab.data.contents import Contents
from simlab.data.options import ReadOptions
from simlab.data.read import files
from simlab.data.source import Source

CLEAN = """age,weight,job,seen,outcome
31,70.5,clerk,2024-01-15,ill
45,,nurse,2024-02-03,well
27,1082.25,clerk,2024-03-21,ill
58,64.125,driver,2024-01-02,well
45,90,nurse,2024-05-30,well
39,77.5,clerk,2024-06-07,ill
"""
DAYS = [19737, 19756, 19803, 19724, 19873, 19881]


@pytest.fixture
def read(tmp_path):
    def call(content, name="table.csv", test=None, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(str(path), ReadOptions(**{"label": "outcome", "test": test} | options)).load()

    return call


def assert_clean(data):
    assert data.records.columns.tolist() == ["age", "weight", "job", "seen"]
    assert data.records["age"].tolist() == [31, 45, 27, 58, 45, 39]
    np.testing.assert_array_equal(data.records["weight"], [70.5, np.nan, 1082.25, 64.125, 90, 77.5])
    assert data.records["job"].tolist() == ["clerk", "nurse", "clerk", "driver", "nurse", "clerk"]
    assert data.records["seen"].tolist() == DAYS
    assert data.labels.tolist() == ["ill", "well", "ill", "well", "well", "ill"]


def with_dates(form):
    table = pd.DataFrame([line.split(",") for line in CLEAN.split()[1:]], columns=CLEAN.split()[0].split(","))
    return table.assign(seen=pd.to_datetime(table["seen"]).dt.strftime(form)).to_csv(index=False)


def column(*cells, separator=","):
    rows = [("x", "outcome"), *((f'"{cell}"', "ab"[i % 2]) for i, cell in enumerate(cells))]
    return "\n".join(map(separator.join, rows))


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "grouped thousands": CLEAN.replace("1082.25", '"1,082.25"'),
    "grouped by dots": CLEAN.replace(",", ";").replace(".", ",").replace("1082", "1.082"),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "padded": CLEAN.replace(",", " ,  "),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "title": "Ward 3, spring\n\n" + CLEAN,
    "padded title": "Ward 3,,,,\nexported,2024,,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "footnote": CLEAN + "\nSource: the ward\n",
    "totals": CLEAN + "Total,1384.375,,,\n",
    "repeated header": CLEAN.replace("58,", CLEAN.split()[0] + "\n58,"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "label in capitals": CLEAN.replace("outcome", "OUTCOME"),
    "stray capitals": CLEAN.replace("39,77.5,clerk", "39,77.5,Clerk").replace("07,ill", "07,ILL"),
    "day first": with_dates("%d/%m/%Y"),
    "month first": with_dates("%m/%d/%y"),
    "dotted dates": with_dates("%d.%m.%Y"),
    "named months": with_dates("%d %b %Y"),
    "spelled dates": with_dates("%B %d, %Y"),
    "midnight": with_dates("%Y-%m-%dT00:00:00"),
    **{f"missing as {mark}": CLEAN.replace("45,,", f"45,{mark},") for mark in ("NA", "?", "n/a", "NULL", "-")},
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, form):
    assert_clean(read(SAVED[form]))


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text_is_read(read, suffix, module):
    data = read(module.compress(CLEAN.encode()), f"ward.csv.{suffix}")
    assert_clean(data)
    assert data.name == "WARD"


def test_zip_excel_and_parquet_are_read(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "t.csv.zip", "w") as archive:
        archive.writestr("t.csv", CLEAN)
    (tmp_path / "t.csv").write_text(CLEAN)
    table = pd.read_csv(tmp_path / "t.csv", parse_dates=["seen"])
    table.to_parquet(tmp_path / "t.parquet")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"read me": ["first"]}).to_excel(book, sheet_name="notes")
        table.to_excel(book, sheet_name="ward", index=False, startrow=2, startcol=1)
    for name in "t.csv.zip", "t.parquet", "t.xlsx":
        assert_clean(read(None, name))


def test_the_encoding_is_a_flag(read):
    content = CLEAN.replace("clerk", "employé").encode("cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding="cp1252").records["job"][0] == "employé"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (column("1,234", "2,500", "1,234"), "1234 or 1.234.*--decimal"),
        (column("1.234", "2.500", "1.234", separator=";"), "--decimal"),
        (column("01/02/2024", "03/04/2024"), "--dates"),
        (column("13/02/2024", "02/14/2024"), "all one way"),
        (column("2024-01-01", "2024-01-02", "soon"), "record 2 has 'soon'"),
        (column(1.5, 2.5, 3.5, 4.5, "<5", 6.5), "record 4 has '<5'.*--numeric"),
        (column(1.5, 2.5, "3,5", 4.5, 5.5), "record 2 has '3,5'"),
        (column(1.5, 2.5, "inf", 4.5, 5.5), "record 2"),
        (CLEAN.replace("70.5", "70,5"), "row 2: 6 cells under a header of 5"),
        (CLEAN[:-12], "row 7: 4 cells"),
        (CLEAN.replace("driver", '"driver'), "row 5"),
        (CLEAN.replace("ill\n58", '"ill\n58'), "row 4: a quote opens"),
        (column("24-01-15", "24-02-20"), "could start with the year"),
        (column("1.2 M", 900, 800, 700, 600), "record 0 has '1.2 M'"),
        (column(*range(12), *["unknown"] * 12), "has 'unknown'"),
        ('x,picks,outcome\n1.234,"1,2",a\n2.125,3,b\n', "--decimal"),
        (CLEAN.replace("weight", "age"), "Two columns are called 'age'"),
        (CLEAN.replace("outcome", "outcomes"), "Did you mean 'outcomes'"),
        (CLEAN.replace(",", " "), "row 3: 4 cells"),
        (CLEAN.replace(",", "+"), "holds no table"),
        (CLEAN.replace("well", "ill"), "two classes or more"),
        (CLEAN.split()[0], "two classes or more"),
        ("", "holds no table"),
        ("x,outcome\n" + "".join(f"{i % 3},{i / 7}\n" for i in range(30)), "looks continuous"),
    ],
)
def test_an_ambiguous_or_broken_file_names_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_flags_settle_what_is_ambiguous(read):
    assert read(column("1,234", "2,500"), decimal="comma").records["x"].tolist() == [1.234, 2.5]
    assert read(column("1,234", "2,500"), decimal="point").records["x"].tolist() == [1234, 2500]
    assert read(column("01/02/1970", "02/02/1970"), dates="day-first").records["x"].tolist() == [31, 32]
    assert read(column("01/02/1970", "02/02/1970"), dates="month-first").records["x"].tolist() == [1, 32]
    assert read(column(1, 2, "<5", 4, 6), numeric=("x",)).records["x"].isna().tolist() == [0, 0, 1, 0, 0]
    assert read(CLEAN, categorical=("AGE",), drop=("w*", "seen")).records.iloc[0].tolist() == ["31", "clerk"]


@pytest.mark.parametrize("form", ["${}", "{} €", "{}%", "{} kg"])
def test_one_unit_throughout_is_dropped(read, form):
    assert read(column(*map(form.format, [1.5, 20, 3]))).records["x"].tolist() == [1.5, 20, 3]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=8))
def test_numbers_survive_with_either_decimal_mark(read, numbers):
    for separator, mark in (",", "."), ("\t", ","):
        cells = [repr(number).replace(".", mark) for number in [*numbers, 0.5]]
        assert read(column(*cells, separator=separator), numeric=("x",)).records["x"].tolist() == [*numbers, 0.5]


def test_real_values_that_look_missing_or_numeric_survive(read):
    data = read("land,zip,gene,outcome\nNA,01,AA,None\nFR,02,Aa,NA\nNA,01,aa,None\n,10,AA,NA\nFR,01,Aa,\n")
    assert data.records["land"].tolist()[:3] == ["NA", "FR", "NA"]
    assert data.records["land"].isna().tolist() == [0, 0, 0, 1]
    assert data.records["zip"].tolist() == ["01", "02", "01", "10"]
    assert data.records["gene"].nunique() == 3
    assert data.strata.names.tolist() == ["NA", "None"]
    assert "Dropped 1 row without a label." in data.notes


def test_numeric_labels_stay_numbers(read):
    assert read("x,outcome\n1.5,10\n2,2.0\n3,2\n5,10\n6,NA\n").labels.tolist() == [10, 2, 2, 10]


def test_useless_columns_are_left_out(read, patients):
    table = patients.assign(ward=3, blank=None, name=[f"p{i}" for i in patients.index])
    data = read(table.to_csv())
    assert data.records.columns.tolist() == ["admitted", "age", "pressure", "weight", "smoker", "job"]
    notes = " ".join(data.notes)
    for expected in "constant: 'ward'", "empty: 'blank'", "identifier-like: 'column 1', 'patient_id', 'name'":
        assert expected in notes
    assert "name" in read(table.to_csv(), categorical=("name",)).records


def test_a_class_of_one_is_named(read):
    assert any("too small to split" in note and "odd" in note for note in read(CLEAN + "1,2,clerk,,odd\n").notes)


def test_a_test_file_may_order_and_spell_its_columns_differently(read, tmp_path):
    (tmp_path / "test.csv").write_text("Outcome;Seen;Job;Weight;Age\nill;2024-01-15;cook;80.5;50\n")
    data = read(CLEAN, test=str(tmp_path / "test.csv"))
    assert data.test_start == 6
    assert data.records.iloc[6].tolist() == [50, 80.5, "cook", DAYS[0]]
    assert data.records["weight"][3] == 64.125
    (tmp_path / "test.csv").write_text("outcome,age\nill,50\n")
    with pytest.raises(InputError, match="lacks weight, job, seen"):
        read(CLEAN, test=str(tmp_path / "test.csv"))


def test_a_file_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        read(gzip.compress(CLEAN.encode() * 100), "big.csv.gz")


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv.gz", "t.zip", "t.npz"])
def test_a_damaged_file_is_named(read, name):
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        read(b"PK\x03\x04 not really", name)


def test_a_value_that_spells_the_label_does_not_make_its_row_the_header(read):
    data = read(",x,smoker,y\n0,1.5,n,a\n1,2.5,y,b\n2,0.5,y,a\n", label="y")
    assert data.labels.tolist() == ["a", "b", "a"]
    with pytest.raises(InputError, match="--label: x, outcome"):
        read(",x,outcome\n0,1.5,a\n1,2.5,b\n", label=None)


def test_a_spreadsheets_numbers_are_never_guessed_at(read, tmp_path):
    pd.DataFrame({"x": [1.234, 2.125], "picks": ["1,2", "3"], "outcome": ["a", "b"]}).to_excel(tmp_path / "t.xlsx")
    assert read(None, "t.xlsx").records["x"].tolist() == [1.234, 2.125]


def test_a_named_index_is_a_column(read, tmp_path):
    pd.DataFrame({"age": [50, 30], "x": [1, 3], "outcome": ["a", "b"]}).set_index("age").to_parquet(
        tmp_path / "t.parquet"
    )
    assert read(None, "t.parquet").records["age"].tolist() == [50, 30]


def test_short_years_lie_in_the_past_and_far_dates_are_read(read):
    assert read(column("25/03/69", "25-Mar-70", "25/03/01")).records["x"].tolist() == [-282, 83, 11_406]
    if pd.__version__ >= "3":  # Before that, pandas' dates end in 2262 and the reader names the cell.
        assert read(column("1970-01-02", "9999-12-31")).records["x"].tolist() == [1, 2_932_896]


def test_classes_and_categories_called_none_survive_among_numbers_and_in_complete_rows(read):
    data = read("x,pain,outcome\n1,None,None\n2,Mild,1\nNA,None,2\n7,None,2\n", complete=True)
    assert data.labels.tolist() == ["None", "1", "2"]
    assert read("x,outcome\n1,1.1\n5,1.10\n3,1.2\n").strata.names.tolist() == ["1.1", "1.10", "1.2"]


def test_true_and_false_are_numbers_but_stay_names_as_classes(read):
    data = read("x,outcome\nTRUE,True\nfalse,False\nTrue,False\n")
    assert (data.records["x"].tolist(), data.labels.tolist()) == ([1, 0, 1], ["True", "False", "False"])


def test_a_label_of_many_whole_numbers_must_be_called_a_quantity_or_classes(read, rng):
    text = pd.DataFrame({"x": rng.random(900), "rings": rng.integers(13, size=(2, 900)).sum(axis=0)}).to_csv(
        index=False
    )
    with pytest.raises(InputError, match=r"add --score mae\. If they are classes, add --categorical rings"):
        read(text, label="rings")
    assert len(read(text, label="rings", categorical=("rings",)).strata.names) == 25
    assert read(text, label="rings", continuous=True).continuous


@pytest.mark.parametrize("form", ["({})", "{}-"])
def test_negative_numbers_are_read_as_accounts_write_them(read, form):
    values = [(-1) ** (i // 2) * (i + 0.25) for i in range(30)]
    rows = (f"{form.format(-it) if it < 0 else it},{i % 2}\n" for i, it in enumerate(values))
    assert read("balance,outcome\n" + "".join(rows)).records["balance"].tolist() == values


@pytest.mark.parametrize("label_file", [False, True])
def test_a_quantity_has_the_decimal_mark_of_its_table(tmp_path, label_file):
    prices = [950, 1295, 1099, 888, 1362, 915, 1145, 700]
    rows = "".join(f"s{i}\t{i + 20},{i}\t{price:_}\n".replace("_", ".") for i, price in enumerate(prices))
    (path := tmp_path / "flats.tsv").write_text("id\tarea\tprice\n" + rows)
    (bare := tmp_path / "bare.csv").write_text("id,x\n" + "".join(f"s{i},{i * i}\n" for i in range(8)))
    options = ReadOptions(label="price", continuous=True, label_file=str(path) if label_file else None)
    assert Source(str(bare if label_file else path), options).load().labels.tolist() == prices


def test_a_quantity_is_read_beside_a_column_of_objects():
    table = pd.DataFrame({"items": [{i, i + 1} for i in range(8)], "note": "a, b", "price": np.arange(8.0)})
    source = Source("data", ReadOptions(label="price", continuous=True), [Contents(table)])
    assert source.load().labels.tolist() == list(range(8))
