"""The words that name a credential, and the titles and paths whose whole name means credentials."""

import os
import re
import unicodedata
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword_lsp.languages.profile import ALL_LANGUAGES, join_patterns
from nextword_lsp.text.secrets.grammar import is_function_word

_ALL_LABELS = ALL_LANGUAGES.credential_labels | ALL_LANGUAGES.ambiguous_labels
_IS_AMBIGUOUS = {
    label.encode(): label in ALL_LANGUAGES.ambiguous_labels for label in _ALL_LABELS if label.isascii()
}
_LABEL = re.compile(
    b"(%b)(%b)?(?= )"
    % (b"|".join(sorted(_IS_AMBIGUOUS, reverse=True)), join_patterns(ALL_LANGUAGES.label_plurals).encode())
)
# Labels in other scripts are searched for literally, in each case.
_NON_LATIN_LABELS = [
    form for label in _ALL_LABELS if not label.isascii() for form in (label, label.title(), label.upper())
]
_MIN_COMPOUND_SUFFIX = 6  # "Bankpasswort" ends in a label, and "desenha" does not.
# Maps each Latin-1 byte to its lower-case ASCII letter, or to a space.
_ASCII_LETTERS = bytes(
    ord(letter) if "a" <= (letter := unicodedata.normalize("NFD", chr(code))[0].lower()) <= "z" else ord(" ")
    for code in range(256)
)
_HASH_BITS, _HASH_FACTOR = 16, 2654435761  # Knuth's multiplicative hash.

_MAX_TITLE_WORDS = 6
_TITLE_WORD = re.compile(r"[^\W\d_]+")
_CONNECTOR = re.compile(join_patterns(ALL_LANGUAGES.title_connectors)).fullmatch
_CONTAINER = re.compile(join_patterns(ALL_LANGUAGES.title_containers)).fullmatch
_ORDINARY_TITLE = re.compile(join_patterns(ALL_LANGUAGES.ordinary_titles)).match
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_ENCRYPTED_PATH = re.compile(r"(?i)\.(?:gpg|pgp|asc|age|enc)(?:[./]|$)|/dev/shm/")
_CREDENTIAL_PATH = re.compile(
    r"""(?ix) \. (?: kdbx? | pem | key | env | netrc | authinfo | ssh | gnupg ) (?: [./] | $ )
      | (?: ^ | / ) (?: pass \. \w{6,} | gopass [^/]* | passage \. \w{6,} ) /  # Decrypted for editing.
      | 1password | bitwarden | keepass | lastpass"""
)


class Label(NamedTuple):
    """The span of a word such as "password"."""

    start: int
    end: int
    is_ambiguous: bool  # Prose uses it in other senses too, as it does "key".
    is_plural: bool


def find_labels(text: str) -> list[Label]:
    """Return every label in `text`, in order. `text` must be in NFC."""
    letters = text.encode("latin-1", "replace").translate(_ASCII_LETTERS) + b" " * 8
    labels: list[Label] = []
    # Hashing each position with numpy is many times faster than searching with `_LABEL`.
    for start in _build_prefix_table().take(_hash_prefixes(letters)).nonzero()[0].tolist():
        match = _LABEL.match(letters, start)
        if not match or (labels and start < labels[-1].end):
            continue
        is_ambiguous = (
            _IS_AMBIGUOUS[match[1]] and text[start : match.end()] not in ALL_LANGUAGES.label_acronyms
        )
        may_end_compound = not is_ambiguous and len(match[1]) >= _MIN_COMPOUND_SUFFIX
        if may_end_compound or not letters[start - 1 : start].isalpha():
            labels.append(Label(start, match.end(), is_ambiguous, bool(match[2])))
    for form in filter(text.__contains__, _NON_LATIN_LABELS):
        labels += (Label(*match.span(), False, False) for match in re.finditer(form, text))
    return sorted(labels)


def is_credential_title(title: str) -> bool:
    """Whether all of `title` means credentials: "Work passwords", but not "Why passwords fail"."""
    title = title.partition("(")[0]
    if len(_TITLE_WORD.findall(title)) > _MAX_TITLE_WORDS:
        return False
    for label in find_labels(title):
        before, after = (
            _TITLE_WORD.findall(part.lower()) for part in (title[: label.start], title[label.end :])
        )
        if label.is_ambiguous:
            if not before and not after and not _ORDINARY_TITLE(title[label.start :].lower()):
                return True
        elif not any(is_function_word(word) and not _CONNECTOR(word) for word in before[1:]):
            is_qualified = len(after) == 1 and (_CONTAINER(after[0]) or (label.is_plural and not before))
            if not after or is_qualified or _CONNECTOR(after[0]):
                return True
    return False


def is_credential_path(path: PurePath) -> bool:
    """Whether the file or a directory in `path` is named for credentials, or is of a type that holds them."""
    if _CREDENTIAL_PATH.search(path.as_posix()):
        return True
    if path.is_relative_to(home := os.path.expanduser("~")):  # noqa: PTH111
        path = path.relative_to(home)  # A user name is not a label.
    names = (*path.parent.parts, path.stem, path.name.partition(".")[0])
    titles = (_CAMEL_CASE_BOUNDARY.sub(" ", unicodedata.normalize("NFC", name)) for name in names)
    return any(map(is_credential_title, titles))


def is_secret_name(path: PurePath) -> bool:
    """Whether `path` is that of an encrypted file or of credentials."""
    return bool(_ENCRYPTED_PATH.search(path.as_posix())) or is_credential_path(path)


@cache
def _build_prefix_table() -> NDArray[np.bool_]:
    """Return, by hash, whether a label has that four-byte prefix. A short label includes what follows it."""
    suffixes = [bytes([ending, letter]) for ending in b" s" for letter in set(_ASCII_LETTERS)]
    prefixes = {(label + suffix)[:4] for label in _IS_AMBIGUOUS for suffix in suffixes}
    table = np.zeros(1 << _HASH_BITS, np.bool_)
    table[_hash_prefixes(b"".join(prefixes))[::4]] = True
    return table


def _hash_prefixes(letters: bytes) -> NDArray[np.uint32]:
    """Return the hash of the four bytes at each offset."""
    overlapping: NDArray[np.uint32] = np.ndarray((len(letters) - 3,), "<u4", letters, strides=(1,))
    return overlapping * np.uint32(_HASH_FACTOR) >> np.uint32(32 - _HASH_BITS)
