import os
import shutil

import pandas as pd
import pytest

import simlab

AGE, BOTH = "abs(a['age'] - b['age']) / 10", "abs(a['age'] - b['age']) / 10 + (a['smoker'] != b['smoker'])"


@pytest.fixture
def study(folder):
    def run(body, data="patients.csv", name="mine", **settings):
        (folder / "m.py").write_text(f"def {name}(a, b):\n    return {body}\n")
        settings = {"measures": f"m.py:{name}", "rivals": "none", "repeats": 1} | settings
        results = simlab.run_study(data, "outcome", **settings)
        results.save()
        return results

    return run


def history(results):
    return next(iter(results.answers.values())).history.get("mine")


def test_a_second_version_gets_the_gap_that_one_study_of_both_gives(study):
    assert history(study(AGE)) is None
    results = study(BOTH)
    found, measures = history(results), {name: eval(f"lambda a, b: {it}") for name, it in [("b", BOTH), ("a", AGE)]}
    together = simlab.run_study("patients.csv", "outcome", measures=measures, rivals="none", repeats=1, out="other")
    gap, expected = found.attempts[0].gap, together.answers["PATIENTS"].against("b")["a"]
    assert (found.version, gap.difference, gap.low, gap.high) == (2, expected.difference, expected.low, expected.high)
    assert "2 versions of your measures have been tried" in results.answers["PATIENTS"].cautions[0]
    assert "We tried 2 versions of our measures" in results.to_latex()
    assert found.attempts[0].file in results._repr_html_()


def test_a_rerun_a_comment_or_another_seed_is_no_new_version_and_going_back_is_none(study):
    for body, seed in (AGE, 0), (AGE, 0), (f"1 * {AGE}  # The same.", 0), (AGE, 1):
        assert study(body, seed=seed).procedures["PATIENTS"].versions == 0
    study(BOTH, seed=2)
    found = history(study(AGE, repeats=2))
    assert (found.version, [(each.version, bool(each.gap)) for each in found.attempts]) == (1, [(2, True)])


def test_a_version_after_a_step_back_is_set_against_the_best_one_too(study):
    study(BOTH), study("abs(a['weight'] - b['weight'])")
    said = " ".join(study(AGE).summary().split())
    assert "It is better than version 2, which" in said
    assert "the best earlier one, version 1, which" in said


def test_a_new_name_has_no_history_but_is_counted(study):
    study(AGE, name="other")
    results = study(BOTH)
    assert (history(results), results.procedures["PATIENTS"].versions) == (None, 2)


@pytest.mark.parametrize(
    ("edit", "settings", "unlike"),
    [
        (lambda table: table.drop(columns="job").assign(new=table["age"] ** 2), {}, ""),
        (lambda table: table[::-1], {}, "rows have been moved"),
        (lambda table: table, {"k": 9}, "their k"),
        (lambda table: table, {"score": "auc"}, "their score"),
        (lambda table: table, {"n_train": 60, "n_test": 40}, "other samples"),
    ],
)
def test_versions_are_compared_only_on_the_same_footing(study, patients, edit, settings, unlike):
    study(AGE)
    edit(patients).to_csv("edited.csv", index=False)
    [attempt] = history(study(BOTH, "edited.csv", **settings)).attempts
    assert (unlike in attempt.unlike, attempt.gap is None) == (True, bool(unlike))


def test_other_records_under_the_same_name_have_no_history(study, root):
    study(AGE)
    pd.read_csv(root / "examples/patients.csv").tail(160).to_csv("patients.csv", index=False)
    results = study(BOTH)
    assert (history(results), results.procedures["PATIENTS"].versions) == (None, 0)


def test_the_order_is_that_of_the_names_and_broken_files_are_passed_over(study, folder):
    study(AGE), study(BOTH)
    first = sorted(folder.glob("out/eval_*"))[0]
    os.utime(first, (4e9, 4e9))
    (folder / "out/eval_20200101-000000.json").write_text(first.read_text()[:500])
    assert [each.version for each in history(study(f"{BOTH} * 9")).attempts] == [1, 2]
    shutil.rmtree("out")
    assert history(study(BOTH)) is None
