"""Reading terms from plain lists, Vim's spell files, hunspell's `.dic` and cspell's configuration."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from pathlib import Path

from nextword_lsp.errors import NextwordError

_MAX_FILE_BYTES = 50_000_000
_FLAGGED_SUFFIXES, CONFIGURATION_SUFFIXES = (".add", ".dic"), (".json", ".jsonc", ".yaml", ".yml")
_CONFIGURATION_DIRECTORIES = (".vscode", ".config")  # Their files describe the directory above them.
_ENCODING = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:SET[ \t]+|/encoding=)([\w-]+)")
_FLAGGED_TERM = re.compile(r"((?:\\/|[^/\t])*?)(?:/(\S*).*|\s+\w\w:.*|\t.*)?")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_MIN_LIST_LINES, _MAX_TERM_WORDS, _SAMPLE_BYTES, _MAX_CHECKED_FILES = 1, 4, 8192, 200


def read_terms(path: Path, referenced_paths: set[Path]) -> Iterator[str]:
    """Yield one string for each entry of `path`; it is empty if the entry is no term.

    The lists that a configuration names are added to `referenced_paths`. Raises NextwordError.
    """
    text, suffix = _read_text(path), path.suffix.lower()
    if suffix in CONFIGURATION_SUFFIXES:
        lines = _read_configuration(path, text, referenced_paths)
    else:
        lines = StringIO(text, newline=None)
    for line in lines:
        term = (_COMMENT.sub("", line) if "#" in line else line).strip()
        if suffix in _FLAGGED_SUFFIXES and (match := _FLAGGED_TERM.fullmatch(term)):
            is_bad_word = suffix == ".add" and "!" in (match[2] or "")
            term = "" if is_bad_word or term.startswith("*") else match[1].replace("\\/", "/")
        # In cspell's lists "!" forbids a word, and the other characters are matching options.
        yield "" if term.startswith("!") else term.lstrip("~*+").removesuffix("*")


def describe_word_lists(paths: Iterable[Path], prose_setting: str, list_setting: str) -> str:
    """Return a warning that names the word lists among `paths` and directly in them, or ""."""
    files: list[Path] = []
    for path in paths:
        with suppress(OSError):
            files += islice(sorted(path.glob("[!.]*")), _MAX_CHECKED_FILES) if path.is_dir() else [path]
    lists = ", ".join(str(file) for file in files if file.is_file() and _is_word_list(file))
    return (
        lists and f"{prose_setting} learns only from sentences. Name word lists in {list_setting}: {lists}."
    )


def _is_word_list(path: Path) -> bool:
    """Whether the file `path` has the name of a dictionary, or starts with lines of terms and no prose."""
    if path.suffix.lower() in _FLAGGED_SUFFIXES or "cspell" in path.name.lower():
        return True
    if path.suffix.lower() not in ("", ".txt"):
        return False
    with suppress(OSError), path.open("rb") as file:
        lines = [line for line in file.read(_SAMPLE_BYTES).splitlines() if line.strip()[:1].isalpha()]
        return len(lines) >= _MIN_LIST_LINES and all(
            len(line.split()) <= _MAX_TERM_WORDS and line.strip()[-1:] not in b".,!?" for line in lines
        )
    return False


def _read_text(path: Path) -> str:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_FILE_BYTES:
            cause = f"it is not a file of at most {_MAX_FILE_BYTES:,} bytes"
            raise OSError(cause if path.exists() else "it does not exist")
        data = header = path.read_bytes()
        if path.suffix.lower() == ".dic" and path.with_suffix(".aff").is_file():
            header = path.with_suffix(".aff").read_bytes()
    except OSError as error:
        raise NextwordError(f"cannot read the dictionary {path}: {error.strerror or error}") from error
    match = _ENCODING.search(header, 0, _SAMPLE_BYTES) if path.suffix.lower() in _FLAGGED_SUFFIXES else None
    encoding = match[1].decode() if match else "UTF-8"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "UTF-16"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError, LookupError:
        raise NextwordError(f"cannot read the dictionary {path}: it is not {encoding} text") from None


def _read_configuration(path: Path, text: str, referenced_paths: set[Path]) -> Iterator[str]:
    """Yield the words of a cspell configuration, or of VS Code's settings for cspell."""
    settings = _parse_settings(path, text)

    def get_entries(name: str) -> list[object]:
        value = settings.get(name) or settings.get(f"cSpell.{name}")
        return [*value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []

    yield from (word for word in get_entries("words") + get_entries("userWords") if isinstance(word, str))
    root = path.parent.parent if path.parent.name in _CONFIGURATION_DIRECTORIES else path.parent
    base = root if path.name == "settings.json" else path.parent
    for definition in get_entries("dictionaryDefinitions") + get_entries("customDictionaries"):
        name = definition.get("path") if isinstance(definition, dict) else None
        if isinstance(name, str) and name.isprintable():
            target = (base / re.sub(r"^\$\{workspace(?:Root|Folder)\}", ".", name)).resolve()
            # A cloned repository must not be able to select a private file outside itself.
            is_list = target.suffix.lower() in (".txt", *_FLAGGED_SUFFIXES)
            if is_list and target.is_relative_to(root.resolve()):
                referenced_paths.add(target)
                if target.is_file():
                    yield from read_terms(target, referenced_paths)


def _parse_settings(path: Path, text: str) -> dict[str, object]:
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    if path.name == "settings.json" and "cSpell" not in text:
        return {}
    try:
        settings = _parse_yaml(text) if is_yaml else _parse_json(text)
    except ValueError, RecursionError:
        settings = None
    if not isinstance(settings, dict) and text.strip():
        raise NextwordError(
            f"cannot read the dictionary {path}: it is not a valid {'YAML' if is_yaml else 'JSON'} object"
        )
    return settings if isinstance(settings, dict) else {}


def _parse_json(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text)
    import json5  # Allows comments, but is slow to import and to run.

    return json5.loads(text)


def _parse_yaml(text: str) -> object:
    from ruamel.yaml import YAML  # Imported lazily, for a faster server start.
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe").load(text)
    except YAMLError:
        return None
