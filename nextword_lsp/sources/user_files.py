"""Change detection and locking for the files that a user, or another server, may rewrite at any time."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

_LOCK_TIMEOUT_SECONDS = 10


class FileVersion(NamedTuple):
    """The metadata that changes when a file is rewritten or replaced."""

    size: int
    inode: int
    modified_ns: int


def get_file_version(path: Path) -> FileVersion | None:
    """Return None if `path` is absent or inaccessible."""
    try:
        status = path.stat()
    except OSError:
        return None
    return FileVersion(status.st_size, status.st_ino, status.st_mtime_ns)


def lock_file(path: Path) -> AbstractContextManager[object]:
    """Return a lock on `path` that other processes respect. Entering it raises OSError on a timeout."""
    from filelock import FileLock  # Imported lazily, for a faster server start.

    return FileLock(f"{path}.lock", _LOCK_TIMEOUT_SECONDS)
