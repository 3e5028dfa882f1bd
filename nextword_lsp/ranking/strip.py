"""Chooses the rows of numbered mode, in which one key writes a row and the space after it."""

from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, islice

import regex

from nextword_lsp.deadline import Deadline
from nextword_lsp.ranking.decoder import Decoder, extend_offer
from nextword_lsp.ranking.ranker import Offer, Ranker, normalize_prefix
from nextword_lsp.ranking.spacing import build_spacing, ends_with_opening_delimiter
from nextword_lsp.text.buffer import TextBuffer
from nextword_lsp.text.cursor import Cursor
from nextword_lsp.text.notation import apply_notation
from nextword_lsp.text.segmentation import normalize_newlines

_MIN_PHRASE_PROBABILITY = 0.15
_MAX_PHRASE_CHARACTERS = 32  # The strip must fit in a window.
# Whitespace, or a bracket, dash or slash that is not part of a number.
_ENDS_IN_SEPARATOR = regex.compile(r"(?r)\s|(?<!\d)[\p{Ps}\p{Pd}/¿¡]").match


@dataclass(frozen=True)
class Strip:
    """The rows that replace `prefix`, each followed by a space, and `build_spacing`'s table for it."""

    prefix: str
    labels: list[str]
    spacing: dict[str, str]


def build_strip(
    decoder: Decoder, buffer: TextBuffer, cursor: Cursor, count: int, deadline: Deadline
) -> Strip | None:
    """Return at most `count` rows. There are none where a digit or a space is likelier than a word."""
    if cursor.suffix or cursor.text_after[:1].isalnum():
        return None
    text = normalize_newlines(buffer.segments[cursor.segment_index].text)[: len(cursor.text_before)]
    paragraph = text.rpartition("\n\n")[2]
    is_word_position = cursor.prefix or (
        not cursor.is_indent_position
        and (_ENDS_IN_SEPARATOR(paragraph) or ends_with_opening_delimiter(paragraph))
    )
    rows = decode_strip(decoder, cursor, count, deadline) if is_word_position else []
    return Strip(
        cursor.prefix,
        [apply_notation(row, buffer, cursor) for row in rows],
        build_spacing(paragraph, decoder.ranker.context.profile),
    )


def decode_strip(decoder: Decoder, cursor: Cursor, count: int, deadline: Deadline) -> list[str]:
    """Return the `count` rows that are expected to save the most keystrokes, and record them as shown.

    A word saves one keystroke over offering it a letter later, even if that letter is its last, because the
    pick writes the space. A phrase saves one for each further word. The rows for a prefix never change.
    """
    if count < 1:
        return []
    history, prefix = decoder.strip_history, normalize_prefix(cursor.prefix)
    if prefix not in history:
        offers = list(islice(decoder.iterate_rows(cursor, count, deadline, history), count))
        gains = {offer.text: offer.probability for offer in offers}
        for offer in offers:
            phrases = (
                (probability * text.count(" "), text)
                for text, probability in _iterate_phrases(decoder.ranker, offer, prefix, deadline)
                if len(text) <= _MAX_PHRASE_CHARACTERS and text[-1].isalpha() and text not in gains
            )
            if best := max(phrases, default=None):
                gains[best[1]] = best[0]
        selected = nlargest(count, gains, gains.__getitem__)
        history[prefix] = [text for text in gains if text in selected]
    return history[prefix][:count]


def _iterate_phrases(
    ranker: Ranker, offer: Offer, prefix: str, deadline: Deadline
) -> Iterator[tuple[str, float]]:
    """Yield the likely texts that start with `offer`, each with its probability."""
    if offer.continuation or offer.probability < _MIN_PHRASE_PROBABILITY:
        return iter(())
    spans = ranker.get_spans(offer.word, prefix, _MIN_PHRASE_PROBABILITY)
    return chain(
        [] if ranker.context.following else [(span.text, span.probability) for span in spans],
        extend_offer(ranker, offer, _MIN_PHRASE_PROBABILITY, deadline),
    )
