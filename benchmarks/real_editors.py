"""Type a text into a real editor in numbered mode, and count every key.

    python benchmarks/real_editors.py vscode|neovim FILE... [--words 1000] [--neural] [--sample FILE]

The files have one paragraph a line. Each gives an equal share of the words, typed into a new document by the
writer of `nextword-lsp evaluate --learn --numbered`, who takes the longest right row. The saved document must
equal the text. The editors are found as in tests/editors.
"""

import argparse
import json
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from typing import Protocol

from nextword_lsp.evaluation.numbered import choose_key
from nextword_lsp.numbered import BACKSPACE, ESCAPE

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # The drivers use tests/support.


class Driver(Protocol):
    """What `open_editor(directory, settings)` yields, in the module `<editor>_typing`."""

    def start(self, name: str, text: str) -> None:
        """Close the previous file, and open a new one with the cursor after `text`."""

    def press(self, key: str) -> None:
        """Press a key of `choose_key`, and wait until the strip is up to date."""

    def read_strip(self) -> list[str]: ...

    def read_text(self) -> str: ...

    def save(self) -> str:
        """Save the file and return its contents."""


def read_paragraphs(path: Path, word_count: int) -> list[str]:
    """Return the first `word_count` words of the file, as paragraphs."""
    paragraphs = []
    for line in path.read_text("utf-8").splitlines():
        if words := line.split()[:word_count]:
            paragraphs.append(" ".join(words))
            word_count -= len(words)
    return paragraphs


def type_paragraph(driver: Driver, target: str) -> int:
    """Press keys until the editor's text is `target`, and return their count."""
    key_count, is_space_typed = 0, False
    max_key_count = 3 * (len(target) - len(driver.read_text()))
    while (text := driver.read_text()) != target:
        if key_count > max_key_count:
            sys.exit(f"the editor's text still differs from the target after {key_count} keys")
        key = choose_key(target, text, driver.read_strip(), text.endswith(" ") and not is_space_typed)
        driver.press(key)
        key_count += 1
        if key != ESCAPE:
            is_space_typed = key in (" ", BACKSPACE)
    return key_count


def type_document(driver: Driver, name: str, paragraphs: list[str]) -> int:
    """Return the key count. As in `evaluate`, the blank line after a paragraph is not counted."""
    driver.start(name, "")
    key_count, target = 0, ""
    for paragraph in paragraphs:
        key_count += type_paragraph(driver, f"{target}{paragraph}\n")
        driver.press("\n")
        target += f"{paragraph}\n\n"
    if driver.save().rstrip("\n") != target.rstrip("\n"):
        sys.exit(f"the saved {name} differs from the text")
    print(f"{name}: {key_count} keys", file=sys.stderr)
    return key_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("editor", choices=["vscode", "neovim"])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--words", type=int, default=1000, help="words typed in all")
    parser.add_argument("--neural", action="store_true", help="use the neural model")
    parser.add_argument("--sample", type=Path, help="also write the typed text to this file, for `evaluate`")
    arguments = parser.parse_args()
    words_per_file = -(-arguments.words // len(arguments.files))
    documents = [read_paragraphs(path, words_per_file) for path in arguments.files]
    if arguments.sample:
        arguments.sample.write_text("\n\n".join(map("\n".join, documents)) + "\n", "utf-8")
    open_editor = import_module(f"{arguments.editor}_typing").open_editor
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory,
        open_editor(Path(directory), {"neural": arguments.neural}) as driver,
    ):
        # Nothing is learned from a hidden file, so no document helps with the next one, as in `evaluate`.
        key_count = sum(
            type_document(driver, f".document-{index}.md", paragraphs)
            for index, paragraphs in enumerate(documents)
        )
    text = "".join(f"{paragraph}\n" for paragraphs in documents for paragraph in paragraphs)
    counts = {"words": len(text.split()), "characters": len(text), "keys": key_count}
    print(json.dumps(counts | {"saved": round(100 - 100 * key_count / len(text), 1)}))


if __name__ == "__main__":
    main()
