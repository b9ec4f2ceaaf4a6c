import numpy as np
import pandas as pd
import pytest

import simlab

QUICK = {"rivals": "none", "repeats": 1}


@pytest.fixture
def table(rng):
    """The truth rests on `age`, `dose` and `ward`. The others are decoys."""
    table = pd.DataFrame({name: rng.normal(size=160) for name in ("age", "decoy", "other")})
    return table.assign(ward=rng.choice([*"abc"], 160), dose=1000 * rng.normal(size=160))


def truth_of(table):
    return table["age"] + table["dose"] / 700 + 3 * (table["ward"] == "a")


def by_name(x, y):
    return abs(x["age"] - y["age"])


def in_a_vector(u, v):
    return abs(u[0] - v[0])


@pytest.mark.parametrize(("function", "scale"), [(by_name, None), (in_a_vector, None), (in_a_vector, "standard")])
def test_each_line_runs_and_gains_about_what_was_said(table, function, scale):
    def study(measures):
        labels = truth_of(table) > 1
        return simlab.run_study(table, labels, measures=measures, scale=scale, **QUICK).answers["DATA"]

    found = (answer := study({"mine": function})).suggestions
    assert {each.column for each in found} == {"dose", "ward"}
    a, b = function.__code__.co_varnames
    after = study({it.column: eval(f"lambda {a}, {b}: f({a}, {b}) {it.line}", {"f": function}) for it in found})
    for each in found:
        assert after.standing(each.column).mean - answer.standing("mine").mean == pytest.approx(each.gain, abs=0.06)


def test_a_matrix_gets_the_suggestions_of_the_function_that_made_it(table):
    table, ages = table.assign(label=truth_of(table) > 1), table["age"].to_numpy()
    found = [
        simlab.run_study(table, measures={"mine": measure}, **QUICK).answers["DATA"].suggestions
        for measure in (by_name, np.abs(ages[:, None] - ages))
    ]
    assert [(it.column, it.weight, it.gain) for it in found[0]] == [(it.column, it.weight, it.gain) for it in found[1]]
    assert found[0]


@pytest.mark.parametrize("truth", ["quantity", "reference", "matches", "relevance"])
def test_other_truths_get_suggestions_too(rng, table, truth):
    values = truth_of(table).to_numpy()
    again = table.assign(age=table["age"] + rng.normal(0, 0.05, 160), decoy=rng.normal(size=160), other=rng.random(160))
    again["dose"] += rng.normal(0, 50, 160)
    given = {
        "quantity": {"labels": values, "score": "mae", "repeats": 1},
        "reference": {"reference": pd.DataFrame(np.abs(values[:, None] - values))},
        "matches": {"against": again, "matches": [(i, i) for i in range(160)], "kind": "table"},
        "relevance": {"against": again, "relevance": [(i, i, 1) for i in range(160)], "kind": "table"},
    }[truth]
    found = simlab.run_study(table, measures=[by_name], rivals="none", **given).answers["DATA"].suggestions
    assert {each.column for each in found[:2]} == {"dose", "ward"}
    assert min(each.gain for each in found) > 0


def test_nothing_is_said_where_nothing_is_missing(table):
    results = simlab.run_study(table, table["age"] + np.cos(np.arange(160)) > 0, measures=[by_name], **QUICK)
    assert (results.answers["DATA"].suggestions, "would gain" in results.summary()) == ([], False)


def test_a_columns_name_stays_text(table):
    name = 'do"se<b>\\'
    table = table.assign(label=table["dose"] + 600 * table["age"] > 0).rename(columns={"dose": name})
    results = simlab.run_study(table, measures=[by_name], **QUICK)
    [found] = results.answers["DATA"].suggestions
    assert eval(found.line, {"x": {name: 3}, "y": {name: 1}}) == 2 * found.weight
    assert "<b>" not in results._repr_html_()
