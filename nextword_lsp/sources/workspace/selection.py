"""Which directories the settings allow learning from."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Selection:
    """The paths to learn from. All are real paths."""

    roots: tuple[Path, ...] = ()  # The files and directories to read.
    named_roots: tuple[Path, ...] = ()  # Those of `roots` that are in `learnFrom`.
    enabled_directories: tuple[Path, ...] = ()  # The workspace folders whose `learn` is true ...
    disabled_directories: tuple[Path, ...] = ()  # ... and false.

    @classmethod
    def from_json(cls, fields: dict[str, list[str]]) -> Self:
        return cls(**{name: tuple(map(Path, paths)) for name, paths in fields.items()})

    def to_json(self) -> dict[str, list[str]]:
        return {name: [*map(str, paths)] for name, paths in asdict(self).items()}

    def excludes(self, path: Path, default: bool = False) -> bool:
        """Whether `learn` is false in the innermost workspace folder that contains `path`; else `default`."""
        if self.disabled_directories or default:
            for directory in (path, *path.parents):
                if directory in self.disabled_directories or directory in self.enabled_directories:
                    return directory in self.disabled_directories
        return default
