"""Totals and units are no records."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simlab import load_data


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
