"""Keystrokes saved in numbered mode, where every key counts: Escape before a digit, and Backspace too."""

from collections import Counter
from collections.abc import Callable, Sequence

from nextword_lsp.numbered import BACKSPACE, ESCAPE, PICK_KEYS, NumberedInput
from nextword_lsp.ranking.strip import Strip
from nextword_lsp.text.cursor import split_word_at_cursor

# The writer knows that these displace a pending space in every context and language.
_DISPLACING_CHARACTERS = ".,;:!?…)]}-–—/'’"
_PAIRED_DELIMITERS = '"”“»«*_'  # These displace it only if they close a pair.


def choose_key(target: str, text: str, labels: Sequence[str], is_space_pending: bool) -> str:
    """Return the next key of a writer who takes the longest right row, and has written `text` of `target`.

    `labels` are the visible rows. The benchmark of the real editors uses the same writer.
    """
    if not target.startswith(text):
        # `target` lacks the last space, or the last key left the wrong spacing.
        is_extra_space = is_space_pending and target.startswith(text[:-1])
        return (is_extra_space and _find_displacing_key(target, len(text) - 1)) or BACKSPACE
    word_start = len(text) - len(split_word_at_cursor(text, "")[0])
    right_rows = [
        (len(label), key)
        for key, label in zip(PICK_KEYS, labels, strict=False)
        if target.startswith(label, word_start)
        and (end := word_start + len(label)) > len(text)
        and (target.startswith(" ", end) or _find_displacing_key(target, end))
    ]
    key = target[len(text)]
    if right_rows:
        return max(right_rows)[1]
    if key in PICK_KEYS[: len(labels)]:
        return ESCAPE
    # The space must be made permanent before a character that would displace it.
    is_closing = key in _PAIRED_DELIMITERS and not target[len(text) + 1 : len(text) + 2].isalnum()
    return " " if is_space_pending and (key in f"\n{_DISPLACING_CHARACTERS}" or is_closing) else key


def type_with_strip(get_strip: Callable[[str], Strip | None], above: str, line: str) -> Counter[str]:
    """Type `line` and Enter after the text `above`. Returns the counts `keys` and `saved`."""
    target, key_count = f"{line}\n", 0
    editor = NumberedInput(lambda text: get_strip(above + text))
    while editor.text != target:
        editor.press_key(choose_key(target, editor.text, editor.labels, editor.is_space_pending))
        key_count += 1
    return Counter(keys=len(target), saved=len(target) - key_count)


def _find_displacing_key(target: str, index: int) -> str:
    """Return the character at `index`, after any no-break space, if it may displace a space; else ""."""
    key = target[index : index + 2].removeprefix("\u00a0")[:1]
    return key if key in f"\n{_DISPLACING_CHARACTERS}{_PAIRED_DELIMITERS}" else ""
