"""The manual's site, in a browser: from disk and from a server."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlencode, urljoin

import pytest
from playwright.sync_api import sync_playwright

import simlab


@pytest.fixture(scope="session")
def site(root, tmp_path_factory):
    """The build is strict, so a link to a missing page or heading fails it."""
    folder = tmp_path_factory.mktemp("served") / "manual"
    command = sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder
    built = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (path or os.environ.get("CI")):
        pytest.skip("It needs chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def home(request, site):
    """The site's address. The server has it in a folder, as most hosts do."""
    if getattr(request, "param", "disk") == "disk":
        yield f"{site.as_uri()}/"
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site.parent)) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture
def page(browser, home):
    """Any error, missing file or request outside the site fails the test."""
    page, problems = browser.new_page(viewport={"width": 1200, "height": 844}), []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(home) or problems.append(request.url))
    yield page
    page.close()
    assert problems == []


both_ways = pytest.mark.parametrize("home", ["disk", "server"], indirect=True)


def search(page, home, query):
    page.goto(f"{home}search.html?{urlencode({'q': query})}")
    page.locator("#mkdocs-search-results [role=status]").wait_for(state="attached")


def found_for(page, query):
    """The results' addresses, once the query is typed."""
    page.fill("#mkdocs-search-query", query)
    return page.locator("article a").evaluate_all("links => links.map(link => link.getAttribute('href'))")


@both_ways
def test_a_reader_follows_links_and_a_search_for_a_flag_to_its_section(page, home):
    page.goto(f"{home}index.html")
    page.get_by_role("main").get_by_role("link", name="tutorial", exact=True).click()
    assert page.locator("h1").inner_text() == "Improve a measure, and prove it"
    with page.expect_navigation():
        page.fill("#rtd-search-form input", "--group")
        page.keyboard.press("Enter")
    assert page.locator("article mark").first.inner_text() == "--group"
    page.locator("article a").first.click()
    page.wait_for_url(f"{home}docs/data.html#groups")
    assert page.locator(":target").inner_text() == "Groups"


@both_ways
def test_the_search_puts_the_right_page_among_the_first_three(page, home):
    search(page, home, "")
    for query, wanted in {
        "mine.py:distance": "docs/own-measures.html",
        "--one-to-one": "docs/using.html#one-to-one-matches",
        "N_TRAIN": "docs/settings.html#samples",
        "--time": "docs/time.html",
        "--margin=0.02": "docs/verdicts.html",
        "dtw:window=0.37": "docs/series.html",
        "auto": "docs/auto.html",
        "ours.py:gap": "docs/own-measures.html",
        "simlab.run_study": "docs/api.html",
        "missing values": "docs/data.html#missing-values",
    }.items():
        first = found_for(page, query)[:3]
        assert any(each.startswith(wanted) for each in first), (query, first)


def test_the_search_takes_any_text_and_says_when_it_finds_nothing(page, home):
    search(page, home, "<img src=x onerror=qqqq>")
    for query in "--", ":", "*", "a[", "(\\", "+x^2 ~":
        found_for(page, query)
    assert found_for(page, "--qqqq") == []
    assert page.locator("#mkdocs-search-results").inner_text() == "No results."


def test_every_link_picture_and_script_of_every_page_is_a_file_of_the_site(site):
    """A folder is no such file, since a browser does not open its index.html from disk."""
    files = {file.as_uri() for file in site.rglob("*") if file.is_file()}
    for file in set(site.rglob("*.html")) - {site / "404.html"}:
        for tag, link in re.findall(r'<(\w+) [^>]*?\b(?:href|src|action)="([^"#]+)', file.read_text("utf-8")):
            assert (tag == "a" and link.startswith("http")) or urljoin(file.as_uri(), unescape(link)) in files, file


def test_the_reference_shows_every_public_names_example_as_code(page, home):
    page.goto(f"{home}docs/api.html")
    lines = {line for block in page.locator("pre").all_inner_texts() for line in block.splitlines()}
    for name in simlab.__all__:
        examples = doctest.DocTestParser().get_examples(getattr(simlab, name).__doc__)
        assert {f">>> {each.source.splitlines()[0]}" for each in examples} <= lines, name
    assert page.locator("p, li").filter(has_text=">>>").count() == 0


def test_a_phone_needs_no_sideways_scrolling_and_reaches_the_search(page, home):
    page.set_viewport_size({"width": 390, "height": 844})
    for name in "index", "docs/api", "docs/verdicts", "docs/settings":
        page.goto(f"{home}{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") == 390, name
    row = page.get_by_role("row").filter(has_text="ONE_TO_ONE").bounding_box()
    assert row["x"] + row["width"] <= 390
    page.locator(".fa-bars").click()
    assert page.locator("#rtd-search-form input").bounding_box()["x"] >= 0
