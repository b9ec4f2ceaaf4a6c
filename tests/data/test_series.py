from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simlab import InputError, load_data, run_study
from simlab.data.options import ReadOptions
from simlab.data.source import Source

UCR = "1\t0.5\t1.5\t2.5\n2\t3\tNaN\t5\n1\t7\t8\tNaN\n2\t1\t0\t1\n"
TS = "# A note\n@problemName x\n@classLabel true up down\n@data\n1,2,3:4,5,6:up\n1,?,5,7:0,0,0,0:down\n2,2:1,1:up\n"
SMALL = {"transforms": "none", "algorithms": "knn"}


def read(name, text, **options):
    Path(name).write_bytes(text.encode())
    return Source(name, ReadOptions(**options)).load()


@pytest.mark.parametrize(
    "text", [UCR, "\ufeff" + UCR.replace("\n", "\r\n\r\n"), UCR.replace("\t", ","), UCR.replace("\t", "  ")]
)
def test_padding_is_cut_and_a_gap_is_filled_with_a_notice(folder, text):
    data = read("X_TRAIN.tsv", text)
    assert [each.tolist() for each in data.records] == [[[0.5, 1.5, 2.5]], [[3, 4, 5]], [[7, 8]], [[1, 0, 1]]]
    assert (data.kind.name, data.labels.tolist()) == ("series", [1, 2, 1, 2])
    assert any("Gaps in 1 series" in note for note in data.notes)


def test_a_table_that_is_named_like_the_archives_files_stays_a_table(folder):
    assert read("X_TRAIN.tsv", "class\ta\tb\tc\n" + UCR).kind.name == "tables"


def test_a_ts_file_has_channels_and_lengths_of_its_own(folder):
    data = read("x.ts", TS)
    assert [each.shape for each in data.records] == [(2, 3), (2, 4), (2, 2)]
    assert (data.records[1][0].tolist(), data.labels.tolist()) == ([1, 3, 5, 7], ["up", "down", "up"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TS.replace("2,2:1,1:up", "2,2:1,1"), "line 7: it does not end"),
        (TS.replace("2,2:1,1", "2,2"), "Series 2 has shape"),
        (TS.replace("2,2:1,1", "2,2:1"), "line 7: its channels differ"),
        (TS.replace("2,2:", "2,x:"), "line 7"),
        (TS.replace("2,2:", "?,?:"), "Series 2 is empty"),
        (TS.replace("true up down", "false"), "has no labels"),
        ("@timeStamps true\n" + TS, "time stamps"),
        ("const x = 1", "not a .ts file"),
    ],
)
def test_a_bad_ts_file_names_the_cause(folder, text, message):
    with pytest.raises(InputError, match=message):
        read("x.ts", text)


def test_an_array_is_series_only_when_called_so(rng):
    x, y = rng.normal(size=(12, 3, 50)), np.arange(12) % 2
    assert "--kind series" in run_study(x, y, measures="l0", repeats=1, **SMALL).datasets["DATA"].notes[0]
    np.testing.assert_array_equal(np.stack(load_data(x, y, kind="series")[0]), x)
    wide = pd.DataFrame(x[:, 0]).add_prefix("t").assign(t0=0.0, label=y)  # A constant time point is kept.
    assert load_data(wide, kind="series")[0][0].shape == (1, 50)
    with pytest.raises(InputError, match="past the limit of 20,000"):
        load_data(np.zeros((2, 20_001)), [0, 1], kind="series")


def test_gunpoint_has_the_published_euclidean_error_under_a_plain_function_too():
    def squares(a, b):
        return ((a - b) ** 2).sum()

    results = run_study("gunpoint", measures=[squares, "euclidean"], **SMALL)
    assert [round(1 - each.mean, 4) for each in results.answers["GUNPOINT"].ranking] == [0.0867, 0.0867]


def test_a_folder_of_the_archives_folders_is_a_suite(cli):
    for name in "ab":
        Path("ucr", name).mkdir(parents=True)
        Path("ucr", name, f"{name}_TRAIN.tsv").write_text(UCR.replace("NaN", "9"))
        Path("ucr", name, f"{name}_TEST.tsv").write_text(UCR.replace("NaN", "9" if name == "a" else ""))
    saved = cli("--dataset ucr --measure euclidean").saved
    assert (saved["study"]["sizes"]["A"]["k"], saved["answers"]["A"]["ranking"][0]["mean"]) == (1, 1)
    assert "B" not in saved["answers"]  # Its series differ in length.


def test_the_channels_of_a_test_file_are_found_by_name(tmp_path):
    points = [
        {"id": f"s{i}", "time": t, "a": t, "b": 100 - t, "label": "pq"[i % 2]} for i in range(6) for t in range(4)
    ]
    (table := pd.DataFrame(points)).to_csv(train := tmp_path / "train.csv", index=False)
    table[["id", "time", "b", "a", "label"]].to_csv(test := tmp_path / "test.csv", index=False)
    source = Source(str(train), ReadOptions(kind="series", test=str(test), group="none"))
    assert source.load().records[-1].tolist() == [[0, 1, 2, 3], [100, 99, 98, 97]]
    table.rename(columns={"b": "c"}).to_csv(test, index=False)
    with pytest.raises(InputError, match="series are of a, b, and the second's of a, c"):
        source.load()


def test_series_in_a_ucr_file_take_codes_for_gaps_and_have_no_columns(tmp_path):
    rows = "".join(f"{[1, 2, -999][i % 3]}\t{i}\t-999\t{i + 4}\t0\n" for i in range(12))
    (path := tmp_path / "Z_TRAIN.tsv").write_text(rows)
    data = Source(str(path), ReadOptions(missing=("-999",))).load()
    assert (len(data), data.records[1].tolist()) == (8, [[1, 3, 5, 0]])
    with pytest.raises(InputError, match="--drop names columns of a table, and these records are series"):
        Source(str(path), ReadOptions(drop=("x",))).load()


@pytest.mark.parametrize("shape", [(12, 4), (12, 4, 4)])
def test_records_that_come_with_their_labels_take_no_other(tmp_path, rng, shape):
    np.savez(path := tmp_path / "both.npz", X=rng.random(shape), y=np.arange(12) % 2, z=np.arange(12) % 3)
    with pytest.raises(InputError, match="come with their labels, and have no column 'z'"):
        Source(str(path), ReadOptions(label="z")).load()
    assert len(set(Source(str(path), ReadOptions(label="y")).load().labels)) == 2
