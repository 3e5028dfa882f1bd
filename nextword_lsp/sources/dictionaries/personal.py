"""The personal dictionary: a plain word list beside the block list, which may also be edited by hand."""

from collections.abc import Iterator
from contextlib import contextmanager

from nextword_lsp.atomic import atomic_write
from nextword_lsp.config import get_personal_dictionary_path
from nextword_lsp.errors import NextwordError
from nextword_lsp.sources.dictionaries.index import MAX_TERM_LENGTH, is_valid_term
from nextword_lsp.sources.user_files import lock_file
from nextword_lsp.text.tokens import normalize


def add_term(term: str) -> bool:
    """Add `term` to the personal dictionary. Returns False if it was already there."""
    term = normalize(term.strip())
    if not is_valid_term(term) or " #" in term:
        raise NextwordError(
            f"a term must start with a letter, and be one line of at most {MAX_TERM_LENGTH} characters "
            "without a comment"
        )
    with _edit_lines() as lines:
        if is_new := term not in map(_parse_line, lines):
            lines.append(term)
    return is_new


def remove_term(term: str) -> None:
    """Remove `term` from the personal dictionary, and keep all other lines."""
    with _edit_lines() as lines:
        lines[:] = [line for line in lines if _parse_line(line) != normalize(term.strip())]


def _parse_line(line: str) -> str:
    return normalize(line.partition(" #")[0].strip())


@contextmanager
def _edit_lines() -> Iterator[list[str]]:
    """Yield the file's lines, and write them if they change. A lock protects concurrent servers' edits."""
    path = get_personal_dictionary_path()
    try:
        with lock_file(path):
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            yield (lines := text.splitlines())
            if lines != text.splitlines():
                newline = "\r\n" if "\r\n" in text else "\n"
                with atomic_write(path) as file:
                    file.write("".join(line + newline for line in lines).encode())
    except UnicodeDecodeError:
        raise NextwordError(f"cannot update {path}: it is not UTF-8 text") from None
    except OSError as error:
        raise NextwordError(f"cannot update {path}: {error.strerror or error}") from error
