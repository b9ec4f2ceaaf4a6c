"""Measures and models that a release pickled give what they gave then. store.py wrote them."""

import json
import pickle
import runpy
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import simlab
from simlab.similarities import pickles

HERE = Path(__file__).parent
STORE = runpy.run_path(str(HERE / "store.py"))
HOLD_CODE = "by-name", "on-vectors", "scaled", "symmetrised", "similarity", "class", "KNN-by_name"
"""These hold a user's code, which only the same version of Python can read."""


@pytest.mark.parametrize("commit", ["0af9fcd", "0dcbc90"])
def test_each_stored_measure_and_model_gives_the_same_and_can_be_stored_again(commit):
    kinds = STORE["samples"]()
    with zipfile.ZipFile(HERE / commit / "pickles.zip") as archive:
        stored = json.loads(archive.read("expected.json"))
        assert {"KNN-gower.table", "KNN-auto.table"} < stored["outputs"].keys()
        for file, expected in stored["outputs"].items():
            name, kind = file.split(".")
            if name in HOLD_CODE and stored["python"] != list(sys.version_info[:2]):
                continue
            loaded = pickle.loads(archive.read(file))
            for thing in loaded, pickle.loads(pickle.dumps(loaded)):
                found = np.asarray(STORE["output"](thing, kinds[kind]), float)
                np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9, err_msg=file)


@pytest.mark.parametrize("commit", ["0af9fcd", "0dcbc90"])
def test_a_stored_model_loads_in_a_new_process_and_can_be_fitted_again(folder, spawn, commit):
    with zipfile.ZipFile(HERE / commit / "pickles.zip") as archive:
        Path("model.pickle").write_bytes(archive.read("KNN-lin.table"))
        Path("measure.pickle").write_bytes(archive.read("jaccard.bits"))
    script = (
        "import pickle; model, measure = (pickle.load(open(f'{it}.pickle', 'rb')) for it in ('model', 'measure'));"
        "print(model.classes_, measure.fit([[1, 0], [1, 1]])([1, 0], [1, 1]))"
    )
    assert spawn("-c", script).communicate()[0] == "[0 1] 0.5\n"


@pytest.mark.parametrize("thing", [simlab.get_measure("gower"), simlab.KNN()])
def test_a_pickle_states_its_form_and_a_later_one_is_refused(monkeypatch, thing):
    with monkeypatch.context() as later:
        later.setattr(pickles, "FORM", pickles.FORM + 1)
        content = pickle.dumps(thing)
    with pytest.raises(simlab.InputError, match=f"in form {pickles.FORM + 1}.* Upgrade simlab"):
        pickle.loads(content)
    assert vars(pickle.loads(pickle.dumps(thing))).keys() == vars(thing).keys()


@pytest.mark.parametrize("name", ["bm25", "tfidf-words"])
def test_a_stored_measure_keeps_its_way_of_finding_words(name):
    """To it, a word that touches Chinese or has full-width letters is another word, which it has never seen."""
    with zipfile.ZipFile(HERE / "0dcbc90" / "pickles.zip") as archive:
        stored = pickle.loads(archive.read(f"{name}.text"))
    texts, known = ["ash北京", "\uff41\uff53\uff48"], ["ash birch"]
    assert (simlab.distances(texts, known, stored) == 1).all()
    assert (simlab.distances(texts, known, name) < 1).all()


@pytest.mark.parametrize("file", sorted(HERE.glob("*/fitted.zip")), ids=lambda file: file.parent.name)
def test_each_stored_fitted_measure_gives_the_same_on_raw_records_and_can_be_stored_again(file):
    with zipfile.ZipFile(file) as archive:
        for name, expected in json.loads(archive.read("expected.json")).items():
            loaded = pickle.loads(archive.read(name))
            for best in loaded, pickle.loads(pickle.dumps(loaded)):
                found = np.asarray(STORE["fitted_output"](best, name), float)
                np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-9, err_msg=name)
