"""Opening a file of new records, with the options that follow its name."""

import os
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from simlab.data.contents import Contents, as_one
from simlab.data.options import DATE_ORDERS, ReadOptions
from simlab.data.read.files import WrongEncoding, read_text
from simlab.data.read.grid import COLUMN_NAME
from simlab.data.schema import Schema
from simlab.data.side.file import SideFile
from simlab.data.side.keys import is_id_name
from simlab.data.source import Source
from simlab.data.suites import beir_files
from simlab.data.tidy.table import matches
from simlab.lib import InputError, unknown


def open_file(given: str, options: ReadOptions, schema: Schema | None) -> tuple[Source, Contents]:
    """The options and the schema are the dataset's."""
    file = SideFile.of("the new records", given, ["id", "column", "dates"])
    if not os.path.exists(file.path) or not str(file):  # noqa: PTH110 (it takes any text)
        raise InputError(f"There is no file or folder {str(file)[:80]!r}. Check its spelling, or give texts in a list.")
    if file.path.suffix.lower() in (".png", ".jpg", ".jpeg"):
        raise InputError(f"{file} is one picture. Give the folder that holds the new pictures.")
    if beir := beir_files(str(file)):
        raise InputError(f"{file} holds queries and documents. Give the queries alone: {beir[0]}.")
    source = Source(str(file), _with_own(options, file))
    try:
        if options.kind == "text" and file.path.suffix.lower() == ".txt" and (lines := _lines(file, source, schema)):
            return source, Contents(np.array(lines, object))
        return source, _with_own_columns(as_one(source.read()), file, schema)
    except WrongEncoding as error:
        cure = "Write :encoding=cp1252 or :encoding=utf-16 after its name, or save it as UTF-8 CSV."
        raise InputError(error.with_cure(cure)) from error


def _with_own_columns(found: Contents, file: SideFile, schema: Schema | None) -> Contents:
    """The column that the user names stands for the dataset's only one. A lone header must be shown to be one."""
    if not isinstance(table := found.records, pd.DataFrame):
        return found
    names, is_named = list(map(str, table.columns)), schema and schema.is_named
    if wanted := file.word("column"):
        if len(own := matches(names, wanted)) != 1:
            raise unknown("column to measure", wanted, names)
        return replace(found, column=own[0])
    if not (is_named or names[1:] or file.has_header or names == ["1"] or COLUMN_NAME.search(names[0])):
        raise InputError(
            f"{file} starts with {names[0][:40]!r}, which could be a header or a record. "
            "Write :header=true or :header=false after its name."
        )
    return found


def _with_own(options: ReadOptions, file: SideFile) -> ReadOptions:
    """With what the user wrote after the file's name."""
    own = file.options(options)
    if (dates := file.word("dates")) not in ("", *DATE_ORDERS):
        raise unknown("order of dates", dates, DATE_ORDERS)
    return replace(
        options,
        id=file.word("id") or None,
        header=options.header if file.has_header is None else file.has_header,
        column=file.word("column") or options.column,
        drop=tuple(file.said.get("drop", ())),
        dates=dates or None,
        encoding=own.encoding,
        decimal=own.decimal,
        missing=own.missing,
    )


def _lines(file: SideFile, source: Source, schema: Schema | None) -> list[str]:
    """The texts of a file that has one on each line, commas and all. There are none if it is a table, or in tags."""
    text = read_text(file.path, source.options.encoding).strip()
    if file.has_header or file.word("column") or "\t" in text or text.startswith(("<", ">", "{")):
        return []
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    first = [cell.strip('" ') for line in lines[:1] for cell in re.split("[,;|]", line)]
    is_header = any(
        matches(list(schema.measured if schema else ()), it)
        or (" " not in it and (is_id_name(it) or COLUMN_NAME.match(it)))
        for it in first
    )
    is_one_word = len(first) == 1 and " " not in first[0]  # It could be a header, so the user must say.
    return [] if (is_header or is_one_word) and file.has_header is None else lines
