import functools
import gzip
import hashlib
import http.server
import shutil
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simlab import InputError
from simlab.data.data import Data, Strata
from simlab.data.named import BUNDLED, download
from simlab.data.source import Source
from simlab.data.splits import Given, Random


def test_the_bundled_digits_are_mnists_first(mnist):
    assert mnist.records.shape == (10_000, 28, 28)
    assert mnist.labels[:8].tolist() == [5, 0, 4, 1, 9, 2, 1, 3]
    assert mnist.labels[mnist.test_start :][:5].tolist() == [7, 2, 1, 0, 4]


def test_the_bundled_adult_is_the_published_one(adult):
    for name, md5 in ("data", "5d7c39d7b8804f071cdd1f2a7c460872"), ("test", "35238206dfdf7f1fe215bbb874adecdc"):
        assert hashlib.md5(gzip.decompress((BUNDLED / f"adult/adult.{name}.gz").read_bytes())).hexdigest() == md5
    assert list(map(len, adult.pools)) == [32_561, 16_281]
    assert adult.strata.names.tolist() == ["<=50K", ">50K"]
    assert adult.records.isna().any(axis=1).sum() == 48_842 - 45_222


@pytest.mark.parametrize(("name", "victim"), [("mnist", "t10k-images-idx3-ubyte"), ("adult", "adult.test")])
def test_a_folder_of_plain_files_is_read_and_a_cut_or_missing_one_is_named(tmp_path, name, victim):
    for file in (BUNDLED / name).iterdir():
        (tmp_path / file.stem).write_bytes(gzip.decompress(file.read_bytes()))
    assert Source(str(tmp_path)).load().digest == Source(name).load().digest
    (tmp_path / victim).write_bytes((tmp_path / victim).read_bytes()[:50_020])
    with pytest.raises(InputError, match=f"{victim}: it is truncated"):
        Source(str(tmp_path)).load()
    (tmp_path / victim).unlink()
    with pytest.raises(InputError, match=victim[:10]):
        Source(str(tmp_path)).load()


@pytest.mark.parametrize("resave", [lambda text: text.replace(b",", b";"), lambda text: b"Census\n" + text])
def test_a_resaved_adult_file_is_refused_with_the_layout_that_it_needs(tmp_path, resave):
    (tmp_path / "adult.data").write_bytes(resave(gzip.decompress((BUNDLED / "adult/adult.data.gz").read_bytes())))
    with pytest.raises(InputError, match=r"15 fields, between commas and with no header.*--label"):
        Source(str(tmp_path)).load()


def test_npz_holds_images_or_vectors(tmp_path, rng):
    images, labels = rng.integers(256, size=(12, 5, 7), dtype=np.uint8), np.arange(12) % 2
    np.savez(tmp_path / "a.npz", x_train=images[:8], y_train=labels[:8], x_test=images[8:], y_test=labels[8:, None])
    data = Source(str(tmp_path / "a.npz")).load()
    assert (data.kind.name, data.test_start) == ("images", 8)
    np.testing.assert_array_equal(data.records, images)
    assert data.take(np.array([0])).dtype == float
    np.savez(tmp_path / "b.npz", X=np.c_[np.zeros(12), np.arange(12)], y=labels.astype("S"))
    np.testing.assert_array_equal(Source(str(tmp_path / "b.npz")).load().records, np.c_[np.zeros(12), np.arange(12)])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"data": np.ones((4, 2))}, "holds data. Save X and y"),
        ({"X": np.ones((4, 2)), "y": np.arange(3)}, "4 records, but the labels"),
        ({"X": np.ones((4, 5, 5, 7)), "y": np.arange(4)}, "3 for colour"),
        ({"X": np.full((4, 5, 5), np.nan), "y": np.arange(4)}, "Image 0"),
        ({"X": np.ones((2, 2)), "y": np.array([{}, {}])}, "Save arrays of numbers"),
    ],
)
def test_a_bad_npz_names_the_cure(tmp_path, arrays, message):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(InputError, match=message):
        Source(str(tmp_path / "bad.npz")).load()


def test_downloading_passes_over_bad_mirrors_and_then_needs_none(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for mirror, content in ("good", b"digits"), ("corrupt", b"noise"):
        (tmp_path / mirror).mkdir()
        (tmp_path / mirror / "a.gz").write_bytes(content)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    checksums, cache = {"a.gz": "md5:" + hashlib.md5(b"digits").hexdigest()}, tmp_path / "cache"
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirrors = [f"http://127.0.0.1:{server.server_port}/{name}/" for name in ("absent", "corrupt", "good")]
        try:
            with pytest.raises(InputError, match=r"Put the 1 files in .*cache, or pass a folder"):
                download(cache, mirrors[:2], checksums)
            assert not list(cache.iterdir())
            download(cache, mirrors, checksums)
        finally:
            server.shutdown()
    download(cache, [], checksums)
    assert (cache / "a.gz").read_bytes() == b"digits"


def test_mnist_full_is_read_from_the_cache(tmp_path, monkeypatch, mnist):
    shutil.copytree(BUNDLED / "mnist", tmp_path / "mnist")
    monkeypatch.setenv("SIMLAB_DATA", str(tmp_path))
    assert Source("mnist-full").load().digest == mnist.digest


@given(st.lists(st.integers(2, 60), min_size=2, max_size=5), st.integers(1, 6), st.integers(0, 99), st.data())
def test_samples_are_stratified_and_disjoint_exactly_where_the_data_allow(sizes, repeats, seed, draw):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    n = len(labels)
    n_train = draw.draw(st.integers(1, n - 1))
    n_test = draw.draw(st.integers(1, n - n_train))
    sampler = Random(
        Data(records=np.zeros((n, 1, 1)), labels=labels, ids=np.arange(n), strata=Strata.of(labels)),
        n_train,
        n_test,
        seed=seed,
    )
    samples = [sampler.draw(repeat) for repeat in range(repeats)]
    for sample in samples:
        assert len({*sample.train, *sample.test}) == n_train + n_test
        counts = np.bincount(labels[sample.test], minlength=len(sizes))
        assert np.abs(counts - np.array(sizes) * n_test / n).max() <= len(sizes)
    used = np.concatenate([rows for sample in samples for rows in (sample.train, sample.test)])
    assert (len(set(used)) == len(used)) == (repeats * (n_train + n_test) <= n) == (sampler.overlap(repeats) == 0)


def test_the_default_digits_are_never_drawn_twice(mnist):
    samples = [Given(mnist, 1500, 250).draw(repeat) for repeat in range(5)]
    assert sorted(np.concatenate([sample.train for sample in samples])) == list(range(7500))
    assert len({row for sample in samples for row in sample.test if row >= 7500}) == 1250
    assert not np.array_equal(Given(mnist, 1500, 250, seed=1).draw(0).train, samples[0].train)
