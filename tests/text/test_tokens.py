import random
import unicodedata
from itertools import groupby

import pytest

from nextword_lsp.text import tokens
from nextword_lsp.text.case import CasePosition, apply_case, get_case_position
from nextword_lsp.text.segmentation import split_segments
from nextword_lsp.text.tokens import is_word, matches_prefix, split_chunk, tokenize

FRAGMENTS = [*"aZ é'’.,;:?!()\"-—_@#/1 \n\t😋ß", "e\u0301", "Mr", "www", "http://", "\r\n", "\0", "я"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It’s John's", "It's John's"),
        ("She said 'hello' twice", "She said “ hello ” twice"),
        ('"Stop," he said.', "“ Stop , ” he said ."),
        ("„Ja“ «да»", "“ Ja ” “ да ”"),
        ("the dogs' bowls", "the dogs ” bowls"),
        ("well-known - or not—yet", "well - known — or not — yet"),
        ("nai\u0308ve हिन्दी", "naïve हिन्दी"),
        ("co\u00adoperate", "cooperate"),
        ("3.5% of $1,000 in the 1990s", "<num> % of $ <num> in the <decade>"),
        ("1 or 1.5 or 10 in 1995, the 21st", "<one> or <num> or <num> in <year> , the <ordinal>"),
        ("fruit, esp. figs", "fruit , esp <abbr> figs"),
        ("the of\ufb01ce :-) :tada: it´s", "the office <sym> <sym> it's"),
        ("« Oui » l'écriture", "“ Oui ” l'écriture"),
        ("See https://a.org/b?c=1. Or a@b.org, then", "See <url> . Or <url> , then"),
        ("Mr. J. Smith met Dr. No.", "Mr <dot> J <dot> Smith met Dr <dot> No ."),
        ("the U.S. (e.g., Ohio)", "the U.S. ( e.g. , Ohio )"),
        ("So did I.", "So did I ."),
        ("IPv6 hunter2 a_name file.txt @who _stress_", "IPv6 <unk> <unk> <unk> <unk> stress"),
        ("What?! Well... 😋😋", "What ? Well … <sym>"),
        ("a" * 49, "<unk>"),
    ],
)
def test_tokens(text, expected):
    assert tokenize(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("It is one\nof them", 1),
        ("The letter that he had been waiting for came at last from the\nUnited States.", 1),
        ("The letter that he had been waiting for came at last on Monday.\nIt was short.", 1),
        ("> It is one\n> of them", 1),
        ("One.\n\nTwo.", 2),
        ("One\n \t\ntwo", 2),
        ("Dear Ann,\nThank you", 2),
        ("A Title\nThe first line of the text below it", 2),
        ("buy\n- milk\n- eggs\n1. then go", 4),
        ("word " * 40 + "\nand a second paragraph", 2),
    ],
)
def test_line_breaks(text, paragraphs):
    assert sum(not is_boundary for is_boundary, _ in groupby(tokenize(text), "<s>".__eq__)) == paragraphs


def test_each_line():
    assert tokenize("one\ntwo", each_line=True) == ["one", "<s>", "two"]


def test_the_fast_path_agrees_with_the_patterns():
    rng = random.Random(3)
    words = [
        "cat",
        "Cat",
        "aa",
        "Mr",
        "MR",
        "a",
        "I",
        "J",
        "www",
        "etc",
        "DD",
        "th",
        "innen",
        "a" * 46,
        "págs",
    ]
    fragments = [*words, *"'’\"“”()[]{},.…?!/—–-:;*´1@", "://"]
    for _ in range(20_000):
        chunk = "".join(rng.choices(fragments, k=rng.randint(1, 6)))
        # A byte-order mark is dropped, but keeps the chunk off the fast path.
        assert split_chunk(chunk) == split_chunk(f"\ufeff{chunk}"), chunk


def test_tokenizing_a_word_token_again_is_idempotent():
    rng = random.Random(1)
    for _ in range(2000):
        text = "".join(rng.choices(FRAGMENTS, k=rng.randrange(12))).replace("\r", "")
        actual = tokenize(text)
        assert actual == tokenize(unicodedata.normalize("NFD", text))
        for word in filter(is_word, actual):
            assert tokenize(word) == [word] and len(word) <= tokens.MAX_WORD_CHARACTERS


def test_split_segments_is_lossless_and_never_splits_crlf():
    rng = random.Random(2)
    for _ in range(500):
        text = "".join(rng.choices(["a", "a", "a", "\r\n", " ", ". "][: rng.randint(3, 6)], k=100))
        segments = split_segments(text, 16)
        assert "".join(segments) == text
        assert all(len(segment) <= 16 and not segment.endswith("\r") for segment in segments)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", True),
        ("Done.", True),
        ('"Done."', True),
        ('He said, "x', True),
        ("Mr.", False),
        ("(see", False),
        ("so,", False),
    ],
)
def test_sentence_starts(text, expected):
    actual = tokenize(text)
    assert (
        get_case_position(actual[:-1] if text.endswith("x") else actual) is not CasePosition.INSIDE
    ) is expected


@pytest.mark.parametrize(
    ("surface_form", "prefix", "is_sentence_start", "expected"),
    [
        ("the", "", True, "The"),
        ("the", "t", True, "the"),
        ("iPhone", "", True, "iPhone"),
        ("Tuesday", "tues", False, "Tuesday"),
        ("house", "Ho", False, "House"),
        ("house", "HO", False, "HOUSE"),
        ("PostGraphile", "Post", False, "PostGraphile"),
        ("PDFs", "PD", False, "PDFs"),
        ("NASA", "Na", False, "Nasa"),
        ("I'm", "I'", False, "I'm"),
        ("über", "U", False, "Über"),
    ],
)
def test_apply_case(surface_form, prefix, is_sentence_start, expected):
    assert (
        apply_case(
            surface_form, prefix, CasePosition.SENTENCE_START if is_sentence_start else CasePosition.INSIDE
        )
        == expected
    )


def test_an_unaccented_prefix_matches_diacritics_but_not_the_reverse():
    assert matches_prefix("Memória", "memo") and matches_prefix("memória", "memó")
    assert not matches_prefix("memory", "memó") and not matches_prefix("mém", "memo")
