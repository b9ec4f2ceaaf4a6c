import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_is_complete_and_runs_beside_a_users_own_modules(root, folder, spawn):
    skipped = shutil.ignore_patterns(".*", "out", "build", "dist", "*.egg-info", "__pycache__")
    source = shutil.copytree(root, folder / "source", ignore=skipped)
    build = "import setuptools.build_meta as backend; backend.build_wheel('../dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("dist").glob("*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if "dist-info" not in name}
        wheel.extractall("site")
    folders = "api", "cli", "data", "similarities", "model", "evaluation", "truths", "experiment", "report"
    files = [path for name in folders for path in (source / name).rglob("*") if path.is_file()]
    top = ["__init__.py", "__init__.pyi", "py.typed", "lib.py", "run.py", "run_analysis.py"]
    assert shipped == {f"simlab/{name}" for name in (*top, *(path.relative_to(source).as_posix() for path in files))}

    Path("data").mkdir()
    Path("model.py").write_text("SCALE = 2")
    Path("mine.py").write_text("import model\ndef mine(a, b): return model.SCALE * abs(a[1] - b[1])")
    script = "import simlab.run as run; print(run.__file__); run.main()"
    flags = "--dataset penguins --measure mine.py:mine --transform none --algorithm kmedoids --repeats 2"
    output = spawn("-c", script, *flags.split(), env=os.environ | {"PYTHONPATH": "site"}).communicate()[0]
    assert str(Path("site/simlab/run.py")) in output
    assert "mine ranks" in output
