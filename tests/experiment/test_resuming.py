import errno
import json
import re
import signal
from pathlib import Path

import pytest

from simlab import run_study
from simlab.similarities.user.fingerprint import source_digest

GRID = "--transform all --algorithm all"
STUDY = f"--dataset patients.csv --label outcome --repeats 3 {GRID} --measure gower mine.py:distance"
SCORES = 3 * (12 + 3)  # A measure's repeats, each of 12 cells and of the answer's other 3 folds.
# On training samples it stalls while the folder "hold" exists. A file that it named would be part of its fingerprint.
HOLDING = """
import inspect, os, time
from pathlib import Path
import numpy as np
from simlab import Measure
from weights import AGE

IN_RUN = lambda: not any("check.py" in each.filename for each in inspect.stack(0))

class distance(Measure):
    def encode(self, records):
        while len(records) in (120, 160) and IN_RUN() and Path({hold!r}).exists():
            Path({hold!r} + str(os.getpid())).touch()
            time.sleep(0.05)
        return np.c_[np.where(records["age"] > 200, AGE, 1) * records["age"], records["weight"]]

    def pairwise(self, a, b):
        return np.abs(a[:, None] - b).sum(axis=2)
"""


@pytest.fixture(autouse=True)
def measure(folder):
    Path("weights.py").write_text("AGE = 1")
    Path("mine.py").write_text(HOLDING.format(hold=str(folder / "hold")))


def left(ran):
    return int(re.search(r"with (\d+) left", ran.out)[1])


def held():
    return [int(path.name.removeprefix("hold")) for path in Path().glob("hold?*")]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_with_the_same_numbers(cli, spawn, root, wait_for, stop):
    Path("hold").mkdir()
    process = spawn(root / "run.py", *STUDY.split(), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(held)
    process.send_signal(stop)
    output = process.communicate()[0]
    if stop == signal.SIGINT:
        partial = json.loads(next(Path("out").glob("eval_*")).read_text())
        assert (process.returncode, partial["partial"], "Traceback" in output) == (130, True, False)
        assert list(partial["results"]["PATIENTS_KNN_None"]) == ["gower"]
    Path("hold").rmdir()
    resumed = cli(STUDY)
    assert left(resumed) == 2 * SCORES - 3 * 4  # Only gower's part of the answer was done.
    assert resumed.saved["results"] == cli(STUDY, "--no-cache").saved["results"]


def test_only_what_changed_is_computed(cli, patients):
    first = cli(STUDY)
    assert left(cli(STUDY)) == 0
    assert left(cli(STUDY, "cosine")) == SCORES
    assert left(cli(STUDY, "--k", "3")) == 2 * 3 * (4 + 3)
    Path("weights.py").write_text("AGE = 2")  # No record here is old enough for this to show.
    assert left(cli(STUDY)) == SCORES
    Path("mine.py").write_text(Path("mine.py").read_text().replace("> 200", "> 50"))
    edited = cli(STUDY)
    assert left(edited) == SCORES
    assert edited.saved["results"] != first.saved["results"]
    assert "Reused" not in cli(STUDY, "--seed", "1").out
    patients.assign(age=patients["age"] + (patients.index == 5)).to_csv("patients.csv", index=False)
    assert "Reused" not in cli(STUDY).out


def test_damaged_entries_are_recomputed(cli):
    first = cli(STUDY)
    scores = [path for path in sorted(Path("out/cache").iterdir()) if b'"observed"' in path.read_bytes()]
    scores[0].write_bytes(b"")
    scores[1].write_bytes(scores[1].read_bytes()[:-9])
    scores[2].write_bytes(scores[2].read_bytes().replace(b"0.", b"1."))
    scores[3].write_bytes(scores[4].read_bytes())
    again = cli(STUDY)
    assert (left(again), again.saved["results"]) == (4, first.saved["results"])


def test_a_function_in_memory_is_never_cached(patients):
    run_study(patients, "outcome", measures=[lambda a, b: abs(a[1] - b[1]), "gower"], repeats=1, out="both")
    run_study(patients, "outcome", measures=["gower"], repeats=1, out="one")
    assert sorted(path.name for path in Path("both/cache").iterdir()) == sorted(
        p.name for p in Path("one/cache").iterdir()
    )


def test_a_full_disk_gives_a_clear_error_and_no_half_file(cli, monkeypatch):
    write = Path.write_bytes

    def run_out_of_room(path, content):
        if write(path, content[:100]) < len(content):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", run_out_of_room)
    ran = cli(STUDY)
    assert (ran.status, "No space left on device" in ran.err) == (2, True)
    assert [path for path in Path("out").rglob("*") if path.is_file()] == []


def test_two_runs_share_a_folder_and_jobs_change_no_number(spawn, root):
    runs = [spawn(root / "run.py", *STUDY.split(), "log-odds", "euclidean", "--jobs", jobs) for jobs in (1, 2)]
    runs.append(spawn(root / "run.py", *STUDY.split(), "log-odds", "euclidean", "--jobs", 2, "--no-cache"))
    for run in runs:
        assert "Wrote" in run.communicate()[0]
    first, *others = (json.loads(path.read_text())["results"] for path in Path("out").glob("eval_*"))
    assert others == [first, first]


def test_a_measure_that_kills_its_process_fails_alone(cli):
    Path("mine.py").write_text(Path("mine.py").read_text().replace("time.sleep(0.05)", "os._exit(1)"))
    Path("hold").mkdir()
    ran = cli(STUDY, "--jobs", "2", "--transform", "none")
    assert ran.status == 2
    assert [cell["status"] for cell in ran.saved["results"]["PATIENTS_KNN_None"].values()] == ["ok", "failed"]


def test_a_cluster_equals_the_local_run_though_a_worker_is_killed(cli, spawn, root, cluster, wait_for):
    address, workers = cluster
    Path("hold").mkdir()
    process = spawn(root / "run.py", *STUDY.split(), "--scheduler", address)
    wait_for(lambda: len(held()) == 2)
    assert sorted(held()) == sorted(worker.pid for worker in workers)
    workers[0].kill()
    Path("hold").rmdir()
    assert "Wrote" in process.communicate(timeout=240)[0]
    remote = json.loads(next(Path("out").glob("eval_*")).read_text())
    assert remote["results"] == cli(STUDY, "--no-cache").saved["results"]
    assert left(cli(STUDY)) == 0


def test_a_measure_is_known_by_the_files_it_names_and_not_by_the_settings_around_it():
    def digest(text, name):
        Path("script.py").write_text(text)
        return source_digest(Path("script.py"), name)

    script = "W = open('w.json').read()\nREPEATS = 5\nMEASURES = [lambda a, b: W, lambda a, b: 2]"
    Path("w.json").write_text("1")
    first = digest(script, "MEASURES[0]")
    assert digest(script.replace("5", "9").replace("= [", "= ['cosine', "), "MEASURES[1]") == first
    assert digest(script, "MEASURES[1]") != first
    Path("w.json").write_text("2")
    assert digest(script, "MEASURES[0]") != first
