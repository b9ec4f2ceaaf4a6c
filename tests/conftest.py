import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from simlab.data.source import Source

ROOT = Path(__file__).parent.parent
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def mnist():
    return Source("mnist").load()


@pytest.fixture(scope="session")
def adult():
    return Source("adult").load()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def patients():
    return pd.read_csv(ROOT / "examples/patients.csv").head(160)


@pytest.fixture
def folder(tmp_path, monkeypatch, patients):
    """An empty working folder, but for patients.csv."""
    monkeypatch.chdir(tmp_path)
    patients.to_csv("patients.csv", index=False)
    return tmp_path


@pytest.fixture
def customers(folder):
    """The example without its column of people, also as list.csv, and a function that knows them."""
    whole = pd.read_csv(ROOT / "examples/customers.csv")
    table, person = whole.drop(columns="person"), dict(zip(whole["id"], whole["person"], strict=True))
    table.to_csv("list.csv", index=False)
    return SimpleNamespace(table=table, person=person, same=lambda a, b: person[a["id"]] == person[b["id"]])


@pytest.fixture
def cli(folder, monkeypatch, capsys):
    """Run a script's main() in this process. Gives its status, what it printed and the latest results."""
    from simlab import run, run_analysis

    def call(words, *more, analysis=False):
        monkeypatch.setattr(sys, "argv", ["run.py", *words.split(), *map(str, more)])
        try:
            (run_analysis if analysis else run).main()
            status = 0
        except SystemExit as end:
            status = end.code
        printed = capsys.readouterr()
        files = sorted(folder.glob("out/eval_*.json"), key=lambda file: file.stat().st_mtime_ns)
        saved = json.loads(files[-1].read_text("utf-8"), parse_constant=pytest.fail) if files else None
        return SimpleNamespace(status=status, out=printed.out, err=printed.err, saved=saved, files=files)

    return call


@pytest.fixture
def spawn(folder):
    """Start Python processes that end with the test."""
    started = []

    def start(*words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
        started.append(subprocess.Popen([sys.executable, *map(str, words)], **options))
        return started[-1]

    yield start
    for process in started:
        with process:  # This closes its pipes.
            process.kill()


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return found

    return wait


@pytest.fixture
def cluster(spawn, wait_for, tmp_path_factory):
    """The address of a Dask scheduler, and its two workers. They cannot import the user's files."""
    elsewhere = tmp_path_factory.mktemp("cluster")
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with (elsewhere / "log").open("w") as log:
        options = {"cwd": elsewhere, "stdout": log}
        spawn("-m", "dask", "scheduler", *local, "--port", 0, "--scheduler-file", "address.json", **options)
        file = elsewhere / "address.json"
        address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        worker = "-m", "dask", "worker", address, *local, "--nthreads", 1, "--no-nanny"
        return address, [spawn(*worker, **options) for _ in "ab"]
