import shlex

import pytest

from simlab import InputError, run_study


@pytest.fixture(scope="session")
def score():
    """The first measure's score, with no rivals."""

    def of(data=None, measures="euclidean", **settings):
        results = run_study(data, measures=measures, rivals="none", log_level="error", **settings)
        return next(iter(results.answers.values())).ranking[0].mean

    return of


@pytest.fixture(scope="session")
def notes():
    def of(data=None, measures="euclidean", **settings):
        results = run_study(data, measures=measures, rivals="none", log_level="error", **settings)
        return " ".join(next(iter(results.datasets.values())).notes)

    return of


@pytest.fixture(scope="session")
def cures():
    """The settings that a refusal prints, each as keywords of run_study."""

    def of(error: InputError):
        found = []
        for line in str(error).splitlines():
            for part in line.split("rite ")[1:] if not line.startswith("  --") else [line]:
                if part.strip().startswith("--"):
                    words = shlex.split(part.partition(". ")[0].removesuffix("."))
                    names = [it[2:].replace("-", "_").replace("dataset", "data") for it in words[::2]]
                    found.append(dict(zip(names, words[1::2], strict=True)))
        return found

    return of
