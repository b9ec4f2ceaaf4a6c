"""What holds of every built-in measure, on every sort of data that it says it suits."""

import re
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from simlab import get_measure
from simlab.data.kinds.kind import as_records, kind_named
from simlab.similarities import MEASURES
from simlab.similarities.lookup import catalogue, grid_of

FITTED = [name for name in MEASURES if name != "learned"]
"""That one needs judgements, and has tests of its own."""
N, TRAINING = 30, 24
NO_VECTORS = {"text", "molecules", "sets", "sparse"}
LABELS = np.arange(N) % 3


def samples():
    """Each has a copy of a record. The last rows are not trained on."""
    rng = np.random.default_rng(0)
    counts = rng.poisson(1.5, (N, 9)).astype(float)
    counts[2] = 0
    words = pd.DataFrame(rng.choice(["a", "b", "c", None], (N, 5), p=[0.5, 0.25, 0.15, 0.1]), columns=[*"vwxyz"])
    words.loc[N - 1, "v"] = "unseen"
    gappy = np.where(rng.random(N) < 0.2, np.nan, rng.random(N))
    found = {
        "signed": rng.normal(size=(N, 9)),
        "positive": rng.random((N, 9)) + 0.1,
        "counts": counts,
        "bits": (counts > 1).astype(float),
        "images": rng.random((N, 8, 8)),
        "table of counts": pd.DataFrame(counts),
        "categories": words.assign(flag=rng.integers(2, size=N)),
        "mixed": words.assign(gappy=gappy, constant=3.0, signed=rng.normal(size=N)),
    }
    found["series"] = np.fromiter((rng.normal(size=(2, 12 + i % 5)) for i in range(N)), object)
    found["series of one length"] = np.fromiter(rng.random((N, 1, 9)), object)
    found["text"] = as_records([" ".join(rng.choice(["to", "be", "or", "Not", "né"], 1 + i % 6)) for i in range(N)])
    found["molecules"] = kind_named("molecules").adopted(
        as_records(["C" * (1 + i % 7) + "ONS"[i % 3] for i in range(N)])
    )
    found["sets"] = as_records([set(np.flatnonzero(row > 1)) for row in counts])
    found["sparse"] = as_records(csr_array(counts))
    rows = np.r_[0, 0, 2:N]
    return {name: it.take(rows, axis=0) for name, it in found.items()}


def suited(name):
    found = {sort: records for sort, records in samples().items() if not get_measure(name).unsuited(records)}
    assert found, f"No sample suits {name}."
    return found


def matrix(name, records):
    measure = get_measure(name).fit(records[:TRAINING], LABELS[:TRAINING])
    rows = measure.encode(records)
    return measure.pairwise(rows, rows)


@pytest.mark.parametrize(
    "name", [name for name in FITTED if name not in ("sentence", "bm25")]
)  # A download; no symmetry.
def test_distances_are_finite_not_negative_symmetric_and_zero_between_copies(name):
    for sort, records in suited(name).items():
        found = matrix(name, records)
        assert np.isfinite(found).all(), sort
        assert found.min() >= -1e-12, sort
        np.testing.assert_allclose(found, found.T, atol=1e-9, err_msg=sort)
        np.testing.assert_allclose([*found.diagonal(), found[0, 1]], 0, atol=1e-9, err_msg=sort)


@pytest.mark.parametrize("name", [name for name in MEASURES if get_measure(name).orders_like])
def test_a_measure_orders_neighbours_like_the_one_that_it_names(name):
    twin = get_measure(name).orders_like + (":scale=standard" if name == "seuclidean" else "")
    assert not get_measure(twin).orders_like
    for sort, records in suited(name).items():
        assert not get_measure(twin).unsuited(records), sort
        ours, theirs = (matrix(each, records) for each in (name, twin))
        ours, theirs = (np.sign((each[:, None] - each[:, :, None]).round(9)) for each in (ours, theirs))
        np.testing.assert_array_equal(ours, theirs, err_msg=sort)


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_has_a_formula_of_its_own_and_any_source_is_in_the_references(name):
    measure = get_measure(name)
    references = (files("simlab.similarities.catalogue") / "references.bib").read_text("utf-8")
    keys = re.findall(r"^@\w+\{(.+),", references, re.MULTILINE)
    assert type(measure).__doc__
    assert not measure.citation or all(keys.count(key) == 1 for key in measure.citation.split(","))


@pytest.mark.parametrize("name", [name for name in FITTED if {*get_measure(name).kinds} - NO_VECTORS])
def test_a_measure_serves_as_scikit_learns_metric(name):
    flat = (samples()[sort] for sort in ("signed", "positive", "bits"))
    x = next((x for x in flat if not get_measure(name).unsuited(x)), samples()["signed"])
    measure = get_measure(name).fit(x[:TRAINING], LABELS[:TRAINING])
    model = clone(KNeighborsClassifier(3, metric=measure, algorithm="brute")).fit(x[:TRAINING], LABELS[:TRAINING])
    expected = np.sort(matrix(name, x)[-2:, :TRAINING])[:, :3]
    np.testing.assert_allclose(model.kneighbors(x[-2:])[0], expected, atol=1e-9)


def distances_after(measure, records, training):
    measure = clone(measure).fit(records[training], LABELS[training])
    rows = measure.encode(records)
    return measure.pairwise(rows, rows)


@pytest.mark.parametrize(
    "name", [*(name for name in catalogue() if name not in ("sentence", "learned")), "blend:of=cosine"]
)
def test_a_measure_that_says_it_learns_nothing_gives_the_same_distances_after_any_fit(name):
    for sort, records in suited(name).items():
        for measure in get_measure(name), get_measure(name, scale="rank", symmetrise="min"):
            if not measure._learns(records):
                first, second = (distances_after(measure, records, part) for part in (slice(12), slice(12, N)))
                np.testing.assert_array_equal(first, second, err_msg=sort)


@pytest.mark.parametrize(
    ("name", "sort", "learns"),
    [
        ("euclidean", "signed", False),
        ("euclidean:scale=rank", "signed", True),
        ("euclidean:scale=rank", "images", False),
        ("euclidean", "mixed", True),
        ("mahalanobis", "images", True),
        ("bray-curtis", "counts", False),
        ("aitchison", "counts", True),
        ("jaccard", "sets", False),
        ("gradients", "images", False),
        ("dtw", "series", False),
        ("levenshtein", "text", False),
        ("tfidf-chars", "text", True),
        ("blend:of=cosine+euclidean", "signed", True),
    ],
)
def test_a_measure_says_whether_it_learns(name, sort, learns):
    assert get_measure(name)._learns(samples()[sort]) == learns


@pytest.mark.parametrize("name", ["euclidean", "euclidean:scale=range", "cosine", "canberra", "gower", "dtw"])
def test_a_measure_takes_a_scale_just_where_that_changes_its_distances(name):
    measure = get_measure(name)
    for sort, records in suited(name).items():
        plain, ranked = (distances_after(it, records, slice(N)) for it in (measure, get_measure(measure, scale="rank")))
        assert measure._takes_scale(records) == (not np.array_equal(plain, ranked)), sort


@pytest.mark.parametrize("name", [name for name, measure in catalogue().items() if "scale" in measure.param_grid])
def test_each_parameter_in_a_grid_changes_the_distances(name):
    measure = get_measure(name)
    for sort, records in suited(name).items():
        for key, values in grid_of(measure, records).items():
            variants = (clone(measure).set_params(**{key: value}) for value in values)
            assert len({distances_after(it, records, slice(N)).tobytes() for it in variants}) > 1, (sort, key)


@pytest.mark.parametrize(
    "name", [*sorted(catalogue().keys() - {"auto", "learned"}), "patterns:labels=true", "blend:of=gower+cosine"]
)
def test_a_built_in_measure_that_uses_labels_needs_classes_unless_it_can_learn_a_quantity(name):
    for measure in get_measure(name), get_measure(name, symmetrise="min"), get_measure(name, similarity=True):
        for_quantities = name in ("forest", "weighted", "discriminant", "target-manhattan", "blend")
        assert measure.needs_classes == (measure.uses_labels and not for_quantities)
        assert measure.citation == get_measure(name).citation
