"""--precision and --one-to-one, and a matcher's work on new records."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import simlab
from simlab.evaluation.thresholds import Curve, best_cut, precision_interval, spread_of


def noisy_pairs(rng, n, noise):
    """Two tables of points, in which row i of the one matches row i of the other."""
    points = rng.random((n, 2))
    return [pd.DataFrame(it, columns=["a", "b"]).assign(thing=range(n)) for it in (points, rng.normal(points, noise))]


def study(tables, within=False, **settings):
    data = {"data": pd.concat(tables, ignore_index=True)} if within else {"data": tables[0], "against": tables[1]}
    return simlab.run_study(**data, matches="thing", measures="euclidean", **settings)


def test_the_cut_allows_for_more_false_pairs_than_it_saw():
    """4 false pairs count as 4 + 2 + 1, and none as 1."""
    curve = Curve(
        np.array([1.0, 2, 3]),
        right=np.array([9, 63, 70]),
        taken=np.array([9, 67, 90]),
        wanted=70,
        spread=np.array([0, 2, 5]),
    )
    assert [best_cut(curve, each) for each in (0.9, 0.95)] == [(2, 126 / 137, True), (1, 18 / 79, False)]
    assert best_cut(curve._replace(met=0.8), 0.9).threshold == 1


def test_false_pairs_of_the_same_two_entities_vary_together():
    found = spread_of(np.array([3.0, 1, 2, 4]), np.array([7, 7, 8, 7]), np.array([0.5, 2, 3, 9]))
    assert found**2 == pytest.approx([0, 1 + 1, 4 + 1, 9 + 1])


@pytest.mark.parametrize("right", [0, 31, 40])
def test_for_lone_pairs_the_interval_is_clopper_and_pearsons(right):
    expected = binomtest(right, 40).proportion_ci()
    assert precision_interval(1.0 * (np.arange(40) < right), np.ones(40), 1) == pytest.approx(expected)


def test_false_pairs_that_come_from_few_entities_widen_the_interval():
    spread, gathered = np.r_[[9.0] * 20], np.r_[[10.0] * 18, 0, 0]
    lows = [precision_interval(each, np.full(20, 10), 1)[0] for each in (spread, gathered)]
    assert lows[1] < 0.75 < 0.84 < lows[0]


@pytest.mark.parametrize("within", [False, True])
def test_on_average_the_held_out_precision_is_at_least_what_was_asked(within):
    found = [
        study(noisy_pairs(np.random.default_rng(seed), 300, 0.002), within, precision=0.95).answers["DATA"].thresholds
        for seed in range(12)
    ]
    reached = [each["euclidean"] for each in found if each["euclidean"].reachable]
    assert len(reached) > 6
    assert 0.95 < np.mean([each.precision for each in reached]) < 0.98


@pytest.mark.parametrize(("n", "noise"), [(60, 0.0001), (300, 0.05)], ids=["too few pairs", "too hard"])
def test_a_precision_that_the_data_cannot_support_is_neither_advised_nor_applied(rng, n, noise):
    results = study(noisy_pairs(rng, n, noise), precision=0.99)
    said = "The data does not support a precision of 0.99 with euclidean"
    assert (said in " ".join(results.summary().split()), results.answers["DATA"].recipe) == (True, "")
    with pytest.raises(simlab.InputError, match=said):
        results.best().link()


@pytest.mark.parametrize("within", [False, True])
def test_one_to_one_gives_a_record_one_match_and_the_methods_say_so(rng, within):
    tables = noisy_pairs(rng, 200, 0.01)
    free, single = (study(tables, within, one_to_one=each) for each in (False, True))

    def most(pairs):
        sides = [pd.concat([pairs["id"], pairs["match"]])] if within else [pairs["id"], pairs["match"]]
        return max(each.value_counts().max() for each in sides)

    assert most(single.best().link()) == 1 < most(free.best().link())
    assert single.answers["DATA"].ranking[0].mean > free.answers["DATA"].ranking[0].mean
    assert "one match at most" in single.to_latex()
    with pytest.raises(simlab.InputError, match="differ"):
        simlab.compare(free, single)


def test_one_to_one_says_when_the_truth_is_otherwise(root):
    results = simlab.run_study(root / "examples/customers.csv", matches="person", measures="indel", one_to_one=True)
    assert any("must miss matches" in each for each in results.answers["CUSTOMERS"].cautions)


@pytest.mark.parametrize("measure", ["auto", "tfidf-chars:local=2"])
@pytest.mark.parametrize("tables", [1, 2])
def test_new_entities_get_the_distances_of_a_search_of_all_the_records(folder, root, measure, tables):
    every = pd.read_csv(root / "examples/customers.csv").drop_duplicates(["name", "address"])
    every = every.sort_values("person", kind="stable")
    parts = [every] if tables == 1 else [every[every["person"].duplicated()], every.drop_duplicates("person")]
    known, new = ([part[(part["person"] < 50) == is_known] for part in parts] for is_known in (True, False))
    best = simlab.run_study(known[0], against=[None, *known[1:]][-1], matches="person", measures=measure).best()
    for name, part in zip("ab", new, strict=False):
        part.drop(columns="person").iloc[:, ::-1].to_csv(f"{name}.csv", index=False)
    found = best.link(*["a.csv", "b.csv"][:tables])
    rule = {"measure": measure, "threshold": best.threshold, "weights": best.weights or None}
    whole = simlab.link(*parts, **rule, drop="person")
    expected = whole[whole["id"].isin(new[0]["id"]) & whole["match"].isin(new[-1]["id"])]
    assert len(found) > 8
    assert found.iloc[:, :3].to_numpy().tolist() == expected.iloc[:, :3].to_numpy().tolist()


def test_newcomers_are_matched_against_the_present_list(root):
    path = root / "examples/customers.csv"
    best = simlab.run_study(path, matches="person", measures="auto").best()
    new = [{"name": "Farah Rowen", "address": "5 High Street"}, {"name": "Xu Qi", "address": "777 Kiln Way"}]
    person = pd.read_csv(path, index_col="id")["person"]
    pairs = best.link(new, against=path)
    assert (set(pairs["id"]), set(person[pairs["match"]])) == ({0}, {person["c1"]})
    assert person[best.nearest(new, k=1)["neighbour"][0]] == person["c1"]


def test_a_far_longer_list_gets_a_warning(rng, capsys):
    study(noisy_pairs(rng, 20, 0.001), within=True).best().link(
        pd.concat(noisy_pairs(rng, 200, 0.001), ignore_index=True)
    )
    assert "chosen among 40 records, and these are 400" in capsys.readouterr().out


def test_a_wanted_precision_holds_in_a_longer_list(rng):
    best = study(noisy_pairs(rng, 500, 0.002), precision=0.9).best()
    longer = noisy_pairs(rng, 2000, 0.002)
    tightened, unchanged = best.link(*longer), replace(best, for_longer=[])._learn(best._known).link(*longer)
    precisions = [(each["id"] == each["match"]).mean() for each in (unchanged, tightened)]
    assert precisions[0] < 0.85 < 0.89 < precisions[1]


def test_an_outlier_or_an_empty_row_changes_no_other_records_entity(rng):
    table = pd.concat(noisy_pairs(rng, 60, 0.001), ignore_index=True)
    best = simlab.run_study(table, matches="thing", measures="euclidean").best()
    odd = pd.DataFrame({"a": [999, None, None], "b": [999, None, None]})
    found = best.apply(pd.concat([table, odd], ignore_index=True))
    assert found["entity"][:120].tolist() == best.apply(table)["entity"].tolist()
    assert found["keep"][120:].all()


@pytest.fixture
def customers(root):
    return pd.read_csv(root / "examples/customers.csv")


def test_local_scaling_does_not_match_two_strangers(customers):
    best = simlab.run_study(customers, matches="person", measures="tfidf-chars:local=2").best()
    new = pd.DataFrame({"name": ["Zoltan Kovacs", "Wu Xi", "Priya Nair"], "address": ["Budapest", "Qux 7", "Pune"]})
    assert best.apply(new)["keep"].all()


@pytest.mark.parametrize("measure", ["auto", "tfidf-chars:local=2"])
@pytest.mark.parametrize("persons", [20, 70])
def test_a_list_may_hold_the_studys_records_in_another_form(customers, measure, persons):
    best = simlab.run_study(customers, matches="person", measures=measure).best()
    part = customers[customers["person"] < persons]
    kept = [best.apply(each)["keep"].sum() for each in (part, part.assign(name=part["name"].str.upper()))]
    assert abs(kept[1] - kept[0]) <= 2


def test_what_would_make_the_pairs_unclear_is_refused(customers):
    best = simlab.run_study(customers, matches="person", measures="auto").best()
    with pytest.raises(simlab.InputError, match="c0"):
        best.link(customers.iloc[[0, 0, 1]])
    with pytest.raises(simlab.InputError, match="Give a table with name, address"):
        best.link(["Ann Lee", "Anne Lee"])


def test_a_column_that_numbers_the_records_of_one_table_names_them(customers):
    numbered = customers.sort_values("person").drop(columns="id").assign(**{"Customer No": range(1000, 1142)})
    results = [simlab.run_study(it, matches="person", measures="indel") for it in (numbered, numbered.iloc[:, :-1])]
    assert results[0].answers["DATA"].ranking == results[1].answers["DATA"].ranking
    assert any("identifier-like: 'Customer No'" in each for each in results[0].datasets["DATA"].notes)
    assert results[0].best().link()["id"].min() >= 1000


def test_blank_records_match_nothing_under_embeddings(folder, root):
    table = pd.read_csv(root / "examples/customers.csv")
    table.loc[:3, ["name", "address"]] = ""
    texts = table["name"].fillna("") + table["address"].fillna("")
    np.save("counts.npy", [[1 + text.count(letter) for letter in "abcdefghilmnorstuw0123456789"] for text in texts])
    pairs = simlab.run_study(table, matches="person", measures=["counts.npy", "indel"]).best("counts").link()
    assert len(pairs) > 10
    assert {*pairs["id"], *pairs["match"]}.isdisjoint(table["id"][:4])
