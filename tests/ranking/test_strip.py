"""Numbered mode's rows and spacing, on the fixture model."""

import pytest
from support.cursor_marks import open_marked_text
from support.fixture_model import build_fixture_engine

from nextword_lsp.languages.profile import get_profile
from nextword_lsp.ranking.spacing import build_spacing


def get_strip_labels(marked_text, count=5):
    engine = build_fixture_engine(learn=False)
    strip = engine.get_strip(*open_marked_text(engine, marked_text), count)
    return strip.labels if strip else []


def test_a_word_with_one_letter_left_keeps_its_row_until_it_is_typed_past():
    engine = build_fixture_engine(learn=False)
    buffer, position = open_marked_text(engine, "We saw the el▮")
    assert engine.get_strip(buffer, position, 3).labels == ["elk", "elm", "elephant"]
    engine.edit(buffer, buffer.end, buffer.end, "e")
    assert engine.get_strip(buffer, buffer.end, 2).labels == ["elevator", "election"]


def test_a_confident_phrase_follows_its_first_word():
    assert get_strip_labels("They live in the Un▮")[:2] == ["United", "United States of America"]


def test_a_correction_takes_a_row():
    assert get_strip_labels("We saw the elehpa▮")[0] == "elephant"


@pytest.mark.parametrize("text", ["I don´▮", "I don´t▮"])
def test_an_acute_accent_is_corrected_to_an_apostrophe_as_in_the_list(text):
    assert get_strip_labels(text)[0] == "don't"
    assert "don't" not in get_strip_labels("I don’t▮")


@pytest.mark.parametrize(
    "text",
    ["▮", "- ▮", "It is 3▮", "It is 3.▮", "It is 1,▮", "It is 2-▮", "It is 1/▮", "It is $▮", "It is #▮",
     "It is.▮", 'It is "one"▮', "It is (one)▮", "It is ▮one", "It is o▮ne"],
)  # fmt: skip
def test_there_are_no_rows_where_a_word_cannot_start(text):
    assert get_strip_labels(text) == []


@pytest.mark.parametrize("text", ["It is ▮", "It is (▮", 'It is "▮', "It is “▮", "It is well-▮", "In 2019 ▮"])
def test_there_are_rows_where_a_word_can_start(text):
    assert get_strip_labels(text)


@pytest.mark.parametrize(
    ("paragraph", "expected_closers"),
    [
        ("He said ", ""),
        ('He said "', '"'),
        ('He said "it is ', '"'),
        ('He said "no" and ', ""),
        ('A 12" pipe ', ""),
        ("He said “it is ", "”"),
        ("Er sagte „es ist ", "”“"),
        ("Er sagte „nein“ und ", ""),
        ("Er sagte »es ist ", "«"),
        ("Er sagte »nein« und ", ""),
        ("Il dit « non » et ", ""),
        ("Il dit « il est ", "»"),
        ("It is **very ", "*"),
        ("* a snake_case ", ""),
    ],
)
def test_a_paired_delimiter_displaces_the_space_only_if_it_closes(paragraph, expected_closers):
    spacing = build_spacing(paragraph, get_profile("en"))
    assert "".join(mark for mark in '"”“»«*_' if mark in spacing) == expected_closers


def test_french_keeps_a_space_before_some_punctuation():
    spacing = build_spacing("Il dit « il est ", get_profile("fr"))
    assert [spacing[mark] for mark in ",?»-"] == [", ", "\u00a0? ", "\u00a0» ", "-"]
