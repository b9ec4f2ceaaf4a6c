"""Names and folders that stand for many datasets. Nothing slow to import belongs here."""

from pathlib import Path

from simlab.data import DATASETS
from simlab.data.read import FOLDER_READERS, READERS
from simlab.lib import InputError, unknown

BUNDLED = Path(__file__).parent / "bundled"
UCI = {file.name.removesuffix(".csv.gz"): file for file in sorted((BUNDLED / "uci").glob("*.csv.gz"))}
TEXT = ".csv", ".tsv", ".trec"
TEXT_FOLDERS = "simlab.data.read.texts:read"


def members(location: str) -> list[str]:
    """The locations of a suite's datasets, or none if this is no suite."""
    if location.lower() == "uci":
        return [f"uci:{name}" for name in UCI]
    folder = Path(location).expanduser()
    if location.lower() in DATASETS or not folder.is_dir() or _is_dataset(folder):
        return []
    try:
        visible = [path for path in sorted(folder.iterdir()) if not path.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}. Check its permissions.") from error
    return [str(path) for path in visible if (_is_dataset(path) if path.is_dir() else _is_table(path))]


def _is_dataset(folder: Path) -> bool:
    return bool(folder_reader(folder) or beir_files(str(folder)))


def beir_files(location: str) -> tuple[str, str, str] | None:
    """The queries, the documents and the grades, if this is a folder in BEIR's layout.

    BEIR reports MS MARCO on its dev queries, and every other collection on its test queries.
    """
    folder = Path(location).expanduser()
    has_test = any(folder.glob("qrels/test.tsv*")) and folder.absolute().name.lower() != "msmarco"
    split = "dev" if not has_test and any(folder.glob("qrels/dev.tsv*")) else "test"
    names = "queries.jsonl", "corpus.jsonl", f"qrels/{split}.tsv"
    queries, corpus, grades = (str(next(folder.glob(f"{name}*"), folder / name)) for name in names)
    return (queries, corpus, grades) if Path(corpus).exists() else None


def folder_reader(folder: Path) -> str | None:
    """The reader of a folder that is one dataset."""
    reader = next((reader for pattern, reader in FOLDER_READERS.items() if any(folder.glob(pattern))), None)
    return reader or (TEXT_FOLDERS if _holds_texts(folder) else None)


def _holds_texts(folder: Path) -> bool:
    """Whether it has subfolders of .txt files, and is no suite of tables or of datasets in folders."""
    parts = {file.parent for file in folder.glob("[!.]*/*.txt")}
    return len(parts) > 1 and not any(map(_is_table, folder.glob("*.*"))) and not any(map(folder_reader, parts))


def bundled_file(location: str) -> Path | None:
    """The file of a table such as uci:sonar."""
    suite, colon, name = location.lower().partition(":")
    if suite != "uci" or not colon:
        return None
    if name not in UCI:
        raise unknown("table of uci", name, UCI)
    return UCI[name]


def _is_table(file: Path) -> bool:
    """A .json file in a folder of tables is more often about them than one of them."""
    return any(suffix.lower() in {*TEXT, *READERS} - {".json"} for suffix in file.suffixes[-2:])
