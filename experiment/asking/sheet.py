"""Writing in a file of answers. Each change replaces the file whole, and keeps all else that it held."""

import csv
import io
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from simlab.data.answers.reading import AnswerFile
from simlab.data.answers.replies import NO, OPEN, UNSURE, YES, Replies, Reply
from simlab.data.as_written import as_plain
from simlab.data.pairs import pair_rows
from simlab.data.read.delimited import SEPARATORS, split
from simlab.data.read.files import read_text
from simlab.data.side.asked import ADDED, ANSWER, BY, CHECK, PURPOSE, RECORDS, UNSURE_WORDS, column, is_simlabs
from simlab.data.side.keys import NAMES
from simlab.data.side.layouts import SIDES
from simlab.experiment.results.storage import require_writable, write_file
from simlab.lib import InputError, count, printable

WORDS = {YES: "1", NO: "0", UNSURE: UNSURE_WORDS[0], OPEN: ""}
SUFFIXES = ".csv", ".tsv", ".txt", ""
LONGEST_RECORD, MOST_UNDONE = 1000, 50


@dataclass(frozen=True)
class _State:
    rows: Mapping[int, list[str]]
    """All the file's, by their lines. Titles and blank ones are among them."""
    replies: Replies


class Sheet:
    def __init__(self, file: AnswerFile) -> None:
        if not (path := file.path):
            raise InputError("New answers are added to a file. Save these as CSV, and give its name as answers=.")
        self.file, self.path, self._earlier = file, path, deque[_State](maxlen=MOST_UNDONE)
        self._require_ids()
        self._content = self._on_disk()
        self._separator = "\t" if self.path.suffix.lower() == ".tsv" else ","
        if self.path.suffix.lower() not in SUFFIXES:
            raise self._not_plain
        if file.found:
            rows, top, roles = self._opened()
        else:
            keys = file.originals.keys
            roles = [f"{side}_{key.name or NAMES}" for side, key in zip(SIDES, (keys[0], keys[-1]), strict=True)]
            rows, top, roles = {1: [*roles, ANSWER]}, 1, [*roles, ANSWER]
        rows, header = _widened(rows, top)
        self._state, self._width = _State(rows, file.replies), len(header)
        self._places = {
            own: header.index(name.casefold())
            for own, name in zip((*SIDES, ANSWER, *ADDED), (*roles, *ADDED), strict=True)
        }
        require_writable(self.path.resolve().parent)

    @property
    def replies(self) -> Replies:
        return self._state.replies

    def put(self, pairs: list[int], said: int, purpose: str, by: str) -> None:
        """A pair takes the row in which it waits, if it has one."""
        rows, replies = dict(self._state.rows), self.replies
        for pair, check in zip(pairs, self.file.originals.checks(pairs), strict=True):
            waits = replies.rows["line"][(replies.rows["pair"] == pair) & (replies.rows["said"] == OPEN)]
            line = int(waits.iloc[0]) if len(waits) else max(rows) + 1
            rows[line] = row = list(rows.get(line, [""] * self._width))
            cells = {ANSWER: WORDS[said], PURPOSE: purpose, BY: by, CHECK: check} | self._records(pair)
            for name, cell in cells.items():
                row[self._places[name]] = str(as_plain(cell))
            replies = replies.with_reply(Reply(pair, said, purpose, by, line))
        self._save(_State(rows, replies))
        self._earlier.append(self._state)
        self._state = _State(rows, replies)

    def undone(self) -> bool:
        """Take back the last change, if it is still remembered."""
        if not self._earlier:
            return False
        self._save(self._earlier[-1])
        self._state = self._earlier.pop()
        return True

    def _records(self, pair: int) -> dict[str, str]:
        originals = self.file.originals
        texts = [" / ".join(filter(None, originals.shown(row).values())) for row in pair_rows([pair])[0]]
        shown = [printable(text[:LONGEST_RECORD]) for text in texts]
        return dict(zip((*SIDES, *RECORDS), (*originals.ids_of(pair), *shown), strict=True))

    def _save(self, state: _State) -> None:
        csv.writer(text := io.StringIO(), delimiter=self._separator).writerows(state.rows.values())
        # Excel needs a mark at the start to see that a file is UTF-8, and plain letters need none.
        encoding = "ascii" if self.file.encoding == "utf-8-sig" and text.getvalue().isascii() else self.file.encoding
        if self._on_disk() != self._content:
            raise InputError(f"Another program has changed {self.path}, so your last answer is not in it. Run again.")
        write_file(self.path.resolve(), content := text.getvalue().encode(encoding, "replace"), is_precious=True)
        self._content = content

    def _on_disk(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def _require_ids(self) -> None:
        if blank := int((self.file.originals.ids == "").sum()):
            raise InputError(f"Answers are kept by id, and there is none for {count(blank, 'record')}. Give each one.")
        ids = "".join(self.file.originals.ids)
        if ids.encode(self.file.encoding, "replace").decode(self.file.encoding) != ids:
            words = self.file.side_file.saying({"encoding": ["utf-8"]}).words
            raise InputError(f"Some ids cannot be written in {self.file.encoding}. Write {words}.")

    def _opened(self) -> tuple[dict[int, list[str]], int, list[str]]:
        """The file's rows, the line of its header, and the columns of the two sides and of the answers."""
        assert self.file.found
        table, reading = self.file.found.table, self.file.found.reading
        if not (table.separator and table.separator in SEPARATORS):
            raise self._not_plain
        if not is_simlabs(table) and (taken := [name for each in ADDED if (name := column(table, each))]):
            raise InputError(f"New answers need a column called {taken[0]!r}, which {self.path} has. Rename yours.")
        if table.file.has_header is False:
            raise InputError(f"New answers need a header in {self.path}. Give it one, such as left,right,answer.")
        self._separator = table.separator
        cells, lines = split(self.path, read_text(self.path, self.file.encoding), self._separator)
        rows, roles = dict(zip(lines, cells, strict=True)), [reading[role][0] for role in (*SIDES, "grade")]
        if not table.has_header:
            names = dict(zip(roles, (*SIDES, ANSWER), strict=True))
            header = [names.get(name, f"column {name}") for name in table.cells.columns]
            above = {line: row for line, row in rows.items() if line < table.cells.index[0]}
            return above | {0: header} | rows, 0, [*SIDES, ANSWER]
        wanted = {name.casefold() for name in roles}
        if (top := next((line for line, row in rows.items() if wanted <= set(_names(row))), None)) is None:
            raise self._not_plain
        return rows, top, roles

    @property
    def _not_plain(self) -> InputError:
        return InputError(f"New answers go only into a plain CSV file, and {self.path} is none. Name one in --answers.")


def _names(header: list[str]) -> list[str]:
    return [" ".join(name.split()).casefold() for name in header]


def _widened(rows: dict[int, list[str]], top: int) -> tuple[dict[int, list[str]], list[str]]:
    """With any of simlab's columns that the table lacks, and the names of all its columns."""
    header = [*rows[top], *(name for name in ADDED if name not in _names(rows[top]))]
    first = list(rows).index(top)
    table = {line: row + [""] * (len(header) - len(row)) for line, row in list(rows.items())[first:] if row}
    return rows | table | {top: header}, _names(header)
