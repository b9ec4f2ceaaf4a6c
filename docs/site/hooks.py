"""What MkDocs needs to build the manual from the repository as it is laid out."""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[2]
PAGES = "README.md", "CHANGELOG.md", "docs/*.md", "data/bundled/CREDITS.md"
LINKED = (
    *("run.py", "examples/**/*", "benchmarks/*.py", "tests/test_extending.py", "data/bundled/*.bib"),
    *("similarities/catalogue/*.bib", "docs/images/*", "docs/site/*.css", "docs/site/*.js"),
)
SOURCE = TemporaryDirectory()


@event_priority(100)
def on_config(config: MkDocsConfig) -> None:
    """The reference needs the package alone in a folder called simlab. A clone has any name, and holds environments."""
    package = Path(SOURCE.name, "simlab")
    unread = shutil.ignore_patterns("__pycache__", "bundled")
    for folder in (each.parent for each in ROOT.glob("*/__init__.py")):
        shutil.copytree(folder, package / folder.name, ignore=unread, dirs_exist_ok=True)
    for name in "__init__.py", "__init__.pyi", "lib.py":
        shutil.copy(ROOT / name, package)
    config.plugins["mkdocstrings"].config.handlers["python"]["paths"] = [SOURCE.name]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Each file keeps its path from the repository's root, so that one link works there and on the site."""
    theme = [file for file in files if file.src_dir != config.docs_dir]
    found = (path for pattern in (*PAGES, *LINKED) for path in ROOT.glob(pattern))
    paths = sorted(path.relative_to(ROOT) for path in found if path.is_file())
    ours = [File(str(path), str(ROOT), config.site_dir, config.use_directory_urls) for path in paths]
    return Files([*theme, *ours])


def on_post_page(output: str, **_: object) -> str:
    """Keep each flag on one line. A browser would break it after its dashes."""
    flag = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
    return re.sub(r"<code[^<]*", lambda code: flag.sub(r'<span class="flag">\g<0></span>', code[0]), output)


@event_priority(-100)
def on_post_build(config: MkDocsConfig) -> None:
    """The index becomes a script, since a page on disk may load a script but may not fetch a file."""
    index = Path(config.site_dir, "search/search_index.json")
    entries = json.loads(index.read_text("utf-8"))["docs"]
    index.with_name("index.js").write_text(f"startSearch({json.dumps(entries)});", "utf-8")
    index.unlink()
