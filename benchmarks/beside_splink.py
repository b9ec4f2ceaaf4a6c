"""The held-out F1 and the time of `auto` and of Splink, on Febrl and on Splink's own made-up people.

    python benchmarks/beside_splink.py FOLDER fake_1000.csv

FOLDER is as for matching.py. Splink gets a comparison that suits each column, and every pair that agrees in some
column. It is trained without labels, as is usual. Its weights then enter the study as a matrix, so that both have
their thresholds chosen and scored on the same entities. Each time is the best of three, from the table to the pairs.
"""

import sys
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import splink.comparison_library as compare
from matching import one_table
from scipy.special import expit
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

import simlab


def edits(column):
    return compare.DamerauLevenshteinAtThresholds(column).configure(term_frequency_adjustments=True)


def febrl(folder):
    names = [compare.NameComparison(column) for column in ("given_name", "surname")]
    born = compare.DateOfBirthComparison("date_of_birth", input_is_string=True, datetime_format="%Y%m%d")
    others = map(edits, ["social", "street_number", "address_1", "address_2", "suburb", "postcode", "state"])
    return one_table(folder, "febrl"), [*names, born, *others], ["date_of_birth", "postcode"], ["social"]


def made_up(file):
    table = pd.read_csv(file, dtype=str).drop(columns="unique_id").rename(columns={"cluster": "entity"})
    names = [compare.NameComparison(column) for column in ("first_name", "surname")]
    others = compare.DateOfBirthComparison("dob", input_is_string=True), edits("city"), compare.EmailComparison("email")
    return table, [*names, *others], ["dob", "first_name", "email"], ["email"]


def with_splink(table, comparisons, trained_on, sure):
    records = table.drop(columns="entity")
    rules = [block_on(column) for column in records if column != "state"]
    settings = SettingsCreator("dedupe_only", comparisons, blocking_rules_to_generate_predictions=rules)
    linker = Linker(DuckDBAPI().register(records.assign(unique_id=range(len(records)))), settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match([block_on(*sure)], recall=0.7)
    linker.training.estimate_u_using_random_sampling(seed=0)
    for column in trained_on:
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
    pairs, matrix = linker.inference.predict().as_pandas_dataframe(), 1 - np.eye(len(table))
    left, right = pairs["unique_id_l"], pairs["unique_id_r"]
    matrix[left, right] = matrix[right, left] = expit(-pairs["match_weight"] / 10)
    return matrix


def with_simlab(table):
    return simlab.run_study(table, matches="entity", measures="auto", log_level="error").best().link()


if __name__ == "__main__":
    for name, (table, *model) in {"Febrl": febrl(Path(sys.argv[1])), "fake_1000": made_up(sys.argv[2])}.items():
        works = partial(with_simlab, table), partial(with_splink, table, *model)
        ours, theirs = (min(timeit.repeat(work, number=1, repeat=3)) for work in works)
        measures = ["auto", {"splink": with_splink(table, *model)}]
        (answer,) = simlab.run_study(table, matches="entity", measures=measures, log_level="error").answers.values()
        scores = f"{answer.standing('auto').mean:.3f} | {answer.standing('splink').mean:.3f}"
        print(f"| {name} | {scores} | {answer.against('auto')['splink'].verdict} | {ours:.1f} s | {theirs:.1f} s |")
