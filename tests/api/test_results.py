import json

import pytest

from simlab import InputError, load_results, run_study


@pytest.fixture
def saved(tmp_path):
    return run_study("penguins", measures="gower", transforms="none", algorithms="knn", repeats=1).save(tmp_path)


def test_a_byte_order_mark_does_no_harm(saved):
    before = load_results(saved)
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes())
    assert load_results(saved) == before


@pytest.mark.parametrize(
    "path",
    ["environment", "study.sizes", "results.PENGUINS_KNN_None.gower.metrics", "datasets.PENGUINS.measures.gower"],
)
def test_a_deleted_field_is_named(saved, path):
    *parents, field = path.split(".")
    inner = whole = json.loads(saved.read_text("utf-8"))
    for name in parents:
        inner = inner[name]
    del inner[field]
    saved.write_text(json.dumps(whole))
    with pytest.raises(InputError, match=path):
        load_results(saved)
