import pickle

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab import InputError, Tuned, distances, get_measure
from simlab.evaluation import auto
from simlab.evaluation.search import Search, Tuning, tune
from simlab.experiment.running import cache
from simlab.similarities.lookup import suited


def table(n, seed=0):
    """One column of six tells the class."""
    x = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 6)), columns=[*"abcdef"])
    return x, np.where(x["c"] > 0, "high", "low")


@pytest.fixture
def few(monkeypatch):
    """Quick candidates."""
    monkeypatch.setattr(auto, "suited", lambda *_, **__: ["euclidean", "cosine", "discriminant"])


@pytest.fixture(scope="module")
def fitted():
    return get_measure("auto").fit(*table(100))


def test_it_finds_the_telling_column(fitted):
    (x, y), (new, truth) = table(100), table(200, seed=1)
    assert (y[distances(new, x, fitted).argmin(axis=1)] == truth).mean() > 0.92
    assert max(fitted.importances_, key=fitted.importances_.get) == "c"


def test_its_text_and_its_pickle_give_its_distances(fitted):
    x, y = table(100)
    for twin in get_measure(fitted.chosen_).fit(x, y), pickle.loads(pickle.dumps(fitted)):
        np.testing.assert_array_equal(distances(x, measure=twin), distances(x, measure=fitted))


def test_without_labels_it_chooses_a_label_free_measure_and_stays_marked(few):
    measure = get_measure("auto:labels=false").fit(*table(60))
    assert measure.uses_labels
    assert not get_measure(measure.chosen_).uses_labels
    assert not hasattr(measure, "importances_")


def test_tuning_fits_it_once_and_takes_its_k(few, monkeypatch):
    calls, tune = [], auto.Auto.tune
    monkeypatch.setattr(auto.Auto, "tune", lambda *given: calls.append(len(given[1].labels)) or tune(*given))
    tuned = Tuned("auto", k=[2, 4]).fit(*table(60))
    assert calls == [60]
    assert tuned.k_ == tuned.measure_.k_ in (2, 4)


@pytest.mark.parametrize("jitter", [0, 1e-6], ids=["copies", "groups"])
def test_twins_with_random_labels_do_not_vote_for_each_other(few, jitter):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(60), 3)
    x, y = rng.random((60, 4))[groups] + jitter * rng.random((180, 4)), rng.integers(2, size=60)[groups]
    outcome = get_measure("auto").tune(Search(x, y, auto.Validation(y, groups=groups if jitter else None)))
    assert outcome.scores[outcome.k] < 0.75  # It would be 1.


def test_it_chooses_on_a_sample_and_fits_on_all(few, monkeypatch):
    monkeypatch.setattr(auto, "FINAL_RECORDS", 40)
    x, y = table(90)
    choice = tune(get_measure("auto"), x, y, Tuning())
    assert len(choice.validated.estimates) == 40
    np.testing.assert_array_equal(choice.space.matrix, distances(x, measure=choice.params["measure"], labels=y))


@pytest.mark.parametrize("labels", ["a", "ab", "aaaa", "abcde"])
def test_a_handful_of_records_is_enough(few, labels):
    x = table(len(labels))[0]
    assert np.isfinite(distances(x, measure="auto", labels=[*labels])).all()


def test_a_study_records_what_it_chose_on_each_split(few, cli):
    ran = cli("--dataset uci:iris --transform none --algorithm knn --repeats 1 --measure", "auto", "gower")
    [cell] = ran.saved["results"].values()
    assert cell["auto"]["chosen"]["measure"]
    assert all(map(get_measure, cell["auto"]["chosen"]["measure"]))


def test_it_is_not_among_all_and_refuses_a_bad_option():
    assert not {"auto", "blend"} & set(suited(table(9)[0]))
    with pytest.raises(InputError, match="labels=true or labels=false"):
        get_measure("auto:labels=some")


def test_its_cached_results_depend_on_the_whole_catalogue(tmp_path, monkeypatch):
    (catalogue := tmp_path / "similarities/catalogue").mkdir(parents=True)
    monkeypatch.setattr(cache, "ROOT", tmp_path)
    monkeypatch.setattr(cache, "CATALOGUE", catalogue)
    before = cache.code_digest.__wrapped__(auto.__name__)
    (catalogue / "new.py").write_text("1")
    assert cache.code_digest.__wrapped__(auto.__name__) != before


def test_it_chooses_at_the_k_that_it_is_scored_with(rng):
    x, y = rng.normal(size=(40, 2)), np.arange(40) % 2
    results = simlab.run_study(x, y, measures="auto:measure=euclidean", k=2, sampling="first")
    [search] = (each.search for each in results.procedures["DATA"].measures.values())
    assert {tuple(each.ks) for each in search.candidates} == {(2,)}
