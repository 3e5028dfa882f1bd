import random

import pytest
from lsprotocol.types import Position, Range
from support.cursor_marks import build_engine
from support.plain_text import CODECS, PlainText

from nextword_lsp.server.document import Document
from nextword_lsp.text import buffer


def get_offset(document, buffer_position):
    return (
        sum(len(segment.text) for segment in document.buffer.segments[: buffer_position.segment_index])
        + buffer_position.offset
    )


@pytest.mark.parametrize("encoding", CODECS)
def test_any_edits_leave_the_same_text_as_in_a_plain_string(encoding, monkeypatch):
    for name, size in (
        ("_MIN_SEGMENT_CHARACTERS", 3),
        ("_SPLIT_CHARACTERS", 8),
        ("_MAX_SEGMENT_CHARACTERS", 12),
    ):  # So that edits often cross a segment boundary.
        monkeypatch.setattr(buffer, name, size)
    rng, engine = random.Random(encoding), build_engine(learn=False)
    plain, document = PlainText(encoding), Document(engine, "untitled:a", "", "plaintext", encoding)
    for _ in range(600):
        start, end, text, _ = plain.edit_randomly(rng, max_length=300)
        document.apply_change(Range(Position(**start), Position(**end)), text)
        assert document.buffer.text == plain.text
        position = plain.get_position(offset := plain.pick_offset(rng))
        buffer_position = document.resolve_position(Position(**position))
        assert get_offset(document, buffer_position) == offset and document.to_lsp_position(
            buffer_position
        ) == tuple(position.values())


@pytest.mark.parametrize("encoding", CODECS)
def test_a_previewed_change_is_reverted(encoding, monkeypatch):
    for name, size in (
        ("_MIN_SEGMENT_CHARACTERS", 3),
        ("_SPLIT_CHARACTERS", 8),
        ("_MAX_SEGMENT_CHARACTERS", 12),
    ):
        monkeypatch.setattr(buffer, name, size)
    rng = random.Random(encoding)
    text = "".join(rng.choices(["a", "é", "😋", "word ", "\r", "\n", "long" * 5], k=200))
    document = Document(build_engine(), "untitled:a", text, "plaintext", encoding)
    for _ in range(300):
        line, columns = rng.randrange(70), sorted(rng.choices(range(40), k=2))
        edit_range = Range(*(Position(line, column) for column in columns))
        with document.preview_change(edit_range, "n😋w") as buffer_position:
            assert document.buffer.text[: get_offset(document, buffer_position)].endswith("n😋w")
        assert document.buffer.text == text


@pytest.mark.parametrize(
    ("encoding", "line", "column", "offset"),
    [
        ("utf-16", 0, 99, 3),
        ("utf-16", 1, 99, 6),
        ("utf-16", 9, 0, 6),
        ("utf-16", 0, 2, 1),
        ("utf-8", 0, 4, 1),
        ("utf-32", 0, 2, 2),
    ],
)
def test_positions_out_of_range_or_inside_a_character(encoding, line, column, offset):
    document = Document(build_engine(), "untitled:a", "a😋b\r\nc", "plaintext", encoding)
    assert get_offset(document, document.resolve_position(Position(line, column))) == offset


def test_a_change_without_a_range_replaces_everything():
    document = Document(build_engine(), "untitled:a", "old " * 2000, "plaintext", "utf-16")
    assert get_offset(document, document.apply_change(None, "new")) == 3
    assert document.buffer.text == "new"
