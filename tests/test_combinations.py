"""What a study says that it did is what it did, for seeded combinations of kind, split, tuning, score and measure.

The run is watched from the inside. Every sentence of the methods text must then match a claim that the watch bears out.
"""

import copy
import itertools
import random
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlab
from simlab.evaluation.trial import Trial
from simlab.evaluation.validation import Validation
from simlab.experiment.running.tasks import Task
from simlab.report.paper import method
from simlab.report.titles import Titles

FACTORS = {
    "kind": ["tables", "series", "text", "images"],
    "split": ["folds", "sample", "given", "part of given", "first", "groups", "whole"],
    "tuning": ["none", "tune", "ks"],
    "score": ["accuracy", "auc", "map", "mae", "ari"],
    "measure": ["builtin", "function", "learner", "auto", "matrix"],
}
BUILTIN = {"tables": "minkowski", "series": "euclidean", "text": "ngram-jaccard", "images": "manhattan"}
N = 48
MINE = """
import numpy as np, simlab

def size(record):
    return len(record) if isinstance(record, str) else float(np.sum(record))

def function(a, b, cap=9.0):
    return min(abs(size(a) - size(b)), cap)

function.param_grid = {"cap": [0.5, 9.0]}

class learner(simlab.Measure):
    uses_labels = True

    def fit(self, records, labels=None):
        self.unit_ = float(np.std(np.unique(labels, return_inverse=True)[1] if labels.dtype.kind == "U" else labels))
        return self

    def encode(self, records):
        return np.array([[size(each) / self.unit_] for each in super().encode(records)])

    def pairwise(self, a, b):
        return np.abs(a - b.T)
"""


def possible(case):
    if case["split"] == "whole":
        return (case["score"], case["tuning"]) == ("ari", "none") and case["measure"] not in ("learner", "auto")
    if case["split"] == "groups" and case["kind"] in ("series", "images"):
        return False
    if (case["tuning"], case["score"]) == ("ks", "ari") and case["measure"] != "auto":
        return False  # No model would use k.
    return (case["measure"], case["score"]) != ("auto", "mae")


def covering():
    """Seeded cases, among which every two values that can meet do."""
    cases = [dict(zip(FACTORS, values, strict=True)) for values in itertools.product(*FACTORS.values())]
    cases = list(filter(possible, cases))
    random.Random(0).shuffle(cases)
    pairs = [set(itertools.combinations(case.items(), 2)) for case in cases]
    unmet, chosen = set().union(*pairs), []
    while unmet:
        best = max(range(len(cases)), key=lambda i: len(pairs[i] & unmet))
        chosen.append(cases[best])
        unmet -= pairs[best]
    return chosen


def write_data(case):
    """Gives the dataset's file, and the settings that go with it."""
    rng, given = np.random.default_rng(0), "given" in case["split"]
    classes = np.arange(N) % 2
    labels = classes + rng.random(N) if case["score"] == "mae" else np.array(["no", "yes"])[classes]
    values = rng.normal(size=(N, 16)) + classes[:, None]
    np.savetxt("matrix.csv", cdist(values, values), delimiter=",")
    Path("mine.py").write_text(MINE)
    if case["kind"] in ("series", "images"):
        X = values if case["kind"] == "series" else np.abs(values).reshape(N, 4, 4)
        parts = {"x_train": X[:28], "y_train": labels[:28], "x_test": X[28:], "y_test": labels[28:]}
        np.savez("data.npz", **(parts if given else {"x": X, "y": labels}))
        return "data.npz", {"kind": case["kind"]}
    texts = ["".join(rng.choice(list("abcd"), 12 + 6 * code + rng.integers(9))) for code in classes]
    table = pd.DataFrame({"text": texts} if case["kind"] == "text" else {"a": values[:, 0], "b": values[:, 1]})
    table = table.assign(label=labels, **({"family": np.arange(N) // 4} if case["split"] == "groups" else {}))
    table[: 28 if given else N].to_csv("data.csv", index=False)
    table[28:].to_csv("test.csv", index=False)
    return "data.csv", {"kind": case["kind"], "test": "test.csv" if given else None}


def settings_of(case):
    measures = {"builtin": BUILTIN[case["kind"]], "auto": "auto", "matrix": "matrix.csv"}
    measure = measures.get(case["measure"], f"mine.py:{case['measure']}")
    splits = {
        "sample": {"n_train": 20, "n_test": 12},
        "given": {"n_train": "all", "n_test": "all"},
        "part of given": {"n_train": 20, "n_test": 10},
        "first": {"sampling": "first", "n_train": 20, "n_test": 12},
        "groups": {"group": "family"},
        "whole": {"sampling": "whole"},
    }
    return {
        "measures": [measure, "gower" if case["kind"] == "tables" else "indel" if case["kind"] == "text" else "cosine"],
        "scale": "range" if case["kind"] == "tables" and case["measure"] not in ("matrix", "learner") else None,
        "score": case["score"],
        "algorithms": "kmedoids" if case["score"] == "ari" else "knn",
        "transforms": "none",
        "repeats": 1 if case["split"] in ("first", "whole") else 2,
        "jobs": 1,
        **splits.get(case["split"], {}),
        **{"tune": {"tune": True}, "ks": {"k": [1, 3]}, "none": {}}[case["tuning"]],
    }


@pytest.fixture
def watch(monkeypatch):
    """Gives the trials of a run by measure, each with the k of its votes and how it validated candidates."""
    trials, names, make_task = [], {}, Task.__init__

    def before(cls, name, note):
        original = getattr(cls, name)
        monkeypatch.setattr(cls, name, lambda self, *args, **more: (note(self), original(self, *args, **more))[1])

    def begin(trial):
        trial.seen = SimpleNamespace(k=None, ways=set(), ks=set(), candidates=0)
        trials.append(trial)

    def made(task, data, measure, sample, steps, *rest, **named):
        names[id(steps)] = measure.name, steps
        make_task(task, data, measure, sample, steps, *rest, **named)

    def by_measure():
        return {name: [it for it in trials if names[id(it.steps)][0] == name] for name, _ in names.values()}

    def validated(way):
        def note(validation):
            trials[-1].seen.ways.add(way)
            trials[-1].seen.ks.update(validation.ks)
            trials[-1].seen.candidates += 1

        return note

    before(Trial, "__init__", begin)
    before(Validation, "leaving_out", validated("leave-one"))
    before(Validation, "across", validated("cross-validation"))
    for model, name in (simlab.KNN, "shares"), (simlab.KNNRegressor, "predict"):
        before(model, name, lambda knn: setattr(trials[-1].seen, "k", knn.k))
    monkeypatch.setattr(Task, "__init__", made)
    return by_measure


def items(text):
    return re.split(r", | and ", text)


class Claims:
    """Each method is a sentence that the text may hold, as its docstring, and asserts that it is true."""

    def __init__(self, case, results, trials):
        self.case, self.results, self.answer = case, results, results.answers["DATA"]
        self.trials, of_one = trials, next(iter(trials.values()))
        self.samples = [trial.sample for trial in of_one if len(trial.sample.plotted) or self.folded]
        self.first = of_one[0]

    @property
    def folded(self):
        return self.case["split"] in ("folds", "groups") and self.case["score"] != "ari"

    def seen(self, name=None):
        return [trial.seen for each, trials in self.trials.items() if name in (each, None) for trial in trials]

    def sizes(self, train, test):
        found = {(len(each.train), len(each.test)) for each in self.samples}
        assert (int(train), int(test)) in found
        assert len(found) == 1 or self.case["split"] == "groups"

    def named(self, text):
        if not text.lower().startswith("all measures"):
            return items(text)
        return [name for name in self.trials if name not in items(text.partition(" except ")[2])]

    def dataset(self):
        r"We used the dataset data"

    def opening(self, name):
        r"We compared (?:2 distance measures|(\S+) with one other measure)"
        assert (len(self.trials), name in (None, self.case["measure"])) == (2, True)

    def size(self, n, classes):
        r"It has (\d+) records( in 2 classes)?"
        assert (int(n), bool(classes)) == (N, self.case["score"] != "mae")

    def record(self, what):
        r"Each record is an? (row of 2 numeric values|series of 16 points in 1 channel|text, .*|image of 4 .* 4 pixels)"
        assert what.startswith({"tables": "row"}.get(self.case["kind"], self.case["kind"][:4]))

    def text_column(self):
        r"It is taken from the column “text”"
        assert self.case["kind"] == "text"

    def label(self, what):
        r"The (class|quantity to estimate) is given by the column “label”"
        assert (what == "class") == (self.case["score"] != "mae")

    def general(self):
        r"(?:In the formulas|We call|Below|To scale a column|Distances were rounded|(?:MAE|ARI|The AUC|The mAP) is).*"

    def pooled(self):
        r"The held-out records of all the folds of a repeat were scored together"
        assert self.folded

    def averaged(self):
        r"A measure's score is the mean over the repeats"
        assert len(self.samples) > 1 or self.case["score"] == "ari"

    def strata(self):
        r"The strata were the quartiles of the quantity"
        assert (self.case["score"], len(self.first.data.strata.names)) == ("mae", 4)

    def group_count(self, n):
        r"In all, the records formed (\d+) groups"
        assert int(n) == N // 4

    def dealt(self):
        r"Whole groups were dealt out at random, .*|Where records were kept together .* in this validation too"
        assert self.case["split"] == "groups"

    def estimate(self, what):
        r"(Each neighbour had one vote|A tied vote went to the class with|The estimate was the mean of).*"
        assert what.startswith("The estimate") == (self.case["score"] == "mae")

    def criterion(self, score):
        r"The criterion was (.*)"
        wanted = self.case["score"]
        assert self.case["measure"] == "auto" or score.lower() == {"ari": "k-nn accuracy"}.get(wanted, wanted)

    def equal_scores(self, error):
        r"Among equal scores we took the lowest (Brier score|mean squared error).*"
        assert (error == "Brier score") == (self.case["score"] != "mae")
        assert any(each.ways for each in self.seen())

    def tested(self, name):
        r"We tested (?:every pair of measures|(\S+) against every other measure), by two-sided paired t tests"
        assert list(filter(None, [name])) == self.answer.own

    def own_generator(self):
        r"The splits come from simlab's own generator, .*"
        assert self.case["split"] not in ("given", "first", "whole")

    def shared_ties(self):
        r"Records that tied at the k-th distance shared the remaining weight equally"
        assert self.results.study.ties == "share"

    def variance(self):
        r"The training records add to the uncertainty too, .*"
        assert len(next(iter(self.trials.values()))) == len(self.samples)

    def stepping_down(self):
        r"(?:The chance of|The 95..|Where a gap|A measure was ruled|Among the|Each measure was also|Those tests) .*"
        assert self.case["score"] != "ari"

    def over_samples(self):
        r"They were corrected for overlap, .*|Holm's method allowed for their number"
        assert self.case["score"] == "ari"

    def judged(self, score, how):
        r"Each measure was judged by the (\w+) of (k nearest neighbours \(k-NN\)|k-medoids|its ranking of the .*)"
        assert score.lower() == self.case["score"]
        assert how.split()[0] == {"ari": "k-medoids", "map": "its"}.get(self.case["score"], "k")

    def folds(self, repeats, folds):
        r"We used (\d+) repeats of stratified (\d+)-fold cross-validation"
        assert len(self.samples) == int(repeats) * int(folds)
        assert set(self.results.predictions()["record"].value_counts()) == {int(repeats)}

    def samples_drawn(self, repeats, train, test):
        r"We used (\d+) stratified random samples of (?:about )?(\d+) training and (\d+) test records"
        assert ("given" in self.case["split"], len(self.samples)) == (False, int(repeats))
        self.sizes(train, test)

    def given(self, train, test):
        r"We used the given split of (\d+) training and (\d+) test records"
        assert (self.case["split"], train, test) == ("given", "28", "20")
        self.sizes(train, test)

    def part_of_given(self, repeats, train, test):
        r"We used (\d+) stratified random samples from the given split, with (\d+) of its 28 training and (\d+) of .*"
        assert (self.case["split"], len(self.samples)) == ("part of given", int(repeats))
        self.sizes(train, test)

    def first_records(self, train, test):
        r"We used the first (\d+) records for training and the next (\d+) for testing"
        assert self.first.data.ids[self.first.sample.test].tolist() == list(range(int(train), int(train) + int(test)))

    def whole(self, n):
        r"We used all (\d+) records, with none held out"
        assert self.first.sample.train.tolist() == self.first.sample.test.tolist() == list(range(int(n)))

    def groups(self):
        r"Records with the same family stayed on one side of each split"
        for trial in itertools.chain(*self.trials.values()):
            train, test = (set(trial.data.ids[rows] // 4) for rows in (trial.sample.train, trial.sample.test))
            assert not train & test

    def fixed_k(self, k):
        r"The number of neighbours, k, was (\d+)"
        assert ({each.k for each in self.seen()}, self.case["score"] == "map") == ({int(k)}, False)

    def chosen_k(self, ks):
        r"The number of neighbours, k, was chosen for each measure from (.*)"
        offered = set(map(int, items(ks)))
        assert self.case["score"] not in ("map", "ari")
        assert all(each.k in offered <= each.ks for each in self.seen())
        assert len(offered) > 1

    def tuned(self, name, grid):
        r"For (\S+), we chose (\w+ from .*)"
        lists = [each.split(" from ") for each in grid.removeprefix("and ").replace("; and", ";").split("; ")]
        assert {each.candidates for each in self.seen(name)} == {np.prod([len(items(values)) for _, values in lists])}
        trial = self.trials[name][0]
        records = trial.data.take(trial.sample.train)
        for key, values in lists:  # Each parameter must make a difference.
            measures = (copy.deepcopy(trial.unfitted).set_params(**{key: value_of(it)}) for it in items(values))
            assert len({simlab.distances(records, measure=it.fit(records)).tobytes() for it in measures}) > 1

    def untuned(self):
        r"No measure's parameters were tuned"
        assert all(each.candidates <= 1 for each in self.seen())

    def validation(self, cases):
        r"Choices were made within each training set, (by .*)"
        for case in cases.replace("; and ", "; ").split("; "):
            way, _, names = case.partition(" for ")
            assert ("group" in way) == (self.case["split"] == "groups")
            for name in self.named(names) if names else [each for each in self.trials if self.seen(each)[0].ways]:
                assert any(each in way for each in self.seen(name)[0].ways)
                assert name == "auto" or len(self.seen(name)[0].ways) == 1

    def fitted(self, records):
        r"Any statistics .* were computed from (the training records only|all the records)"
        for sample in self.samples:
            assert bool(set(sample.fitting) & set(sample.test)) == (records == "all the records")

    def labelled(self, names):
        r"(.*) also used the labels of the fitting records"
        assert set(items(names)) == {"auto", "learner"} & set(self.trials)

    def input(self, names, form):
        r"(.*) used (.*numbers.*)"
        for trial in (self.trials[name][0] for name in self.named(names)):
            rows = np.asarray(trial.measure.encode(trial.data.take(trial.sample.fitting)))
            assert self.case["kind"] == "tables"
            assert ("range" in form) == np.allclose([rows.min(), rows.max()], [0, 1])

    def not_rescaled(self):
        r"No column was rescaled before a measure received it, .*"
        trial = self.trials[self.case["measure"]][0]
        rows = np.asarray(trial.measure.encode(trial.data.take(trial.sample.fitting)))
        assert not np.allclose([rows.min(), rows.max()], [0, 1])

    def intervals(self, units):
        r"The paired differences were over the (.*)"
        by_split = {"groups": "held-out groups", "first": "stretches of consecutive held-out records"}
        assert units == (
            "samples" if self.case["score"] == "ari" else by_split.get(self.case["split"], "held-out records")
        )
        assert all(each.low is not None for each in self.answer.verdicts)

    def brier(self):
        r"The Brier score of the same votes was tested too, in the same way"
        assert [each.pair for each in self.answer.brier.verdicts] == [each.pair for each in self.answer.verdicts]

    def halved(self, times):
        r"To find how much a gap owes to the fixed training set, we also halved that set (\d+) times"
        assert len(next(iter(self.trials.values()))) - len(self.samples) == 2 * int(times)

    def version(self):
        r"The study was run with simlab [\d.]+, .*|It used Python .*|The random seed was 0"


def value_of(text):
    for number in int, float:
        try:
            return number(text)
        except ValueError:
            continue
    return text


def sentences(results):
    """Those of the methods, but for the definitions and the command, with names for titles and no markup."""
    text = re.sub(r"(?s)\\smallskip.*?(?=\\end\{sloppypar)|This command repeats.*", "", method(results))
    text = re.sub(r"\\emph\{(.*?)\}", r"\1", re.sub(r"~\\cite\{.*?\}|\$", "", text))
    for name in results.answers["DATA"].shown:
        text = re.sub(f"(?i){re.escape(Titles(results).of_measure(name))}", name, text)
    return [line for line in text.splitlines() if line and line[0] not in "%\\"]


def made_claims(claims):
    """Check each sentence, and give the names of the claims that were made."""
    checks = {name: each for name, each in vars(Claims).items() if each.__doc__ and hasattr(each, "__code__")}
    made = set()
    for sentence in sentences(claims.results):
        assert "--" not in sentence
        found = [
            (name, it) for name, each in checks.items() if (it := re.fullmatch(rf"(?:{each.__doc__})\.", sentence))
        ]
        assert found, f"Nothing checks this sentence: {sentence}"
        name, match = found[0]
        checks[name](claims, *match.groups())
        made.add(name)
    return made


def check_recipe(claims):
    """Fitted on a sample's records, its measure and k are those of the samples that chose as most did."""
    made, name = {"results": claims.results}, claims.answer.ranking[0].measure
    exec(claims.answer.recipe, made)
    best, same = made["best"], []
    for trial in claims.trials[name]:
        sample, data = trial.sample, trial.data
        if name == "matrix":
            whole = np.loadtxt("matrix.csv", delimiter=",")
            whole = whole[: len(best.ids), : len(best.ids)] + np.diag([np.inf] * len(best.ids))
            rebuilt, scored = best.nearest(k=1)["distance"], whole.min(axis=1)
        else:
            measure = copy.deepcopy(best.measures[0]).fit(data.take(sample.fitting), data.labels[sample.fitting])
            rebuilt = simlab.distances(data.take(sample.test), data.take(sample.train), measure)
            scored = trial.cross.matrix
        votes = claims.case["score"] not in ("map", "ari")
        same.append(np.allclose(rebuilt, scored) and (not votes or best.k == trial.seen.k))
    assert any(same)
    assert all(same) or claims.case["tuning"] != "none" or name == "auto"


@pytest.mark.parametrize("case", covering(), ids=lambda case: "-".join(case.values()))
def test_the_methods_and_the_recipe_are_what_was_run(folder, watch, case):
    data, reading = write_data(case)
    results = simlab.run_study(data, **reading, **settings_of(case))
    claims = Claims(case, results, watch())
    made = made_claims(claims)
    assert made & {"folds", "samples_drawn", "given", "part_of_given", "first_records", "whole"}
    assert ("groups" in made) == (case["split"] == "groups")
    assert bool(made & {"fixed_k", "chosen_k"}) == (case["score"] not in ("map", "ari"))
    assert ("tuned" in made) == any(each.candidates > 1 for each in claims.seen()) or case["measure"] == "auto"
    assert ("computed elsewhere" in method(results)) == (case["measure"] == "matrix")
    check_recipe(claims)
