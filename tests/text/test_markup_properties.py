"""Properties of every markup language, tested on seeded random mixtures of markup."""

import random
import re
from collections.abc import Iterator

import pytest

from nextword_lsp.text.markup import BREAK, HIDDEN, SKIPPED, Markup, MarkupState, get_markup_for_language

LANGUAGES = [
    "markdown",
    "mdx",
    "latex",
    "rst",
    "asciidoc",
    "org",
    "typst",
    "gitcommit",
    "mail",
    "srt",
    "text",
]
SOURCE_LANGUAGES = [
    "c",
    "go",
    "haskell",
    "javascript",
    "julia",
    "lua",
    "php",
    "python",
    "ruby",
    "rust",
    "sh",
    "sql",
]
_MARKUP = r"""
    ``` ~~~ --- +++ ---- //// -- $$ $5 $x <!-- --> <pre> </pre> <code> <a b="c" ]( [^1]: [[ ]] {{ }} {% :: ..
    \begin{align} \end{align} \begin{verbatim} \end{verbatim} \cite{ \emph{ \section{ \[ \] \( \) \verb
    #+begin_src #+end_src :A: :END: #let #f( #f[ /* */ // >>> [source] link: stem: src_a{ To: Subject: 1. !!!
    `` :ref: ```{note} \be \def\be{\[} #if else --[[ =begin <<EOF
    \newcommand \newenvironment \frame{ \foo{ 00:00:01,000 12 WEBVTT NOTE <i> {\an8}
"""
FRAGMENTS = [
    *_MARKUP.split(),
    *"`$*_~[](){}<>#\\%|:=+-/@&\"';!\t\x00\x01\r\ud800😋é",
    *[".. code::", "import ", "- ", "> ", "# ", "* ", "= ", "    ", "\n \n", "\n\n  ", "\n\n    "],
    *["word", "one of the ", " ", "\n", "\n\n"] * 8,
]

every_language = pytest.mark.parametrize("markup", [*map(get_markup_for_language, LANGUAGES)], ids=LANGUAGES)


def generate_random_texts(count: int = 500) -> Iterator[str]:
    rng = random.Random(1)
    for _ in range(count):
        yield "".join(rng.choices(FRAGMENTS, k=rng.randrange(40)))


def mask_segments(markup: Markup, segments: list[str]) -> tuple[str, MarkupState]:
    masked, state = "", markup.start
    for segment in segments:
        masked += markup.mask(segment, state)
        state = markup.advance(segment, state)
    return masked, state


def split_after_blank_lines(text: str) -> list[str]:
    offsets = [match.end(1) for match in re.finditer(r"\n(?=([ \t]*\n))", text)]
    return [text[start:end] for start, end in zip([0, *offsets], [*offsets, len(text)], strict=True)]


@pytest.mark.parametrize("language", SOURCE_LANGUAGES)
def test_source_code_masks_do_not_depend_on_segmentation(language: str) -> None:
    markup = get_markup_for_language(language)
    for text in generate_random_texts(200):
        whole = mask_segments(markup, [text])
        assert len(whole[0]) == len(text)
        assert mask_segments(markup, split_after_blank_lines(text)) == whole, text


@every_language
def test_a_character_is_kept_or_masked(markup: Markup) -> None:
    for text in generate_random_texts():
        for old, new in zip(text, markup.mask(text, markup.start), strict=True):
            assert new in (old, HIDDEN, SKIPPED, BREAK, " "), text


@every_language
def test_splitting_at_blank_lines_preserves_the_mask(markup: Markup) -> None:
    for text in generate_random_texts():
        assert mask_segments(markup, split_after_blank_lines(text)) == mask_segments(markup, [text]), text


@every_language
def test_splitting_anywhere_preserves_the_length(markup: Markup) -> None:
    for text in generate_random_texts(100):
        assert len(mask_segments(markup, re.split(r"(?<=\s)", text))[0]) == len(text)


@every_language
def test_prose_is_unchanged(markup: Markup) -> None:
    words = [
        "the",
        "It’s",
        "don't",
        "naïve",
        "a,",
        "end.",
        "(so)",
        "why?",
        '"yes"',
        "well-known",
        "3.5",
        "a/b",
    ]
    rng = random.Random(2)
    lines = (" ".join(["Then", *rng.choices(words, k=9)]) for _ in range(200))
    text = "Start\n\n" + "".join(line + rng.choice(["\n", "\n\n"]) for line in lines)
    assert markup.mask(text, markup.start).replace(BREAK, "\n", 1) == text


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("markdown", "---\ntitle: no\nkey: no\n---\nyes\n```no\nno\n\nno\n```\nyes\n\n    no\n    no\nyes\n"),
        ("markdown", "- yes\n\n    yes\n\n$$\nno\n$$\nyes\n<!--\nno\n-->\nyes\n"),
        ("mdx", "import no\nimport no\n\nyes\n"),
        ("latex", "yes\n\\begin{align}\nno\n\\end{align}\nyes $no\nno$ yes\n\\[\nno\n\\]\nyes\n"),
        ("rst", "yes::\n\n  no\n  no\n\nyes\n\n.. code::\n   :no:\n\n   no\n\nyes\n"),
        ("asciidoc", "[source]\n----\nno\n\nno\n----\nyes\n\n[source]\nno\n\nyes\n"),
        ("org", "* yes\n:NO:\nno\n:END:\n#+begin_src no\nno\n#+end_src\nyes\n"),
        ("typst", "#no(\nno,\n[\nyes\n],\nno)\nyes\n#let no\nyes\n"),
        ("typst", "yes\n/* no\n/* no\n*/ no\n\nno */\nyes\n"),
        ("latex", "\\newenvironment{no}\n[1]\n{\\begin{verbatim}\n\nno}\n{no}\n{yes}\n"),
        ("rust", "no\n/* yes\n/* yes */\nyes */\nno\n"),
        ("vtt", "WEBVTT no\nno\n\nNOTE\nno\n\n00:01.000 --> 00:02.000 no:no\nyes\n"),
        ("gitcommit", "yes\n\n# no\nyes\n# --- >8 ---\nno\n"),
        ("mail", "To: no\nSubject: yes\nCc: no\n\nyes\n"),
    ],
)
def test_block_state_is_preserved_across_segments(language: str, text: str) -> None:
    masked, _ = mask_segments(get_markup_for_language(language), text.splitlines(keepends=True))
    assert re.findall(r"[A-Za-z]+", masked) == ["yes"] * text.count("yes")
