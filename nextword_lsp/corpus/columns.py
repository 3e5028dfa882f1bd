"""Reading one column of a CSV or TSV file."""

import csv
from collections.abc import Iterator
from pathlib import Path

from nextword_lsp.compressed import strip_compression_suffix
from nextword_lsp.errors import NextwordError

_MAX_FIELD_LENGTH = 2**31 - 1


def is_table(path: Path) -> bool:
    return strip_compression_suffix(path).suffix.lower() in (".csv", ".tsv")


def read_column(path: Path, lines: Iterator[str], column: str | None) -> Iterator[str]:
    """The cells under the header `column`, each on one line. Rows above the header are skipped."""
    if not column:
        raise NextwordError(f"{path} is a table; give the header of its text column with --column NAME")
    csv.field_size_limit(_MAX_FIELD_LENGTH)
    header_line, delimiter, header = _find_header(path, lines, column.strip().casefold())
    index = header.index(column.strip().casefold())
    rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, strict=True)
    try:
        for row in rows:
            if "".join(row if len(row) <= index else row[len(header) :]).strip():
                raise csv.Error(f"the row has {len(row)} fields, and the header has {len(header)}")
            yield " ".join("".join(row[index : index + 1]).split())
    except csv.Error as error:
        raise NextwordError(
            f"{path}, line {header_line + rows.line_num}: {error}; check the quotes"
        ) from None


def _find_header(path: Path, lines: Iterator[str], column: str) -> tuple[int, str, list[str]]:
    """The line number, delimiter and case-folded fields of the first row that has the field `column`."""
    for line_number, line in enumerate(lines, 1):
        for delimiter in ",;\t":
            fields = [field.strip().casefold() for field in next(csv.reader([line], delimiter=delimiter))]
            if column in fields:
                return line_number, delimiter, fields
    raise NextwordError(f"{path}: no header matches --column {column!r}")
