"""Atomic file replacement: an interruption or a full disk leaves the old file intact."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from nextword_lsp.errors import NextwordError


def check_writable(path: Path) -> None:
    """Raise NextwordError if `path` cannot be written. Call it before computing the contents."""
    if path.exists() and not path.is_file():
        raise NextwordError(f"cannot write {path}: it is not a regular file; name a file to create")
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise NextwordError(f"cannot write {path}: {path.parent} is not a writable directory")


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    check_writable(path)
    target = path.resolve()
    temporary = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with temporary.open("wb") as file:
            if target.exists():
                temporary.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise NextwordError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        temporary.unlink(missing_ok=True)
