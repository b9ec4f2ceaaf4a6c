import pytest

from simlab import run_study


@pytest.fixture
def study():
    """Gives a study's answer, and what it said of the data."""

    def run(*data, **settings):
        results = run_study(*data, **{"measures": "gower", "repeats": 2, "jobs": 1, "log_level": "error"} | settings)
        ((answer,), (facts,)) = results.answers.values(), results.datasets.values()
        return answer, " ".join(facts.notes)

    return run
