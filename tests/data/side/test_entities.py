"""A column that says which records are one entity."""

import numpy as np
import pandas as pd
import pytest

HOW = {"matches": "entity", "measures": "levenshtein"}


@pytest.fixture
def people(folder, words):
    """Twenty pairs of twins, and then twelve strangers with no entity yet."""
    names = [f"{left} {right}" for left, right in zip(*words[:2], strict=True)]
    entities = [*range(20), *range(20), *[None] * 12]
    return pd.DataFrame(
        {"name": [*names[:20], *(f"{it}s" for it in names[:20]), *names[20:32]], "entity": pd.array(entities, object)}
    )


@pytest.mark.parametrize("gap", ["", "NA", "?", "NULL", "#N/A"])
def test_gaps_are_no_entity(people, score, gap):
    people.fillna(gap).to_csv("p.csv", index=False)
    assert score("p.csv", **HOW) == 1


@pytest.mark.parametrize(("gap", "strangers"), [("-1", 2), ("unknown", 2), ("offen", 3), ("9999", 6), ("500", 12)])
def test_a_value_that_may_be_a_gap_stops_the_study_and_both_cures_work(people, cli, gap, strangers):
    people[: 40 + strangers].fillna(gap).to_csv("p.csv", index=False)
    command = "--dataset p.csv --matches entity --measure levenshtein"
    assert f"{strangers} records have '{gap}' in column 'entity'" in (said := cli(command).err)
    for cure, pairs in (f"--missing={gap}", 20), ("--categorical entity", 20 + strangers * (strangers - 1) // 2):
        assert (cure in said, f"{pairs} matching pairs" in cli(f"{command} {cure}").out) == (True, True)


@pytest.mark.parametrize(("first", "second"), [("{}", "{}.0"), ("P{}", "p{}"), ("{:03}", "{}")])
def test_two_tables_may_spell_their_entities_differently(people, score, first, second):
    for name, table, form in ("a.csv", people[:20], first), ("b.csv", people[20:40], second):
        table.assign(entity=table["entity"].map(form.format)).to_csv(name, index=False)
    assert score("a.csv", against="b.csv", **HOW) == 1


def test_hashes_and_entities_of_many_sizes_are_taken_as_they_are(people, notes):
    keys = np.repeat([-71, -13, -5, -880, 46, 902, 17], [16, 10, 8, 6, 5, 4, 3])
    assert "without an entity" not in notes(people.assign(entity=keys), **HOW)


def test_a_declared_column_keeps_entities_that_differ_in_case_apart(people, score):
    keys = [f"{'aA'[i % 2]}x{i // 2}" for i in range(20)] * 2
    assert score(people[:40].assign(entity=keys), categorical="entity", **HOW) == 1
