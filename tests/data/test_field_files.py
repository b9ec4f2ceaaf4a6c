"""Files as bioinformatics, chemistry, text work and the series archives write them."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from PIL import Image
from sklearn.datasets import dump_svmlight_file

from simlab import InputError, distances, load_data, run_study
from simlab.data.options import ReadOptions
from simlab.data.read.matrix import read_matrix
from simlab.data.source import Source
from simlab.data.tidy import assemble

QUICK = {"transforms": "none", "algorithms": "knn", "repeats": 1}
LABELS = ["p", "q"] * 6
SAVINGS = [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.replace("\n", "\n\n")]


@pytest.fixture(params=SAVINGS)
def write(request, folder):
    def written(name, lines):
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_bytes(request.param("\n".join(lines) + "\n").encode())
        return folder / name

    return written


def load(path, **options):
    return Source(str(path), ReadOptions(**options)).load()


def test_a_quote_between_tabs_is_text(write):
    texts = [f"one of the texts, number {i}" for i in range(12)]
    texts[2], texts[5], texts[7] = '"never closed in this row', 'a screen of twelve"', '"Yes", they said to us'
    path = write("t.tsv", ["text\tlabel", *map("{}\t{}".format, texts, LABELS)])
    assert load(path).records.tolist() == texts


def test_a_long_table_gives_its_series_in_the_order_of_time(write, rng):
    values = rng.normal(size=(12, 2, 5)).round(3)
    rows = [f"u{i},{t},{i // 3},{a},{b},{LABELS[i]}" for i in range(12) for t, (a, b) in enumerate(values[i].T)]
    data = load(write("l.csv", ["id,time,site,x,y2,label", *rng.permutation(rows)]), kind="series", group="site")
    np.testing.assert_array_equal(np.stack(data.records), values[[int(name[1:]) for name in data.names]])
    assert len(set(data.groups)) == 4


def test_a_wide_table_leaves_out_and_names_what_is_no_point(write):
    rows = [f"{20 + i},{i},{i % 5},{i % 3},7,{LABELS[i]}" for i in range(12)]
    data = load(write("w.csv", ["age,t1,t2,t3,t4,label", *rows]), kind="series")
    assert data.records[4].tolist() == [[4, 4, 1, 7]]
    assert "Left out: age" in data.notes[0]


def test_series_whose_axes_may_be_swapped(rng):
    assert load_data(rng.normal(size=(12, 30, 1)), LABELS, kind="series")[0][0].shape == (1, 30)
    notes = run_study(rng.normal(size=(12, 30, 3)), LABELS, kind="series", measures="euclidean", **QUICK)
    assert "swap the axes" in notes.datasets["DATA"].notes[0]


@pytest.mark.parametrize("suffix", ["txt", "arff"])
def test_the_archives_other_forms(write, folder, suffix):
    head = ["@relation r", *(f"@attribute att{i} numeric" for i in (1, 2, 3)), "@attribute target {0,1}", "@data"]
    for part, start in ("TRAIN", 0), ("TEST", 20):
        rows = [(i, i + 1, 0, i % 2) for i in range(start, start + 8)]
        lines = [*head, *(",".join(map(str, row)) for row in rows)]
        write(f"A/A_{part}.{suffix}", lines if suffix == "arff" else [f"  {y:e}  {a} {b} {c}" for a, b, c, y in rows])
    data = load(folder / "A")
    assert (data.test_start, data.records[9].tolist(), data.labels[9]) == (8, [[21, 22, 0]], 1)


def test_what_a_header_declares_holds(write):
    rows = [f"{i},2,?:{LABELS[i]}" for i in range(12)]
    assert load(write("e.ts", ["@equalLength true", "@classLabel true p q", "@data", *rows])).records[0].shape == (1, 3)
    head = ["@relation r", '@attribute d date "yyyyMMdd"', "@attribute class {0,1,-}", "@data"]
    days = pd.date_range("2020-12-27", periods=12, freq="2D")
    data = load(write("d.arff", [*head, *(f"{day:%Y%m%d},{'01-'[i % 3]},{{2}}" for i, day in enumerate(days))]))
    assert (set(np.diff(data.records["d"])), set(data.labels)) == ({2}, set("01-"))
    assert "weights of 12 records" in data.notes[0]
    rows = [f"{i / 2}\tn{i % 2}\t{label}" for i, label in enumerate([*LABELS, "~", "NA"])]
    data = load(write("o.tab", ["C#x\tmS#note\tcD#kind", *rows]))
    assert (list(data.records), data.labels.tolist()) == (["x"], LABELS)


def layouts(ids, d):
    n, cells = len(ids), d.astype(str)
    return {
        "pairs.tsv": [f"{ids[i]}\t{ids[j]}\t{d[i, j]}\t9/1000" for i in range(n) for j in range(n)],
        "titled.csv": ["Made up", *(f"{ids[i]},{ids[j]},{d[i, j]}" for i in range(n) for j in range(n))],
        "half.csv": ["a,b,distance", *(f"{ids[i]},{ids[j]},{d[i, j]}" for i in range(n) for j in range(i + 1, n))],
        "square.dist": [str(n), *("\t".join([ids[i], *cells[i]]) for i in range(n))],
        "upper.phy": [str(n), *(" ".join([ids[i], *cells[i, i + 1 :]]) for i in range(n))],
        "square.csv": [",".join(["", *ids]), *(",".join([ids[i], *cells[i]]) for i in range(n))],
    }


@given(st.integers(5, 12), st.sampled_from(["s{}", "30{}", "sp|{}", "10317.0{}0"]), st.integers(0, 99))
def test_ids_are_text_in_every_layout_of_a_matrix(tmp_path_factory, n, form, seed):
    ids, d = [form.format(i) for i in range(n)], distances(np.random.default_rng(seed).normal(size=(n, 2))).round(4)
    for name, lines in layouts(ids, d).items():
        (path := tmp_path_factory.mktemp("m") / name).write_text("\n".join(lines))
        assert read_matrix(path).ids == tuple(ids), name
        np.testing.assert_allclose(read_matrix(path).values, d)


def test_a_triangle_of_similarities_and_remarks_under_a_header(write):
    rows = ["\t".join([f"s{i}", *(str(80 + 15 * (i % 2 == j % 2) + j / 9) for j in range(i))]) for i in range(12)]
    write("ani.txt", ["12", *rows])
    write("map.txt", ["#SampleID\tlabel", "#q2:types\tcategorical", *(f"s{i}\t{LABELS[i]}" for i in range(12))])
    assert run_study("map.txt", measures="ani.txt", similarity="ani", k=1, **QUICK).answers["MAP"].ranking[0].mean == 1


def test_two_columns_that_fit_a_numbered_matrix_are_named_and_both_cures_work(folder, rng):
    plots, numbers = rng.permutation(12) + 1, np.arange(1, 13)
    pd.DataFrame(abs(numbers[:, None] - numbers), numbers, numbers).to_csv("m.csv")
    table = pd.DataFrame({"plot": plots, "label": plots > 6}, numbers)
    table.to_csv("t.csv")
    with pytest.raises(InputError, match=r"--drop plot.*write :id=plot"):
        load_data("t.csv", matrix="m.csv")
    assert load_data("t.csv", matrix="m.csv", drop="plot")[0][0].tolist() == list(range(12))
    assert load_data("t.csv:id=plot", matrix="m.csv")[0][0].tolist() == abs(plots - plots[0]).tolist()


@given(st.integers(0, 999), st.text('ab é\u2028"', min_size=1).filter(str.strip))
def test_json_lines_and_libsvm_give_what_was_written(tmp_path_factory, seed, word):
    folder, X = tmp_path_factory.mktemp("j"), np.random.default_rng(seed).normal(size=(12, 3)).round(3)
    texts = [f"{word} and three more words {i}" for i in range(12)]
    rows = [json.dumps({"text": a, "label": b}, ensure_ascii=False) for a, b in zip(texts, LABELS, strict=True)]
    (folder / "t.txt").write_text("\n".join(rows), "utf-8")
    assert load(folder / "t.txt", kind="text").records.tolist() == texts
    dump_svmlight_file(X, np.arange(12) % 2, str(folder / "train"), zero_based=False)
    dump_svmlight_file(X[:, :2], np.arange(12) % 2, str(folder / "test"), zero_based=False)
    found = load(folder / "train", test=str(folder / "test")).records
    np.testing.assert_allclose(found, np.r_[X, X * [1, 1, 0]])


def test_the_advice_on_a_field_file_leads_to_its_records(write):
    counts = np.arange(36).reshape(3, 12) ** 2 % 11
    head = ["# Made up", "\t".join(["#OTU ID", *(f"s{i}" for i in range(12))])]
    otu = write("otu.tsv", [*head, *("\t".join(map(str, [f"o{i}", *row])) for i, row in enumerate(counts))])
    write("meta.csv", ["sample,label", *(f"s{i},{LABELS[i]}" for i in reversed(range(12)))])
    with pytest.raises(InputError, match=r"--label-file.*--transpose"):
        load(otu)
    data = load(otu, transpose=True, label_file="meta.csv")
    assert (data.records.to_numpy().tolist(), data.labels.tolist()) == (counts.T.tolist(), LABELS)
    baskets = write("b.csv", [",".join([LABELS[i], *"uvwxzt"[: 1 + i % 6]]) for i in range(12)])
    with pytest.raises(InputError, match="--kind sets --no-header --label 1"):
        load(baskets)
    assert load(baskets, kind="sets", header=False, label="1").records[2] == set("uvw")
    with pytest.raises(InputError, match="biom convert"):
        load(write("t.biom", ["x"]))


def test_texts_in_folders_sequences_and_bits(write, folder):
    for i in range(12):
        write(f"texts/{LABELS[i]}/{i:02}.txt", [f"text {i}"])
    assert load(folder / "texts").records[:2].tolist() == ["text 0", "text 2"]
    lines = [it for i in range(12) for it in (f">s{i} [isolation-source={LABELS[i]}]", "AC" * (i + 1))]
    assert load(write("s.txt", lines), label="isolation-source").labels.tolist() == LABELS
    bits = write("b.csv", ["fp,label", *(f"1{i:019b},{LABELS[i]}" for i in range(12))])
    assert load(bits).records[3] == {0, 18, 19}


def test_nothing_is_lost_from_pictures_arrays_and_workbooks(folder, rng):
    for i in range(12):
        (folder / "p" / LABELS[i]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.arange(i, i + 16, dtype=np.uint16).reshape(4, 4)).save(f"p/{LABELS[i]}/{i}.png")
    assert len(np.unique(load("p").records)) == 27
    np.savez("a.npz", X=rng.random((12, 2)), y=LABELS, X_test=rng.random((4, 2)), y_test=LABELS[:4], w=[1])
    assert (load("a.npz").test_start, load("a.npz").notes[0][-2:]) == (12, "w.")
    book = Workbook()
    for row in [("time", "label"), *((f"{i:02}.00.00", {0: "p", 6: "q"}.get(i)) for i in range(12))]:
        book.active.append(row)
    book.active.merge_cells("B2:B7")
    book.active.merge_cells("B8:B13")
    book.save("m.xlsx")
    assert (load("m.xlsx").labels.tolist(), load("m.xlsx").records["time"][6]) == (sorted(LABELS), 0.25)


def test_words_keep_their_marks_and_may_keep_their_case():
    assert distances(["पानी नदी", "पान नाद", "पानी नदी"], measure="tfidf-words")[0].round(6).tolist() == [0, 1, 0]
    assert distances(["Cc1cc1", "CC1CC1"], measure="tfidf-chars")[0, 1] < 1e-9
    assert distances(["Cc1cc1", "CC1CC1"], measure="tfidf-chars:keep_case=true")[0, 1] > 0.9


def test_molecules_agree_with_rdkit_and_are_drawn(folder):
    from rdkit import Chem, DataStructs
    from rdkit.Chem import MACCSkeys, rdFingerprintGenerator

    rings = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "C1CCOC1", "c1ccsc1", "C1CC1"]
    smiles = [side + ring for ring in rings for side in ("C", "CC", "OC", "N", "FC", "CCC")]
    for name, make in ("morgan", rdFingerprintGenerator.GetMorganGenerator(2).GetFingerprint), ("maccs", None):
        prints = [(make or MACCSkeys.GenMACCSKeys)(Chem.MolFromSmiles(each)) for each in smiles]
        expected = 1 - np.array(DataStructs.BulkTanimotoSimilarity(prints[0], prints))
        np.testing.assert_allclose(
            distances(load_data(smiles, LABELS * 3, kind="molecules")[0], measure=name)[0], expected, atol=1e-7
        )
    pd.DataFrame({"smiles": [*smiles, "C(("], "label": [*LABELS * 3, "p"]}).to_csv("m.csv", index=False)
    with pytest.raises(InputError, match=r"^No column is left to measure. Column 'smiles' .* add --kind molecules"):
        load("m.csv")
    data = load("m.csv", kind="molecules", group="scaffold")
    assert data.groups.tolist() == np.repeat(range(6), 6).tolist()
    assert "'C(('" in " ".join(data.notes)
    results = run_study("m.csv", kind="molecules", group="scaffold", **QUICK)
    assert set(results.answers["M"].measures) == {"morgan", "maccs"}
    assert '"picture":"data:image/png' in results.report("r.html").read_text("utf-8")


def test_scaffolds_are_moleculenets(folder):
    groups = [
        ["C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O", "CCO", "OCC", "CCCCCC", "CC(=O)[O-].[Na+]"],  # No ring.
        ["Cc1ccccc1", "O=C([O-])c1ccccc1.[Na+]", "Cl.NCc1ccccc1"],
        ["C1CC[C@H]2CCCC[C@@H]2C1", "C1CC[C@H]2CCCC[C@H]2C1"],
        ["Cc1ccncc1"],
        ["c1cc[nH+]cc1.Cc1ccc(cc1)S(=O)(=O)[O-]"],  # Both ions have a ring.
        ["C1CC1"],
        ["C1CCC1"],
        ["C1CCCC1"],
    ]
    smiles = [each for group in groups for each in group]
    pd.DataFrame({"smiles": smiles, "label": ["p", "q"] * 8}).to_csv("m.csv", index=False)
    data = load("m.csv", kind="molecules", group="scaffold")
    assert data.groups.tolist() == [i for i, group in enumerate(groups) for _ in group]
    assert "Random splits keep copies together" in " ".join(data.notes)


def test_a_study_in_which_each_chain_was_a_group_finds_its_records_again(cli, monkeypatch):
    rings = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "C1CCOC1", "c1ccsc1", "C1CC1", "O", "N"]
    smiles = ["C" * length + ring for ring in rings for length in range(1, 5)]
    pd.DataFrame({"smiles": smiles, "label": ["p", "q"] * 16}).to_csv("m.csv", index=False)
    with monkeypatch.context() as earlier:
        earlier.setattr(assemble, "scaffolds", lambda records: np.r_[np.arange(24) // 4, 6:14])
        ran = cli("--dataset m.csv --kind molecules --group scaffold --measure maccs --repeats 1 --jobs 1")
    drawn = cli(str(ran.files[0]), analysis=True)
    assert (drawn.status, "not drawn" in drawn.out + drawn.err) == (0, False)


@pytest.mark.parametrize("name", ["v.jsonl", "v.parquet"])
@pytest.mark.parametrize(
    "values", [lambda rng: rng.normal(size=(12, 5)).round(4), lambda rng: rng.integers(3, size=(12, 5))]
)
def test_a_column_of_vectors_is_a_table_of_their_coordinates(folder, rng, name, values):
    table = pd.DataFrame({"id": range(12), "embedding": (X := values(rng)).tolist(), "label": LABELS})
    for each, options in (table, {}), (table.assign(age=rng.random(12)), {"column": "embedding"}):
        each.to_parquet(name) if name.endswith("parquet") else each.to_json(name, orient="records", lines=True)
        np.testing.assert_allclose(load_data(name, **options)[0], X)


def test_lists_of_unlike_lengths_are_sets_of_ids_or_else_series(folder):
    table = pd.DataFrame({"items": [list(range(i, 2 * i + 3)) for i in range(12)], "label": LABELS})
    table.to_json("b.jsonl", orient="records", lines=True)
    assert load_data("b.jsonl")[0][0] == {"0", "1", "2"}
    table.assign(items=[[it / 2 for it in each] for each in table["items"]]).to_json(
        "b.jsonl", orient="records", lines=True
    )
    with pytest.raises(InputError, match="--kind series"):
        load_data("b.jsonl")
    assert np.ravel(load_data("b.jsonl", kind="series")[0][0]).tolist() == [0, 0.5, 1]


def test_mothurs_shared_file_gives_each_sample_once(write, rng):
    counts = rng.integers(50, size=(12, 4))
    rows = [[cutoff, f"s{i}", n, *counts[i, :n]] for cutoff, n in ((0.03, 4), (0.05, 3)) for i in range(12)]
    file = write("otus.shared", ["\t".join(map(str, it)) for it in [["label", "Group", "numOtus", *"abcd"], *rows]])
    write("design.csv", ["group,label", *(f"s{i},{LABELS[i]}" for i in reversed(range(12)))])
    X, y = load_data(file, label_file="design.csv")
    assert (X.to_numpy().tolist(), y.tolist()) == (counts.tolist(), LABELS)


@pytest.mark.parametrize(
    "names", [["Ann May Lee", "Bo Roy Dee"], ["Ann Lee", "Bo van der Roy"], ["12 Mill Lane", "3 High Street"]]
)
def test_a_file_of_one_column_is_not_split_at_its_spaces(write, names):
    names = [f"{name}{'s' * i}" for i in range(6) for name in names]
    assert load_data(write("n.csv", ["name", *names]), unlabelled=True, kind="text")[0].tolist() == names
    if names[0] == "Ann Lee":
        with pytest.raises(InputError, match="--no-header"):
            load_data(write("n.csv", names), unlabelled=True)
        assert load_data("n.csv", unlabelled=True, header=False, kind="text")[0].tolist() == names


def test_a_spaced_table_of_words_and_a_long_header_stay_what_they_are(write):
    rows = [f'"{["New York", "Oslo", "Rio de Janeiro"][i % 3]}" "{["red", "blue"][i % 2]}"' for i in range(12)]
    for lines in ['"city" "colour"', *rows], ["Survey", "", '"city" "colour"', *rows]:
        assert load_data(write("t.txt", lines), unlabelled=True)[0].shape == (12, 2)
    answers = ["city,What do you think of our service", *(f"{'ab'[i % 2]},it was fine on day {i}" for i in range(12))]
    assert len(load_data(write("s.csv", answers), unlabelled=True, column="What do you think of our service")[0]) == 12


def test_a_quote_that_is_never_closed_is_found_among_texts_of_several_lines(write):
    rows = [f'{LABELS[i]},"one line\nand another {i}"' for i in range(6)]
    with pytest.raises(InputError, match="a quote opens and takes in the next row"):
        load(write("t.csv", ["label,text", *rows, 'p,"never closed', "q,fine", "p,fine too"]))


def test_an_empty_list_is_an_empty_set(write):
    rows = [json.dumps({"tags": ["a", "b", "c"][: i % 4], "label": LABELS[i]}) for i in range(12)]
    assert load(write("t.jsonl", rows)).records[:2].tolist() == [set(), {"a"}]
