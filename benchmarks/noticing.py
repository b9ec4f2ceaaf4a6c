"""On which bundled tables does a study notice order or near copies, and what share of its time does that take?

    python benchmarks/noticing.py

Each is a study of the standard rivals in k-NN alone, which is the shortest that is usual.
"""

import time
from unittest.mock import patch

from simlab import run_study
from simlab.data.suites import members
from simlab.experiment.planning import plan

spent = []


def timed(*arguments, notice=plan.notice, **keywords):
    start, found = time.perf_counter(), notice(*arguments, **keywords)
    spent.append(time.perf_counter() - start)
    for caution in found.cautions:
        print(f"{found.data.name}: {caution}")
    return found


if __name__ == "__main__":
    settings = {"measures": "standard", "transforms": "none", "algorithms": "knn", "jobs": 1, "log_level": "error"}
    run_study("penguins", **settings)  # The kernels load.
    start = time.perf_counter()
    with patch.object(plan, "notice", timed):
        for table in members("uci"):
            run_study(table, **settings)
    print(f"Noticing took {sum(spent):.1f} s, which is {sum(spent) / (time.perf_counter() - start):.1%} of the time.")
