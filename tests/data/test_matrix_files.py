"""Matrices as other programs write them."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

import simlab
from simlab import InputError
from simlab.data.options import ReadOptions
from simlab.data.read.matrix import read_matrix
from simlab.data.stored_matrix import as_stored_matrix

D = squareform([1.5, 2, 3, 4, 5.25, 6])
ABCD, NUMBERS = tuple("abcd"), tuple("1234")
ROWS = ["0,1.5,2,3", "1.5,0,4,5.25", "2,4,0,6", "3,5.25,6,0"]
LOWER, BARE = ["0", "1.5,0", "2,4,0", "3,5.25,6,0"], ["", "1.5", "2,4", "3,5.25,6"]


def text(header, ids, rows, separator=","):
    lines = [f"{name},{row}" for name, row in zip(ids, rows, strict=True)] if ids else rows
    return "\n".join([header, *lines] if header else lines).replace(",", separator) + "\n"


FILES = {
    "R's write.csv": (text('"","a","b","c","d"', [f'"{each}"' for each in ABCD], ROWS), ABCD),
    "R's write.csv2": (text('"","a","b","c","d"', ABCD, ROWS, ";").replace(".", ","), ABCD),
    "R's write.table": (text('"a","b","c","d"', ABCD, ROWS, " "), ABCD),
    "R's own numbers": (text('"1","2","3","4"', NUMBERS, ROWS, " "), NUMBERS),
    "R's made-up column names": (text(",V1,V2,V3,V4", ABCD, ROWS), ABCD),
    "R's print": (text("  a,b,c", "bcd", BARE[1:], "  "), ABCD),
    "R's lower.tri": (text(",a,b,c,d", ABCD, ["NA,NA,NA,NA", "1.5,NA,NA,NA", "2,4,NA,NA", "3,5.25,6,NA"]), ABCD),
    "QIIME": (text(",a,b,c,d", ABCD, ROWS, "\t"), ABCD),
    "comments": ("# Bray-Curtis\n" + text("#SampleID,a,b,c,d", ABCD, ROWS, "\t"), ABCD),
    "a title": ("Distances,,,,\nMade today\n" + text(",a,b,c,d", ABCD, ROWS), ABCD),
    "numbers as ids": (text("id,7,30,9,10", ("7", "30", "9", "10"), ROWS), ("7", "30", "9", "10")),
    "a header alone": (text("a,b,c,d", None, ROWS), ABCD),
    "row names alone": (text(None, ABCD, ROWS), ABCD),
    "columns in another order": (text(",d,b,c,a", ABCD, ["3,1.5,2,0", "5.25,0,4,1.5", "6,4,0,2", "0,5.25,6,3"]), ABCD),
    "an upper triangle": (text(",a,b,c,d", ABCD, ["0,1.5,2,3", ",0,4,5.25", ",,0,6", ",,,0"]), ABCD),
    "savetxt": (text(None, None, ROWS, " "), None),
    "savetxt's header": (text("# a,b,c,d", None, ROWS, " "), ABCD),
    "a triangle": (text(None, None, LOWER), None),
    "a triangle with no diagonal": (text(None, None, BARE), None),
    "a named triangle": (text(None, ABCD, BARE), ABCD),
    "Windows": ("\ufeff" + text(",a,b,c,d", ABCD, ROWS).replace("\n", ",\r\n") + ",,,\r\n", ABCD),
    "PHYLIP": (text("  4", ABCD, ROWS, " ").replace(" 5.25", "\n 5.25"), ABCD),
    "PHYLIP's triangle": (text("4", ABCD, BARE, "  "), ABCD),
    "mothur": (text("4", ABCD, LOWER, "\t"), ABCD),
    "strict PHYLIP": (
        "4\nHomo sap  \nPan paniscus"[:23] + "1.5\nc         2 4\nd         3 5.25\n 6\n",
        ("Homo sap", "Pan panisc", "c", "d"),
    ),
}


@pytest.mark.parametrize("form", FILES)
def test_a_matrix_is_read_with_its_ids(tmp_path, form):
    content, ids = FILES[form]
    (tmp_path / "m.txt").write_bytes(content.encode())
    square = read_matrix(tmp_path / "m.txt")
    assert (square.name, square.ids, square.values.tolist()) == ("m", ids, D.tolist())


def test_binary_packed_and_condensed_forms(folder):
    np.save("a.npy", D.astype(np.float32))
    np.save("b.npy", squareform(D))
    Path("c.csv.gz").write_bytes(gzip.compress(FILES["QIIME"][0].encode()))
    for name in "a.npy", "b.npy", "c.csv.gz":
        square = read_matrix(Path(name))
        assert (square.name, square.values.tolist()) == (name[0], D.tolist())


def test_a_frames_default_index_holds_no_ids():
    assert as_stored_matrix("m", pd.DataFrame(D)).ids is None
    assert as_stored_matrix("m", pd.DataFrame(D, [4.0, 3.0, 2.0, 1.0], [4, 3, 2, 1])).ids == NUMBERS[::-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(",a,b,c,d", "abc", ROWS[:3]), "not square: it has 3 rows and . columns"),
        (text(None, None, ROWS[:3]), "not square: it has 3 rows and 4 columns"),
        (text(None, None, [*ROWS, ROWS[0]]), "not square"),
        (text(",a,b,c,d", ABCD, ROWS).replace("0,6", "0,"), "no value for c and d"),
        (text(",a,b,c,d", ABCD, ROWS).replace("0,6", "0,inf"), "infinite value for c and d"),
        (text(",a,b,c,d", ABCD, ROWS).replace("0,6", "0,six"), "'six' in the row that starts with 'c'"),
        (text(",a,b,c,a", "abca", ROWS), "the id 'a' twice"),
        (text(",a,b,c,e", ABCD, ROWS), "differ in d, e"),
        (text("7", ABCD, ROWS, " "), "does not hold the 7 rows"),
        (text("900000", ABCD, ROWS, " "), "past the limit"),
        ("\n", "holds no matrix"),
    ],
)
def test_a_faulty_matrix_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "m.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_matrix(tmp_path / "m.csv")


def test_commas_that_may_mark_thousands_are_not_taken_for_decimals(tmp_path):
    (path := tmp_path / "m.tsv").write_text("\ta\tb\tc\na\t0\t950\t1,200\nb\t950\t0\t2,100\nc\t1,200\t2,100\t0\n")
    with pytest.raises(InputError, match="'1,200' could mark decimals or thousands"):
        read_matrix(path)
    assert read_matrix(path, ReadOptions(decimal="comma")).values[0].tolist() == [0, 950, 1.2]


@pytest.mark.parametrize("suffix", [".npy", ".phy", ".txt"])
def test_a_code_for_a_gap_is_one_in_every_format(tmp_path, suffix):
    coded, path = np.where(D == 4, -999, D), tmp_path / f"m{suffix}"
    rows = "".join(f"{name} {' '.join(map(str, row))}\n" for name, row in zip(ABCD, coded, strict=True))
    np.save(path, coded) if suffix == ".npy" else path.write_text("4\n" * (suffix == ".phy") + rows)
    found = read_matrix(path, ReadOptions(missing=("-999",)), has_gaps=True)
    np.testing.assert_array_equal(found.values, np.where(D == 4, np.nan, D))


def test_a_measure_in_another_encoding_gets_a_cure_that_reaches_it(tmp_path):
    (path := tmp_path / "m.csv").write_text(text(",é,b,c,d", "ébcd", ROWS), "cp1252")
    with pytest.raises(InputError, match=r"is not utf-8 text\. Save it as UTF-8\.$"):
        simlab.get_measure(str(path))
