from pathlib import Path

import pytest

from simlab.experiment.planning import preflight
from simlab.experiment.running import cache

SMALL = "--transform none --algorithm knn --repeats 1 --measure gower --dataset"


def test_a_label_for_several_datasets_leaves_a_named_one_its_own(cli):
    ran = cli(SMALL, "patients.csv", "penguins", "--label", "outcome", "--drop", "weight")
    assert ran.status == 0
    assert [facts["classes"][0] for facts in ran.saved["datasets"].values()] == ["readmitted", "Adelie"]
    assert cli(SMALL, "penguins", "--label", "outcome").status == 2


def test_each_dataset_takes_its_own_options(cli):
    ran = cli(SMALL, "patients.csv:label=job,drop=age,weight", "penguins:label=sex,complete=true", "--label", "outcome")
    assert [facts["classes"][0] for facts in ran.saved["datasets"].values()] == ["clerk", "female"]
    assert "weight" not in ran.out
    assert "Did you mean 'label'" in cli(SMALL, "patients.csv:lable=job").err
    assert "left out" not in cli("--figure nearest", analysis=True).out


@pytest.mark.parametrize("cheap", [10**6, 0])
def test_a_bad_dataset_fails_alone_and_early_where_that_is_cheap(cli, monkeypatch, cheap):
    monkeypatch.setattr(preflight, "CHEAP_BYTES", cheap)
    Path("bad.csv").write_text("x,class\n1,a\n2,b,3\n")
    ran = cli(SMALL, "penguins", "bad.csv")
    assert (ran.status, list(ran.saved["datasets"]), list(ran.saved["failures"])) == (1, ["PENGUINS"], ["BAD"])
    assert (ran.out.index("BAD is left out") < ran.out.index("cross-validation")) == bool(cheap)


def test_a_new_file_in_the_catalogue_keeps_what_the_others_cached(tmp_path, monkeypatch):
    catalogue = tmp_path / "similarities/catalogue"
    catalogue.mkdir(parents=True)
    monkeypatch.setattr(cache, "ROOT", tmp_path)
    monkeypatch.setattr(cache, "CATALOGUE", catalogue)

    def digest_after(name, text):
        (catalogue / name).write_text(text)
        return cache.code_digest.__wrapped__("simlab.similarities.catalogue.old")

    (catalogue / "base.py").write_text("")
    first = digest_after("old.py", "from simlab.similarities.catalogue.base import Base")
    assert digest_after("new.py", "1") == digest_after("../__init__.py", "MEASURES = {}") == first
    assert len({first, digest_after("base.py", "2"), digest_after("../shapes.py", "3")}) == 3
