"""An editable text, stored in short segments so that an edit's cost is independent of its length."""

from functools import partial
from typing import NamedTuple

from nextword_lsp.text.markup import Markup, MarkupState
from nextword_lsp.text.secrets import SecretState, hide_secrets, state_after
from nextword_lsp.text.segmentation import normalize_newlines, split_segments

# A segment above the maximum is split, and one below the minimum is merged with the next.
_MIN_SEGMENT_CHARACTERS, _SPLIT_CHARACTERS, _MAX_SEGMENT_CHARACTERS = 200, 1400, 2000
_CACHED_SCAN_COST = 0.01  # Of validating a segment's cached states, relative to scanning the segment.


class BufferPosition(NamedTuple):
    """A position between characters. `offset` equals the segment's length only in the last segment."""

    segment_index: int
    offset: int


class Segment:
    """An immutable run of text, with the cached results of scanning it. An edit replaces segments."""

    __slots__ = ("markup_entry", "markup_exit", "secrets_entry", "secrets_exit", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.markup_entry: MarkupState | None = None  # The state from which `markup_exit` was computed.
        self.markup_exit = Markup.start
        self.secrets_entry: tuple[MarkupState, SecretState] | None = None  # Likewise.
        self.secrets_exit = SecretState()


class TextBuffer:
    """A document's text and markup language.

    With `is_all_secret`, all of it is credentials. With `is_standalone`, no other document learns from it.
    """

    def __init__(
        self, text: str, markup: Markup, is_all_secret: bool = False, is_standalone: bool = False
    ) -> None:
        self.markup, self.is_standalone = markup, is_standalone
        self.segments = _create_segments(text)
        self._states = [markup.start]  # Before each segment, as far as computed.
        self._secret_states = [SecretState(is_all_secret=is_all_secret)]  # Likewise.

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments)

    @property
    def end(self) -> BufferPosition:
        return BufferPosition(len(self.segments) - 1, len(self.segments[-1].text))

    def get_position(self, index: int, offset: int) -> BufferPosition:
        """Return the position `offset` characters after the start of segment `index`."""
        while index + 1 < len(self.segments) and offset >= len(self.segments[index].text):
            index, offset = index + 1, offset - len(self.segments[index].text)
        return BufferPosition(index, offset)

    def get_text(self, start: BufferPosition, end: BufferPosition) -> str:
        """Return the text from `start` to `end`."""
        head = "".join(segment.text for segment in self.segments[start.segment_index : end.segment_index])
        return (head + self.segments[end.segment_index].text[: end.offset])[start.offset :]

    def find_difference(self, before: str, after: str) -> tuple[BufferPosition, BufferPosition, str]:
        """Return the arguments of `replace` that make the text `before + after`.

        The leading segments that match `before` and the trailing ones that match `after` are left out.
        """
        segments, first, start = self.segments, 0, 0
        for segment in segments[:-1]:
            if not before.startswith(segment.text, start) or start + len(segment.text) == len(before):
                break
            first, start = first + 1, start + len(segment.text)
        last, stop = len(segments) - 1, len(after)
        # The character before a kept segment must match too, or the split might fall inside a word.
        while last > first and after.endswith(segments[last - 1].text[-1:] + segments[last].text, 0, stop):
            last, stop = last - 1, stop - len(segments[last].text)
        end = BufferPosition(last, len(segments[last].text))
        return BufferPosition(first, 0), end, before[start:] + after[:stop]

    def replace(self, start: BufferPosition, end: BufferPosition, text: str) -> tuple[int, list[Segment]]:
        """Replace a range with `text`. Returns the first changed segment's index and the removed segments."""
        segments, first, last = self.segments, start.segment_index, end.segment_index
        text = segments[first].text[: start.offset] + text + segments[last].text[end.offset :]
        if len(text) < _MIN_SEGMENT_CHARACTERS and last + 1 < len(segments):
            last += 1
            text += segments[last].text
        if first and segments[first - 1].text.endswith("\r"):  # A CRLF must never straddle two segments.
            first -= 1
            text = segments[first].text + text
        removed = segments[first : last + 1]
        segments[first : last + 1] = _create_segments(text)
        del self._states[first + 1 :], self._secret_states[first + 1 :]
        return first, removed

    def get_markup_state(self, index: int) -> MarkupState:
        """Return the markup state at the start of segment `index`."""
        states = self._states
        while len(states) <= index:
            segment = self.segments[len(states) - 1]
            if segment.markup_entry != states[-1]:
                segment.markup_entry, segment.markup_exit = (
                    states[-1],
                    self.markup.advance(normalize_newlines(segment.text), states[-1]),
                )
            states.append(segment.markup_exit)
        return states[index]

    def get_prose(self, index: int) -> str:
        """Return segment `index` with its markup masked."""
        return self.markup.mask(normalize_newlines(self.segments[index].text), self.get_markup_state(index))

    def get_entry_states(self, index: int) -> tuple[MarkupState, SecretState]:
        """Return the markup and secret states at the start of segment `index`."""
        states = self._secret_states
        while (last_known := len(states) - 1) < index:
            segment, markup_entry = self.segments[last_known], (self.get_markup_state(last_known), states[-1])
            if segment.secrets_entry != markup_entry:
                segment.secrets_entry = markup_entry
                segment.secrets_exit = state_after(
                    normalize_newlines(segment.text), partial(self.get_prose, last_known), states[-1]
                )
            states.append(segment.secrets_exit)
        return self.get_markup_state(index), states[index]

    def count_unscanned(self, index: int) -> int:
        """Return how many segments before `index` have never been scanned: a lower bound for `scan_to`."""
        return sum(
            segment.secrets_entry is None for segment in self.segments[len(self._secret_states) - 1 : index]
        )

    def scan_to(self, index: int, budget: float) -> bool:
        """Compute the states up to segment `index`, scanning at most `budget` segments.

        Returns whether they are now known, so that reading that segment takes constant time.
        """
        index = min(index, len(self.segments) - 1)
        while (known_count := len(self._secret_states)) <= index and budget > 0:
            segment = self.segments[known_count - 1]
            cached_entry = segment.secrets_entry
            self.get_entry_states(known_count)
            budget -= _CACHED_SCAN_COST if segment.secrets_entry is cached_entry else 1
        return known_count > index

    def hide_secrets(self, index: int, text: str, prose: str) -> str:
        """Hide the secrets in `prose`, which is `text` masked, as if it were segment `index`."""
        return hide_secrets(text, prose, self.get_entry_states(index)[1])[0]

    def get_redacted_prose(self, index: int) -> str:
        """Return segment `index` with its markup masked and its secrets hidden."""
        return self.hide_secrets(index, normalize_newlines(self.segments[index].text), self.get_prose(index))

    def find_terms(self, index: int) -> list[str]:
        """Return the tokens to learn from the markup of segment `index`, such as a mail's addressees."""
        if not self.markup.find_terms:
            return []
        text = normalize_newlines(self.segments[index].text)
        return self.markup.find_terms(self.hide_secrets(index, text, text), self.get_prose(index))


def _create_segments(text: str) -> list[Segment]:
    return (
        [Segment(part) for part in split_segments(text, _SPLIT_CHARACTERS)]
        if len(text) > _MAX_SEGMENT_CHARACTERS
        else [Segment(text)]
    )
