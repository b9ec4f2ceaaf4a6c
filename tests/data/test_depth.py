"""Samples with almost no reads. All the counts are simulated."""

import numpy as np
import pandas as pd
import pytest

import simlab
from simlab.experiment.planning import datasets
from simlab.experiment.planning.datasets import sources_of, truth_of
from simlab.experiment.planning.study import make_study

N, TAXA, SHALLOW = 24, 40, 5
IDS = pd.Index([f"s{i}" for i in range(N)], name="id")
LOST = "1 record with fewer than 100 reads"
PLAIN = {"unlabelled": True, "measures": "cosine"}
TRUTHS = {
    "classes": {"label_file": "sites.csv", "label": "soil"},
    "quantity": {"label_file": "sites.csv", "label": "ph", "score": "mae"},
    "reference": {"reference": "ph.csv"},
    "nothing": {"unlabelled": True},
}


@pytest.fixture
def counts(folder, rng):
    """Each sample has 2,000 reads, but for one with 3."""
    ph = rng.uniform(4, 8, N).round(2)
    sites = pd.DataFrame({"soil": np.where(ph > 6, "chalk", "peat"), "ph": ph}, IDS)
    sites.to_csv("sites.csv")
    sites[["ph"]].to_csv("ph.csv")
    reads = [rng.multinomial(3 if i == SHALLOW else 2000, rng.dirichlet(np.ones(TAXA))) for i in range(N)]
    return pd.DataFrame(reads, IDS, [f"OTU_{i}" for i in range(TAXA)])


def studied(counts, **settings):
    (counts.T if settings.get("transpose") else counts).to_csv("reads.csv")
    study = make_study({"datasets": "reads.csv", "measures": "ecology"} | (settings or TRUTHS["nothing"]))
    return truth_of(sources_of(study)[0], study).data


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("truth", TRUTHS)
def test_such_a_sample_is_left_out_and_counted_unless_the_table_is_declared(counts, truth, transpose):
    data = studied(counts, transpose=transpose, **TRUTHS[truth])
    assert (data.names.tolist(), data.dropped) == (IDS.delete(SHALLOW).tolist(), (LOST,))
    assert [note for note in data.notes if " reads," in note] == [
        f"Left out {LOST}, where the median is 2,000: record 5 (s5). To keep every record, add --kind table."
    ]
    assert len(studied(counts, transpose=transpose, kind="table", **TRUTHS[truth])) == N


@pytest.mark.parametrize("name", ["ASV{}", "Otu00{}", "44{:04}", "{:032x}", "k__Bacteria;g__{}", "Lactobacillus sp{}"])
def test_taxa_are_known_by_their_names(counts, name):
    assert studied(counts.set_axis(map(name.format, range(TAXA)), axis=1), **PLAIN).dropped == (LOST,)


@pytest.mark.parametrize("name", ["word{}", "pixel{}", "bit_{}", "{}", "10{:02}", "2245384{:03}", "Quercus sp{}"])
def test_other_counts_keep_every_record_unless_an_ecologists_measure_is_named(counts, name):
    counts = counts.set_axis(map(name.format, range(TAXA)), axis=1)
    assert (len(studied(counts, **PLAIN)), len(studied(counts))) == (N, N - 1)


def test_shares_and_small_counts_are_not_reads(counts):
    assert len(studied(counts / 1.7)) == len(studied(counts // 10)) == N


def test_a_thousand_reads_are_enough_however_deep_the_others(counts):
    assert len(studied(counts * 334)) == N
    assert len(studied(counts * 333)) == N - 1


def test_a_reference_may_have_that_sample_and_lack_another(counts):
    pd.read_csv("ph.csv").iloc[1:].to_csv("ph.csv", index=False)
    assert studied(counts, reference="ph.csv").dropped == (LOST, "1 record that the reference lacks")


def test_one_of_two_classes_is_kept_with_a_caution(counts):
    counts.iloc[:4] = counts.iloc[:4] // 100
    data = studied(counts.assign(label=np.where(counts.sum(axis=1) < 100, "blank", "soil")), label="label")
    assert (len(data), "5 records with fewer than 100 reads" in data.cautions[0]) == (N, True)


def test_distances_gives_a_row_for_every_sample(counts):
    assert simlab.distances(counts, measure="bray-curtis").shape == (N, N)


@pytest.mark.parametrize("was_kept", [False, True])
def test_a_stored_study_finds_its_records_again(counts, cli, monkeypatch, was_kept):
    counts.to_csv("reads.csv")
    with monkeypatch.context() as earlier:
        if was_kept:
            earlier.setattr(datasets, "without_shallow_samples", lambda data, *_: data)
        ran = cli("--dataset reads.csv --label-file sites.csv --label soil --measure hellinger --repeats 1 --jobs 1")
    drawn = cli(str(ran.files[0]), analysis=True)
    assert (drawn.status, "not drawn" in drawn.out + drawn.err) == (0, False)
