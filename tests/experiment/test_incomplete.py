"""What the answer says when a measure fails, a run is cut short, or the folds are uneven."""

import numpy as np
import pandas as pd
import pytest
from msgspec import structs

from simlab import InputError, Norm, run_study
from simlab.data.contents import Contents
from simlab.data.source import Source
from simlab.experiment.planning.study import make_study
from simlab.experiment.results.overall import overall
from simlab.experiment.results.upgrade import upgraded
from simlab.experiment.running import driver
from simlab.experiment.running.collect import Collector
from simlab.similarities.user.function import Function

QUICK = {"transforms": "none", "algorithms": "knn", "repeats": 1, "jobs": 1}


@pytest.fixture
def table(rng):
    labels = np.arange(48) % 2
    return pd.DataFrame({"signal": rng.normal(6 * labels), "noise": rng.normal(size=48), "y": labels})


def as_first_release(results):
    return upgraded(structs.replace(results, answers={}, procedures={}))


class FailsOnTestRecords(Norm):
    def encode(self, records):
        if len(records) == 12:
            raise ValueError("twelve")
        return records.to_numpy(float)


def test_a_measure_that_fails_in_the_run_is_named_beside_the_answer(table):
    measures = [FailsOnTestRecords, "euclidean", "manhattan"]
    results = run_study(table, "y", measures=measures, baseline=FailsOnTestRecords, **QUICK)
    assert "This leaves out FailsOnTestRecords, which gave no score." in results.summary()


def test_an_interrupted_run_names_the_rivals_that_it_did_not_reach(table, monkeypatch):
    def add(self, task, *rest, original=Collector.add):
        if (self.plan.data.name, task.measure.name) == ("B", "manhattan"):
            raise KeyboardInterrupt
        original(self, task, *rest)

    monkeypatch.setattr(Collector, "add", add)
    study = make_study(QUICK | {"measures": ["euclidean", "cosine", "manhattan"], "cache": False})
    contents = [Contents(table.drop(columns="y"), table.y.to_numpy())]
    found, _ = driver.run(study, [Source(name, contents=contents, title=name) for name in "ab"])
    assert "This leaves out manhattan, which gave no score." in found.answers["B"].cautions
    assert any("interrupted" in each for each in overall(found).cautions)


def test_a_file_with_no_answer_ranks_the_least_error_first(table):
    results = run_study(table.assign(y=table.signal * 2), "y", measures=["euclidean", "cosine"], score="mae", **QUICK)
    first, second = as_first_release(results).answers["DATA"].ranking
    assert first.mean < second.mean


def test_guessing_scores_a_half_on_two_equal_classes_though_each_fold_holds_out_one(table):
    results = run_study(table.assign(site=np.arange(48) % 4), "y", group="site", measures="euclidean", **QUICK)
    assert results.answers["DATA"].guess == 0.5
    assert results.results["DATA_KNN_None"]["euclidean"].metrics["majority"].mean == 0.5


def test_one_large_group_leaves_no_fold_empty(table):
    sites = np.r_[np.zeros(36, int), np.arange(12) % 3 + 1]
    for seed in range(8):
        results = run_study(table.assign(site=sites), "y", group="site", measures="euclidean", seed=seed, **QUICK)
        assert sorted(results.held_out["DATA"].record) == list(range(48))


def test_a_fold_with_fewer_training_records_than_k_is_left_out(table):
    results = run_study(table.head(45), "y", measures="euclidean", k=34, **QUICK)
    assert results.answers["DATA"].scored == 45 - 12  # The folds hold out 11, 11, 12 and 11.


def test_a_score_of_held_out_records_is_refused_where_none_are(table):
    with pytest.raises(InputError, match="needs held-out records"):
        run_study(table, "y", score="accuracy", sampling="whole", measures="euclidean")


def test_an_answer_from_another_cell_says_so(table):
    results = run_study(
        table, "y", measures="euclidean", sampling="whole", **QUICK | {"algorithms": ["knn", "kmedoids"]}
    )
    assert "No measure has a score in k-NN, so this rests on k-medoids." in as_first_release(results).summary()


def test_compiling_is_weighed_against_the_pairs_of_all_the_datasets(table, monkeypatch):
    asked = []
    monkeypatch.setattr(Function, "accelerate", lambda self, rows, pairs: (asked.append(pairs), (1e-9, ""))[1])
    settings = QUICK | {"measures": [lambda a, b: abs(a - b).sum(), "euclidean"], "scale": "none", "label": "y"}
    run_study(table, **settings)
    alone = max(asked)
    run_study(dict.fromkeys("abc", table), **settings)
    assert max(asked) == 3 * alone > 0
