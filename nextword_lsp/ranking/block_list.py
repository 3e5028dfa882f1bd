"""The user's block list: a text file of words and phrases, which may also be edited by hand."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import dropwhile
from pathlib import Path

from nextword_lsp.atomic import atomic_write
from nextword_lsp.config import get_block_list_path
from nextword_lsp.errors import NextwordError
from nextword_lsp.sources.user_files import get_file_version, lock_file
from nextword_lsp.text.tokens import UNKNOWN, normalize, to_lower_case, tokenize

_MAX_ENTRY_LENGTH = 200
_MAX_REPORTED_LINES = 5
_UNREAD = object()  # Equals no file's version.
_LIST_MARKER = re.compile(r"\s*(?:(?:[-*+•–]|\d+[.)])\s+(?:\[.\]\s+)?)?")
# A comment, or an entry: quoted, or else ended by a separator or a comment.
_FIELD = re.compile(r"""(?<!\S)#.*|(?P<entry>["“][^"“”]*["”]|[^\s,;](?:[^\s,;]|[^\S\t]++(?![#,;\t]|$))*+)""")
_DELIMITERS = "\"'`“”‘’„«»*[]() \xa0"
_SURROGATE = re.compile("[\ud800-\udfff]")
_CODECS = {
    codecs.BOM_UTF16_LE: ("utf-16-le", "surrogatepass"),
    codecs.BOM_UTF16_BE: ("utf-16-be", "surrogatepass"),
    codecs.BOM_UTF8: ("utf-8", "surrogateescape"),
    b"": ("utf-8", "surrogateescape"),
}


def parse_phrase(entry: str) -> tuple[str, ...]:
    """An entry's tokens in lower case, up to its last word. There are none if it has no word."""
    tokens = tokenize(entry, each_line=True)
    if tokens == [UNKNOWN]:  # An identifier.
        tokens = [entry.strip()]
    from_last_word = dropwhile(lambda token: not token[0].isalpha(), reversed(tokens))
    return tuple(map(to_lower_case, from_last_word))[::-1]


class BlockListWatcher:
    """Reloads the list at `path`. While the file is unreadable, the previous entries are retained."""

    def __init__(self, path: Path, on_warning: Callable[[str], None]) -> None:
        self.entries: list[str] = []
        self._path, self._on_warning = path, on_warning
        self._version = _UNREAD
        self._warning = ""

    def refresh(self) -> bool:
        """Read the list if it has changed, and warn once of each problem. Returns whether it was read."""
        if (version := get_file_version(self._path)) == self._version:
            return False
        try:
            self.entries, invalid_lines = _BlockListFile(self._path).parse_entries()
        except OSError as error:
            self._version = _UNREAD
            self._warn_once(f"Cannot read the block list {self._path}: {error.strerror or error}.")
            return False
        self._version = version
        line_numbers = ", ".join(map(str, invalid_lines[:_MAX_REPORTED_LINES]))
        self._warn_once(
            line_numbers
            and f"The block list {self._path} has an entry that is not a word or phrase in UTF-8, and blocks "
            f"nothing, on line {line_numbers}{', ...' * (len(invalid_lines) > _MAX_REPORTED_LINES)}."
        )
        return True

    def _warn_once(self, warning: str) -> None:
        if warning not in ("", self._warning):
            self._on_warning(warning)
        self._warning = warning


def read_blocked_entries() -> list[str]:
    """The entries of the user's list."""
    with _wrap_os_error("read"):
        return _BlockListFile(get_block_list_path()).parse_entries()[0]


def block_entry(entry: str) -> None:
    """Add `entry` to the user's list."""
    entry = entry.strip().strip(_DELIMITERS)
    if not (entry.isprintable() and _is_valid(entry)):
        raise NextwordError("only a word or a short phrase, on one line, can be blocked")
    text = re.sub('["“”]', "'", to_lower_case(normalize(entry)))  # Double quotes delimit an entry.
    with _lock_list() as file:
        if parse_phrase(entry) not in map(parse_phrase, file.parse_entries()[0]):
            newline = "\r\n" if any(line.endswith("\r\n") for line in file.lines) else "\n"
            separator = newline if file.lines and not file.lines[-1].endswith(("\r", "\n")) else ""
            is_literal = [field[0] for field in _find_entries(text)] == [text]
            file.write([*file.lines, separator, text if is_literal else f'"{text}"', newline])


def unblock_entry(entry: str) -> None:
    """Remove `entry` from the user's list. All other entries, comments and invalid lines are preserved."""
    phrase = parse_phrase(entry.strip().strip(_DELIMITERS))

    def remove_entry(line: str) -> str:
        fields = _find_entries(line)
        kept = [field[0] for field in fields if parse_phrase(field[0].strip(_DELIMITERS)) != phrase]
        if not phrase or len(kept) == len(fields):
            return line
        return line[: fields[0].start()] + ", ".join(kept) + line[fields[-1].end() :] if kept else ""

    with _lock_list() as file:
        if (lines := [*map(remove_entry, file.lines)]) != file.lines:
            file.write(lines)


class _BlockListFile:
    """A list's lines, decoded losslessly: invalid bytes become surrogates, and are written back unchanged."""

    def __init__(self, path: Path) -> None:
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            data = b""
        self._path, self._bom = path, next(filter(data.startswith, _CODECS))
        try:
            self.lines = data[len(self._bom) :].decode(*_CODECS[self._bom]).splitlines(keepends=True)
        except UnicodeDecodeError:
            raise OSError("its UTF-16 text is truncated") from None

    def parse_entries(self) -> tuple[list[str], list[int]]:
        """The valid entries, and the numbers of the lines that have an invalid one."""
        entries, invalid_lines = [], []
        for line_number, line in enumerate(self.lines, 1):
            found = [entry for field in _find_entries(line) if (entry := field[0].strip(_DELIMITERS))]
            entries += (valid := [*filter(_is_valid, found)])
            invalid_lines += [line_number] * (valid != found)
        return entries, invalid_lines

    def write(self, lines: list[str]) -> None:
        with atomic_write(self._path) as file:
            file.write(self._bom + "".join(lines).encode(*_CODECS[self._bom]))


def _find_entries(line: str) -> list[re.Match[str]]:
    start = marker.end() if (marker := _LIST_MARKER.match(line)) else 0
    return [field for field in _FIELD.finditer(line.rstrip(), start) if field["entry"]]


def _is_valid(entry: str) -> bool:
    return len(entry) <= _MAX_ENTRY_LENGTH and not _SURROGATE.search(entry) and bool(parse_phrase(entry))


@contextmanager
def _lock_list() -> Iterator[_BlockListFile]:
    """The user's list, read under a lock so that concurrent servers lose no entry."""
    path = get_block_list_path()
    with _wrap_os_error("update"), lock_file(path):
        yield _BlockListFile(path)


@contextmanager
def _wrap_os_error(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NextwordError(f"cannot {action} {get_block_list_path()}: {error.strerror or error}") from error
