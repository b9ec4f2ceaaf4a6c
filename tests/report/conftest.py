import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    if not (found or os.environ.get("CI")):
        pytest.skip(f"It needs {names[0]} on the PATH.")
    return found


@pytest.fixture(scope="session")
def firefox():
    return program("firefox-esr", "firefox")


@pytest.fixture(scope="module")
def visit():
    """Opens a file in Chromium. Any error, dialog or request for another file fails the test."""
    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])

        @contextmanager
        def opened(file, width=1200):
            url, problems = file.resolve().as_uri(), []
            page = browser.new_page(viewport={"width": width, "height": 844}, has_touch=width < 500)
            page.on("console", lambda message: message.type == "error" and problems.append(message.text))
            for event in "pageerror", "dialog":
                page.on(event, lambda problem: problems.append(problem))
            page.on("request", lambda request: request.url == url or problems.append(request.url))
            page.goto(url)
            yield page
            page.close()
            assert problems == []

        yield opened


@pytest.fixture
def typeset(tmp_path):
    """Compiles LaTeX with its BibTeX, and gives the PDF's text. An error or an overfull box fails the test."""

    def run(body, bibliography, columns="onecolumn"):
        head = rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs,adjustbox}}\begin{{document}}"
        tail = r"\bibliographystyle{plain}\bibliography{main}\end{document}"
        (tmp_path / "main.tex").write_text(f"{head}\n{body}\n{tail}", "utf-8")
        (tmp_path / "main.bib").write_text(bibliography, "utf-8")
        latex = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "main"]
        for command in latex, ["bibtex", "main"], latex, latex:
            ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
            assert ran.returncode == 0, ran.stdout[-2000:]
        assert re.findall(r"(?:Overfull|Float too large|.*undefined).*", ran.stdout) == []
        return subprocess.run(["pdftotext", "main.pdf", "-"], cwd=tmp_path, capture_output=True).stdout.decode()

    return run
