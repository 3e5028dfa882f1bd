"""Which paths are hidden or ignored by git.

Git is never run, because a repository's configuration can name programs. dulwich parses the patterns and the
configuration; it is imported on first use, to keep it out of the server's start.
"""

import codecs
import io
import os
import re
import stat
import sys
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from dulwich.ignore import Pattern

_TRUE_VALUES = (b"true", b"yes", b"on", b"1")
# Git disregards these, and dulwich does not: a third asterisk, and a backslash before an inner slash.
_REDUNDANT_SYNTAX = re.compile(rb"(?<=\*\*)\*+|\\(?=/[^ ])")


def is_hidden_or_ignored(file: Path, roots: Iterable[Path] = ()) -> bool:
    """Whether `file`, or its target if it is a link, is hidden or ignored by git. It need not exist.

    Under one of `roots` (the workspace), the result agrees with a walk of that root, whose own name may be
    hidden. Elsewhere any dot directory in the path counts. Every call reads the rules from disk.
    """
    real_roots = [Path(os.path.realpath(root)) for root in roots]
    for path in {Path(os.path.realpath(file.parent), file.name), Path(os.path.realpath(file))}:
        root = next((parent for parent in path.parents if parent in real_roots), None)
        if root is None and any(part.startswith(".") for part in path.parts):
            return True
        directory = root or path.parent
        rules = IgnoreRules.load(directory)
        for name in path.relative_to(directory).parts:
            entry = directory / name
            if is_hidden(entry) or rules.is_ignored(entry, is_directory=entry != path):
                return True
            directory, rules = entry, rules.descend(entry)
    return False


def is_hidden(path: Path) -> bool:
    """Whether the name of `path` starts with a dot, or it has the hidden attribute of Windows."""
    if sys.platform == "win32":
        with suppress(OSError):
            if path.lstat().st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN:
                return True
    return path.name.startswith(".")


@dataclass(frozen=True)
class IgnoreRules:
    """The ignore rules for the entries of one directory."""

    # The base directory and the patterns of each ignore file. Later ones take precedence.
    pattern_lists: tuple[tuple[Path, tuple[Pattern, ...]], ...] = ()
    ignore_case: bool = False
    precompose_unicode: bool = False
    is_directory_ignored: bool = False

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the rules for `directory`, starting at the root of its repository if it is in one."""
        ancestors = [directory, *directory.parents]
        depth = next((index for index, path in enumerate(ancestors) if (path / ".git").exists()), 0)
        rules = cls()._add_ignore_files(ancestors[depth])
        for path in reversed(ancestors[:depth]):
            rules = rules.descend(path)
        return rules

    def descend(self, subdirectory: Path) -> Self:
        """Read the rules for `subdirectory`. No pattern can re-include an entry of an ignored directory."""
        if self.is_ignored(subdirectory, is_directory=True):
            return replace(self, is_directory_ignored=True)
        return self._add_ignore_files(subdirectory)

    def is_ignored(self, entry: Path, is_directory: bool) -> bool:
        if self.is_directory_ignored:
            return True
        for base, patterns in reversed(self.pattern_lists):
            name = "/".join(entry.parts[len(base.parts) :])
            encoded = os.fsencode(unicodedata.normalize("NFC", name) if self.precompose_unicode else name)
            for pattern in reversed(patterns):
                if pattern.matches(encoded, is_directory):
                    return pattern.is_exclude
        return False

    def _add_ignore_files(self, directory: Path) -> Self:
        rules, ignore_files = self, [directory / ".gitignore"]
        if (directory / ".git").exists():
            # A nested repository inherits no patterns.
            git_directory, common_directory = _find_git_directories(directory)
            config = _read_core_config(git_directory, common_directory)
            rules = type(self)(
                ignore_case=config.get(b"ignorecase", b"").lower() in _TRUE_VALUES,
                precompose_unicode=config.get(b"precomposeunicode", b"").lower() in _TRUE_VALUES,
            )
            default = f"{os.environ.get('XDG_CONFIG_HOME') or '~/.config'}/git/ignore"
            excludes_file = os.path.expanduser(os.fsdecode(config.get(b"excludesfile", default)))  # noqa: PTH111
            ignore_files[:0] = [directory / excludes_file, common_directory / "info/exclude"]
        if not (contents := [*filter(None, map(_read_file, ignore_files))]):
            return rules
        ignore_case = rules.ignore_case or (directory / ".GITIGNORE").exists()
        added = [(directory, _parse_patterns(content, ignore_case)) for content in contents]
        return replace(rules, pattern_lists=(*rules.pattern_lists, *added))


def _find_git_directories(work_tree: Path) -> tuple[Path, Path]:
    """The git directory and the common directory. `.git` is a pointer file in a worktree or a submodule."""
    pointer = _read_file(work_tree / ".git").removeprefix(b"gitdir:").strip()
    git_directory = work_tree / os.fsdecode(pointer or b".git")
    return git_directory, git_directory / os.fsdecode(_read_file(git_directory / "commondir").strip())


def _read_core_config(git_directory: Path, common_directory: Path) -> dict[bytes, bytes]:
    """The `[core]` section of git's merged configuration, with lower-case keys. Skips malformed files."""
    from dulwich.config import ConfigFile, StackedConfig

    def match_git_directory(pattern: str, ignore_case: bool) -> bool:
        glob = os.path.expanduser(pattern).replace("\\", "/") + "**" * pattern.endswith("/")  # noqa: PTH111
        name = os.fsencode(Path(os.path.realpath(git_directory)).as_posix().lstrip("/"))
        patterns = _parse_patterns(os.fsencode("**/" + glob.lstrip("/")), ignore_case)
        return any(parsed.matches(name, True) for parsed in patterns)

    matchers = {
        "gitdir:": partial(match_git_directory, ignore_case=False),
        "gitdir/i:": partial(match_git_directory, ignore_case=True),
    }
    paths: list[str | Path] = [common_directory / "config", git_directory / "config.worktree"]
    with suppress(OSError, ValueError):
        paths[:0] = [backend.path for backend in reversed(StackedConfig.default_backends()) if backend.path]
    core: dict[bytes, bytes] = {}
    for path in filter(os.path.isfile, paths):
        with suppress(OSError, ValueError):
            config = ConfigFile.from_path(path, condition_matchers=matchers)
            core |= {key.lower(): value for key, value in config.items((b"core",))}
    return core


@lru_cache(maxsize=256)
def _parse_patterns(content: bytes, ignore_case: bool) -> tuple[Pattern, ...]:
    """The patterns of an ignore file. As in git, a malformed one matches nothing."""
    from dulwich.ignore import Pattern, read_ignore_patterns
    from dulwich.wildmatch import MalformedPattern

    patterns = []
    for line in read_ignore_patterns(io.BytesIO(content.removeprefix(codecs.BOM_UTF8))):
        with suppress(MalformedPattern):
            patterns.append(Pattern(_REDUNDANT_SYNTAX.sub(b"", line), ignore_case))
    return tuple(patterns)


def _read_file(path: Path) -> bytes:
    """The contents of a regular file; empty if `path` is anything else, or unreadable."""
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes()
    return b""
