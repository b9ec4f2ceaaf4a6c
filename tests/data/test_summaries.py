"""Totals and units are no records."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from simlab import distances, load_data, load_new, nearest, run_study


@pytest.fixture
def shops(folder, rng):
    table = pd.DataFrame(rng.integers(10, 99, size=(40, 3)) / 4, columns=["area", "staff", "sales"])
    table.insert(0, "shop", [f"s{i}" for i in range(40)])
    return table


def row(name, numbers):
    return ",".join([name, *map(str, numbers)])


def loaded(lines, **settings):
    Path("t.csv").write_text("\n".join(lines))
    records, labels = load_data("t.csv", "sales", score="mae", **settings)
    return records.assign(sales=labels).to_numpy().tolist()


@pytest.mark.parametrize("way", ["Total", "GRAND TOTAL:", "Summe", "", "first", "mean", "subtotals", "units", "both"])
def test_the_table_is_that_of_the_clean_file(shops, way):
    (header, *lines), numbers = shops.to_csv(index=False).splitlines(), shops.iloc[:, 1:]
    total, units = row("Total", numbers.sum()), ",m2,people,kEUR"
    halves = [row("Subtotal", part.sum()) for part in (numbers[:20], numbers[20:])]
    body = {
        "first": [total, *lines],
        "mean": [*lines, row("Average", numbers.mean().round(2))],
        "subtotals": [*lines[:20], halves[0], *lines[20:], halves[1], total],
        "units": [units, *lines],
        "both": [units, *lines, total],
    }.get(way, [*lines, row(way, numbers.sum())])
    assert loaded([header, *body]) == numbers.to_numpy().tolist()


def test_a_record_that_is_only_called_total_stays(shops):
    shops.loc[[7, 39], "shop"] = "Total", "Total Wine"
    assert len(loaded(shops.to_csv(index=False).splitlines())) == 40


def test_a_column_of_totals_is_no_record_of_a_transposed_table(folder, rng):
    counts = pd.DataFrame(rng.poisson(20, size=(9, 12)), [f"taxon{i}" for i in range(9)]).add_prefix("site")
    counts.assign(Total=counts.sum(axis=1)).to_csv("t.csv", index_label="taxon")
    np.testing.assert_array_equal(load_data("t.csv", transpose=True, unlabelled=True)[0], counts.T)


def test_a_row_that_is_left_out_still_counts_in_the_records_numbers(shops):
    numbers = shops.iloc[:, 1:]
    header, *lines = shops.assign(shop="a").to_csv(index=False).splitlines()
    Path("t.csv").write_text("\n".join([header, *lines[:9], row("Total", numbers.sum()), *lines[9:]]))
    places = np.delete(np.arange(41), 9)
    found = run_study("t.csv", "sales", score="mae", measures="gower", repeats=1).predictions().sort_values("record")
    assert (found["record"].tolist(), found["truth"].tolist()) == (places.tolist(), shops["sales"].tolist())
    first, second = np.triu_indices(40, 1)
    rated = pd.DataFrame({"a": places[first], "b": places[second], "rating": -pdist(numbers).round(9)})
    plain = "euclidean:scale=none"
    assert run_study("t.csv", ratings=rated, measures=plain).answers["T"].ranking[0].mean == pytest.approx(1, abs=1e-4)
    expected = places[squareform(pdist(numbers)).argsort(axis=1)[:, 1]]
    assert nearest("t.csv", measure=plain, k=1).iloc[:, :3].to_numpy().T[[0, 2]].tolist() == [
        places.tolist(),
        expected.tolist(),
    ]


def test_new_records_and_small_tables_keep_every_row(shops):
    shops.to_csv("t.csv", index=False)
    new = shops[:12].drop(columns="sales")
    pd.concat([new, new.sum().to_frame().T.assign(shop="Total")]).to_csv("new.csv", index=False)
    assert len(load_new("new.csv", like="t.csv", label="sales", score="mae")) == 13
    assert distances(pd.DataFrame({"a": [1, 2, 1, 2, 6], "b": [2, 1, 3, 1, 7]}), measure="gower").shape == (5, 5)


def test_a_total_is_found_beside_a_category_that_is_called_average(shops):
    table = shops.assign(quality=["average", "good"] * 20, region="north")
    total = shops.iloc[:20, 1:].sum().to_frame().T.assign(region="Total")
    pd.concat([table[:20], total, table[20:]]).assign(day=1).to_csv("t.csv", index=False)
    assert load_data("t.csv", "sales", score="mae")[1].tolist() == shops["sales"].tolist()


def test_a_record_of_dashes_stays_where_they_are_values(folder):
    Path("t.csv").write_text("a,b,c\n-,-,-\n" + "+,-,+\n-,+,+\n+,+,-\n" * 3)
    assert len(load_data("t.csv", unlabelled=True)[0]) == 10


@pytest.mark.parametrize("columns", [["a"], ["a", "b"]])
def test_without_ids_a_first_row_of_dashes_is_a_record_with_gaps(folder, rng, columns):
    table = pd.DataFrame(rng.normal(size=(30, 3)).round(3), columns=list("abc"))
    table.to_csv("t.csv", index=False)
    gapped = (table[columns] + rng.normal(size=(30, 1))).round(3).mask(table.index.to_series() == 0, axis=0)
    scores = []
    for gap in "NA", "-":
        gapped.to_csv("gapped.csv", index=False, na_rep=gap)
        assert len(load_new("gapped.csv", like=table[columns], unlabelled=True)) == 30
        scores.append(run_study("t.csv", reference="gapped.csv", measures="euclidean").answers["T"].ranking[0].mean)
    assert scores[0] == scores[1]
