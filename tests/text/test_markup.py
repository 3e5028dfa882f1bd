"""What each markup language leaves as prose, at a cursor marked ▮."""

import re
from pathlib import PurePath

import pytest

from nextword_lsp.text.markup import BREAK, HIDDEN, SKIPPED, get_markup_for_language, get_markup_for_path

SILENT = None


def assert_prose_before_cursor(language: str, marked: str, expected: str | None) -> None:
    """`expected` is the paragraph before the cursor as the tokenizer reads it, with █ for a hidden word."""
    before, after = marked.split("▮")
    markup = get_markup_for_language(language)
    masked = markup.mask(before + after, markup.start)[: len(before)]
    if masked[-1] != before[-1]:
        assert expected is SILENT
        return
    paragraph = re.split(rf"{BREAK}|\n[ \t]*\n", masked.replace(SKIPPED, ""))[-1]
    assert " ".join(re.sub(f"{HIDDEN}+", "█", paragraph).split()) == expected


def parametrize_cases(silent: list[str], prose: list[str], read_as: dict[str, str]) -> pytest.MarkDecorator:
    """Texts that are silent, texts that are read as they stand, and texts with what is read of them."""
    pairs: list[tuple[str, str | None]] = [(text, SILENT) for text in silent]
    pairs += [(text, text.partition("▮")[0]) for text in prose]
    return pytest.mark.parametrize(("text", "expected"), [*pairs, *read_as.items()])


@parametrize_cases(
    silent=[
        "```python\nprint(th▮\n```\n",
        "~~~\nnever closed\n\nand so th▮",
        "````\n```\nth▮\n```\n````",
        "```py▮",
        "> ```\n> th▮\n> ```",
        "1. Run:\n\n   ```\n   a\n\n   th▮\n   ```",
        "- ```\n  th▮",
        "Code:\n\n    one\n\n    th▮",
        "Code:\n\n\tth▮",
        "- item\n\n      th▮",
        "- item\n\nText\n\n    th▮",
        "Call `th▮` first",
        "Call `one th▮",
        "Call ``a ` th▮`` first",
        "Call `one\nth▮` first",
        "Call `print('a', th▮",
        "---\nlayout: po▮\n---\n",
        "---\nti▮",
        "---\n\ntitle: th▮\n---",
        "So \\[a = th▮\\]",
        "---\ntitle: A\n\nsummary: some words th▮\n---",
        "\ufeff---\ntitle: th▮\n---",
        "+++\ntitle = 'th▮'\n+++",
        "Let $x + th▮$ be",
        "Let $x + th▮",
        "Let $2x + th▮",
        "Let $\\text{one of th▮}$ be",
        "Let $ x = th▮ $ be",
        "It costs $5 and $n + th▮$ more",
        "Let \\(x + th▮\\) be",
        "Let \\(x + th▮",
        "$$\nx = 1\n\ny = th▮\n$$",
        "So $$x + th▮",
        "\\begin{align}\nx &= th▮\n\\end{align}",
        "See [it](https://example.org/th▮)",
        "See [it](a_(b)_th▮)",
        'See [it](a "th▮")',
        "See [it](http▮",
        "See ![it](th▮",
        "See [it][th▮]",
        "See [[th▮]]",
        "[it]: https://example.org/th▮",
        "A note[^th▮]",
        "As shown [@sm▮]",
        "See <https://th▮>",
        'A <span class="th▮">b</span>',
        'A <a href="th▮',
        "A </sp▮",
        "A <code>th▮</code>",
        "<pre>\na\n\nth▮\n</pre>",
        "<!--\na\n\nth▮\n-->",
        "A <!-- th▮",
        "A {{ site.th▮ }}",
        "{% include th▮ %}",
        "# Title {#th▮}",
        "::: th▮",
    ],
    prose=[
        "It was $15, now $9, so th▮",
        "It is US$ 5 or 6$ and th▮",
        "Pay $5 or $10 for th▮",
        "From $5-$10 to $2.50/hour for th▮",
        "Pay $5 in US$ for th▮",
        "It is $5 + tax for th▮",
        "Big $$$ and $$ for th▮",
        "If a < b and c > d or x<y and <3 th▮",
        "So 2 * 3 and 4*5 and snake_case and th▮",
        "Up 5% in #3 for @ann at AT&T and th▮",
        "#hashtag and th▮",
        "I don`t and won`t th▮",
        "A lone ` and th▮",
        "He said ``hello'' and th▮",
        "A {set} of th▮",
    ],
    read_as={
        "```\ncode\n```\nof th▮": "of th",
        "> ```\n> code\n\nof th▮": "of th",
        "- a\n  ```\n  code\n\nof th▮": "of th",
        "```a``` of th▮": "█ of th",
        "    code\nof th▮": "of th",
        "one\n    of th▮": "one of th",
        "---\ntitle: A\n---\nof th▮": "of th",
        "---\ntitle: A\n\nOne of th▮": "One of th",
        "---\nIt is one of th▮": "It is one of th",
        "Text\n\n---\nkey: th▮": "key: th",
        "A `stray\n\nof th▮ and `b`": "of th",
        "A $x + y\n\nof th▮": "of th",
        "$$\nx\n\nIt is one of th▮": "It is one of th",
        "$$\nx\n$$\nof th▮": "of th",
        "A <!-- stray\n\nof th▮": "of th",
        "A <code>stray\n\nof th▮": "of th",
        "Set $HOME to one of th▮": "Set █ to one of th",
        "Use `a` and $b$ in th▮": "Use █ and █ in th",
        "It costs \\$15 and th▮": "It costs $15 and th",
        "It is **one** _of_ ~~all~~ th▮": "It is one of all th",
        "It is **bold te▮": "It is bold te",
        "It is [link te▮": "It is link te",
        "It is [link te▮](url)": "It is link te",
        "[One](a) of[^1] [all][b] [[c|of]] <b>th▮": "One of all of th",
        "He \\[the boss\\] of th▮": "He [the boss] of th",
        "one&nbsp;of th▮": "one of th",
        "> one\n> of th▮": "one of th",
        "> one\n>\n> of th▮": "of th",
        "> - Thank *you* v▮": "Thank you v",
        "- one\n- [x] of th▮": "of th",
        "1. one\n\n    of th▮": "of th",
        "- a\n    - b\n\n        of th▮": "of th",
        "- a\n\n    - of th▮": "of th",
        "[^1]: a\n\n    of th▮": "of th",
        "!!! note\n\n    of th▮": "of th",
        "## One of th▮": "One of th",
        "## One\nof th▮": "of th",
        "One\n===\nof th▮": "of th",
        "| one | of th▮ |": "of th",
    },
)
def test_markdown(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("markdown", text, expected)


@parametrize_cases(
    silent=[
        "import th▮",
        "import A from 'a'\nimport th▮",
        "export const a = {\n  b: 1,\n\n  c: th▮\n}",
        "It is {props.th▮} now",
        "It is {one + th▮",
        "{/*\n\nth▮ */}",
        "<Chart data={{a: th▮}} />",
        '<Chart\n  title="th▮"\n/>',
        '<Chart\n  title="a"\n  onClick={() => th▮',
        "```js\nth▮",
    ],
    prose=["We import th▮"],
    read_as={
        "import A from 'a'\n\nof th▮": "of th",
        "<Note>\n\n    one of th▮\n\n</Note>": "one of th",
        "- one {a} <B c={1}>of th▮": "one █ of th",
    },
)
def test_mdx(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("mdx", text, expected)


@parametrize_cases(
    silent=[
        "As in \\cite{sm▮}",
        "As in \\citep[see p.~3]{sm▮",
        "See \\cref{one of th▮}",
        "\\label{th▮}",
        "A \\sec▮",
        "A \\unknown{th▮}",
        "\\begin{ite▮",
        "\\begin{tabular}{ll▮}",
        "\\usepackage[th▮]{a}",
        "\\newcommand{\\a}[1]{one of th▮}",
        "\\hypersetup{\n  a={b},\n  th▮\n}",
        "\\href{http://th▮}{a}",
        "\\begin{equation}\n  x = th▮\n\\end{equation}",
        "\\begin{align*}\n  x = th▮",
        "\\begin{verbatim}\na\n\none of th▮",
        "Let $x + th▮",
        "Let $5 \\$ th▮$",
        "Let \\(th▮",
        "\\[\n th▮\n\\]",
        "$$ th▮ $$",
        "A \\verb|th▮|",
        "A \\texttt{one of th▮}",
        "A % one of th▮",
    ],
    prose=["It was $15, now $9, so th▮"],
    read_as={
        "\\emph{Thank you v▮}": "Thank you v",
        "one \\textbf{\\textit{of}} {\\em all} th▮": "one of all th",
        "one \\href{a%b}{of th▮": "one of th",
        "\\small{one of th▮}": "one of th",
        "\\unknown{one of th▮}": "one of th",
        "Table~\\ref{a}\\label{b} and $x$ in th▮": "Table █ and █ in th",
        "Up 5\\% to \\$9 in th▮": "Up 5% to $9 in th",
        "A caf\\'e ``in'' th▮": "A café in th",
        "one % a $ note\n% more\nof th▮": "one of th",
        "one\n% a note\n\nof th▮": "of th",
        "one\\\\% a note\nof th▮": "of th",
        "\\section*{One of th▮}": "One of th",
        "\\section{One}\nof th▮": "of th",
        "one\\footnote{Of th▮}": "Of th",
        "\\begin{itemize}\n\\item one\n\\item of th▮": "of th",
        "\\begin{frame}{One of th▮}": "One of th",
        "\\begin{equation}x\\end{equation} of th▮": "of th",
        "\\begin{equation}\nx\n\nOne of th▮": "One of th",
        "A $x\n\nof th▮": "of th",
        "A \\cite{a\n\nof th▮ }": "of th",
        "A \\verb|$| of th▮": "A █ of th",
    },
)
def test_latex(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("latex", text, expected)


@parametrize_cases(
    silent=[
        "Example::\n\n    print(th▮",
        "::\n\n  a\n\n  th▮",
        "- Example::\n\n    th▮",
        ".. code-block:: python\n\n   th▮",
        ".. note::\n\n   .. math::\n\n      th▮",
        ".. note:: Example::\n\n      th▮",
        ".. image:: th▮",
        ".. figure:: a.png\n   :figwidth: th▮",
        ".. a comment\n   th▮",
        ".. _th▮:",
        ">>> a\nth▮",
        "Call ``one th▮`` first",
        "Call ``one th▮",
        "Call `th▮",
        "See :ref:`th▮`",
        "See :py:func:`th▮",
        "Let :math:`a <b + th▮`",
        "Let :math:`th▮ <b`",
        "See `it <http://th▮>`_",
        "See `it <th▮",
        "See |th▮|",
        "See [th▮]_",
    ],
    prose=["It was $15 or $x, 5% of a_b: th▮", "... and th▮"],
    read_as={
        "Example::\n\n    code\n\nof th▮": "of th",
        "- Example::\n\n    code\n\n  of th▮": "of th",
        "Quote:\n\n    of th▮": "of th",
        ".. note:: One of th▮": "One of th",
        ".. note::\n\n   of th▮": "of th",
        ".. note:: Example::\n\n      code\n\n   of th▮": "of th",
        ".. figure:: a.png\n\n   of th▮": "of th",
        ".. [1] of th▮": "of th",
        "..\n\n   of th▮": "of th",
        "One\n===\nof th▮": "of th",
        ":param a: of th▮": "of th",
        "#. *one* **of** ``a`` th▮": "one of █ th",
        "`one <a>`_ of_ :ref:`all <b>` [1]_ th▮": "one of all th",
        "See `one of th▮": "See one of th",
    },
)
def test_restructuredtext(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("rst", text, expected)


@parametrize_cases(
    silent=[
        "[source,python]\n----\na\n\nth▮\n----",
        "[source]\n.Title\n----\na\n\nth▮",
        "[source]\nth▮",
        "....\nth▮",
        "////\n\nth▮",
        "// th▮",
        "Text\n\n  th▮",
        ":toc: th▮",
        "[quote, th▮]",
        "[[th▮]]",
        "image::th▮[]",
        "See link:th▮[a]",
        "See li▮nk:a[b]",
        "See xref:th▮",
        "See <<th▮>>",
        "Let stem:[a + th▮]",
        "Call `th▮",
        "Call +th▮+",
        "It is {th▮}",
    ],
    prose=["C++ and C# or 1 + 2 for $5 in #3: th▮", "A link: th▮"],
    read_as={
        "----\ncode\n----\nof th▮": "of th",
        "[source]\ncode\n\nof th▮": "of th",
        "====\nof th▮\n====": "of th",
        "== One\nof th▮": "of th",
        ".One of th▮": "One of th",
        "NOTE: of th▮": "of th",
        "* a\n\n  ** of th▮": "of th",
        "Term:: of th▮": "of th",
        "*one* _of_ #all# `a` th▮": "one of all █ th",
        "https://a.b[one] <<c,of>> link:d[th▮": "one of th",
        "one\n// note\nof th▮": "one of th",
        "[link te▮": "link te",
    },
)
def test_asciidoc(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("asciidoc", text, expected)


@parametrize_cases(
    silent=[
        "#+BEGIN_SRC python\na\n\nth▮\n#+END_SRC",
        "  #+begin_example\nth▮",
        "#+options: th▮",
        "# th▮",
        ": th▮",
        "* A\n:PROPERTIES:\n:ID: th▮\n:END:",
        "* A :th▮:",
        "* A\nSCHEDULED: <2024-01-01 Mo▮>",
        "See [[th▮][a]]",
        "See [[file:th▮",
        "A[fn:th▮]",
        "Call =one th▮= first",
        "Call ~th▮",
        "Call src_python{th▮}",
        "Let $x + th▮$",
        "\\begin{equation}\nth▮",
    ],
    prose=["In ~5 days a = b and/or C++ costs $5 or $10, th▮"],
    read_as={
        "#+begin_src\ncode\n#+end_src\nof th▮": "of th",
        "#+begin_src\ncode\n* One of th▮": "One of th",
        "#+begin_quote\nof th▮": "of th",
        "** TODO [#A] One of th▮": "One of th",
        "* One\nof th▮": "of th",
        ":LOGBOOK:\na\n:END:\nof th▮": "of th",
        "- [ ] *one* /of/ _all_ =a=b= th▮": "one of all █ th",
        "[[a][one]] of[fn:1] [[b][th▮": "one of th",
    },
)
def test_org(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("org", text, expected)


@parametrize_cases(
    silent=[
        "```rust\na\n\nth▮",
        "Call `th▮",
        "Let $x + th▮",
        "$ a\n\n  + th▮ $",
        "#set text(font: th▮",
        "#let a = th▮",
        "#let f(x) = {\n  a\n\n  th▮\n}",
        '#figure(image("a)"), caption: [b], th▮)',
        "#figure([a #box(th▮)])",
        '#link("th▮")[a]',
        "A #th▮",
        "A // th▮",
        "/* a\n\nth▮",
        "See @th▮",
        "= A <th▮>",
    ],
    prose=["Mail a@b.org or see https://a.b/*c if a < b, th▮"],
    read_as={
        "#set text(size: 1pt)\nof th▮": "of th",
        "#set text(size: 1pt)\n= One of th▮": "One of th",
        "= One\nof th▮": "of th",
        '#figure(image("a"), caption: [One [of] th▮])': "One of th",
        "#figure([#set a(b)]) of th▮": "█ of th",
        "#figure(\n  a,\n\nOne of th▮": "One of th",
        '*one* #emph[of] #link("a")[all] th▮': "one of all th",
        "+ See @a and $b$ for \\$5 in th▮": "See █ and █ for $5 in th",
        "A $x\n\nof th▮": "of th",
    },
)
def test_typst(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("typst", text, expected)


@parametrize_cases(
    silent=[
        "Fix it\n\n# Please enter th▮",
        "# th▮",
        "A\n\n# ------------------------ >8 ------------------------\ndiff\n\n+one of th▮",
        "Fix `th▮",
        "fix(th▮): a",
        "A\n\nSigned-off-by: th▮",
    ],
    prose=["Fix #12 for $HOME and *.c in th▮"],
    read_as={
        "fix(parser): one of th▮": "one of th",
        "One\nof th▮": "of th",
        "A\n\none\nof th▮\n# comment": "one of th",
        "A\n\n- one\n  of th▮": "one of th",
        "A\n\nSide-by-side: th▮": "Side-by-side: th",
    },
)
def test_commit_message(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("gitcommit", text, expected)


@parametrize_cases(
    silent=[
        "To: an▮",
        "From: a\nSubject: b\nCc: c,\n an▮\n\nHello",
        "Subject: a\nTo: an▮",
        "A\n\ndiff --git a\n+th▮",
    ],
    prose=["Note: one of th▮", "From here on th▮"],
    read_as={
        "To: a\nSubject: Re: one of th▮\nCc: b": "one of th",
        "Subject: one of th▮": "one of th",
        "To: a\n\nof th▮": "of th",
        "To: a\n--text follows this line--\nof th▮": "of th",
        "Hello\n\nTo: th▮": "To: th",
        "> > one\n> > of th▮": "one of th",
    },
)
def test_mail(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("mail", text, expected)


@parametrize_cases(
    silent=[
        "\\newcommand{\\a}\n{one of th▮}",
        "\\newcommand\\a[1][x] % note\n  {one\n\nof th▮}",
        "\\newcommand{\\a}{{{{{{{x}}}}}} \\} one of th▮}",
        "\\newenvironment{a}\n{x}\n{one of th▮}",
        "\\NewDocumentCommand{\\a}{m o}\n{one of th▮}",
        "\\def\\a#1\n{one of th▮}",
        "\\newcommand{\\be}\n{\\begin{equation}}\n\\be th▮",
    ],
    prose=[],
    read_as={
        "\\newcommand{\\a}\n{\\begin{tikzpicture}[scale=2]}\n\nSo th▮": "So th",
        "\\renewcommand*{\\a}[1]%\n  {\\begin{verbatim}}\nSo th▮": "So th",
        "\\newcommand{\\a}{%\n\n\\begin{comment}\n}\nSo th▮": "So th",
        "\\newenvironment{a}\n{\\begin{alltt}}\n{\\iffalse}\nSo th▮": "So th",
        "\\NewDocumentEnvironment{a}{m}\n{$}\n{\\[}\nSo th▮": "So th",
        "\\def\\a\n{\\begin{lstlisting}}\nSo th▮": "So th",
        "\\newcommand{\\a}{x}\n{\\bf So th▮}": "So th",
        "\\newpage\n{\\bf So th▮}": "So th",
        "\\newcommand{\\a}\nSo th▮": "So th",
        "\\newcommand{\\a}{\n\nOne of th▮": "One of th",
        "\\newcommand{\\a}{\n\\begin{document}\nSo th▮": "So th",
    },
)
def test_latex_definitions(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("latex", text, expected)


@parametrize_cases(
    silent=["\\foo{\\cite{th▮} shows that}", "\\foo{a={b}, one th▮}", "\\foo{{a}{th▮}} and so on"],
    prose=[],
    read_as={
        "\\frame{Th▮}": "Th",
        "\\frame{\\frametitle{Aims}\nOne of th▮}": "One of th",
        "\\frame<2>[plain]{\n\\begin{itemize}\n\\item Th▮\n\\end{itemize}}": "Th",
        "So \\only<2->{th▮}": "So th",
        "\\foo{\\cite{a} shows th▮}": "█ shows th",
        "\\foo{See~\\cite[p.~2]{a}, one of th▮": "See █, one of th",
        "\\foo{\\emph{one of th▮}}": "one of th",
        "\\foo{If $x=1$ holds th▮}": "If █ holds th",
        "\\foo{If $x=\n1$ holds th▮}": "If █ █ holds th",
        "\\cite{a} \\foo{one of th▮}": "█ one of th",
    },
)
def test_latex_prose_arguments(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("latex", text, expected)


@parametrize_cases(
    silent=["/* a /* b */ th▮ */", "/* /* /* */ */\n\nth▮", "/* a /*/ b */ th▮", "#f(/* /* */ [th▮] */)"],
    prose=[],
    read_as={"So /* a /* b */ c */ th▮": "So th", "#f(/* /* ) */ */ [So th▮])": "So th"},
)
def test_typst_comments_nest(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("typst", text, expected)


@pytest.mark.parametrize("language", ["rust", "swift", "kotlin", "dart", "c", "javascript"])
def test_block_comments_nest_where_the_language_says_so(language: str) -> None:
    assert_prose_before_cursor(
        language, "/* a /* b */ So th▮ */", SILENT if language in ("c", "javascript") else "So th"
    )


SRT_CUE = "1\n00:00:01,000 --> 00:00:02,500\n"
VTT_CUE = "WEBVTT\n\nintro\n00:01.000 --> 00:02.500 align:start\n"


@parametrize_cases(
    silent=[
        "1▮",
        "1\n00:00:0▮",
        "1\n00:00:01,000 --> 00:00:02,500 X▮",
        "WEBVTT - th▮",
        "\ufeffWEBVTT\nKind: ca▮",
        "WEBVTT\n\nNOTE one\nof th▮",
        "WEBVTT\n\nSTYLE\n::cue { co▮",
        "WEBVTT\n\nin▮\n00:01.000 --> 00:02.500",
        "WEBVTT\n\n00:01.000 --> 00:02.500 al▮",
        f'{SRT_CUE}<font co▮="red">',
        f"{VTT_CUE}<v Ro▮",
    ],
    prose=[],
    read_as={
        f"{SRT_CUE}One of th▮": "One of th",
        f"\ufeff{SRT_CUE}{{\\an8}}<i>One</i> of th▮": "One of th",
        f"{SRT_CUE}It is one\n\n{SRT_CUE}of th▮": "It is one of th",
        f"{SRT_CUE}-Who?\n-One of th▮": "One of th",
        f"{SRT_CUE}1984\nat 10:30 th▮": "1984 at 10:30 th",
        f"{SRT_CUE}NOTE th▮": "NOTE th",
        f"{VTT_CUE}Who? <v Roger>One <00:01.500><c.loud>of</c>&nbsp;th▮": "One of th",
    },
)
def test_subtitles(text: str, expected: str | None) -> None:
    assert_prose_before_cursor("srt", text, expected)


@pytest.mark.parametrize(
    ("language", "path", "expected_language"),
    [
        ("plaintext", "a.SRT", "srt"),
        ("unheard-of", "a.typ", "typst"),
        ("markdown", "a.tex", "markdown"),
        ("plaintext", "a.py", "plaintext"),
        ("skill", "a", "markdown"),
    ],
)
def test_the_path_decides_only_for_plain_text(language: str, path: str, expected_language: str) -> None:
    assert get_markup_for_language(language, PurePath(path)) is get_markup_for_language(expected_language)


@pytest.mark.parametrize("language", ["plaintext", "text", "unheard-of", ""])
def test_plain_text_is_all_prose(language: str) -> None:
    assert_prose_before_cursor(language, "``` $a `b \\c th▮", "``` $a `b \\c th")


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("a/README.MD", "markdown"),
        ("a.qmd", "quarto"),
        ("a.mdx", "markdown.mdx"),
        ("a.b.tex", "plaintex"),
        ("a.txt", "text"),
        (".git/COMMIT_EDITMSG", "git-commit"),
    ],
)
def test_a_path_and_a_language_id_agree(path: str, language: str) -> None:
    assert get_markup_for_path(PurePath(path)) is get_markup_for_language(language)


@pytest.mark.parametrize("path", ["a.py", "Makefile", "md", ""])
def test_other_files_are_not_prose(path: str) -> None:
    assert get_markup_for_path(PurePath(path)) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I met [[Thessaly Vorn]] and [[people/Jean-Luc#Work|him]].", "= Thessaly Vorn = Jean - Luc"),
        ("A `[[code]]` span, an ![[image.png]] and [[unfinished", ""),
        ("```sh\nif [[ -n value ]]; then\n[[table]]\n```\n", ""),
        (
            "---\ntitle: The Vorn survey\nauthor: Ann\naliases: [Vorn, VS]\n---\n",
            "= The Vorn survey = Vorn = VS",
        ),
        ("---\naliases:\n  - Old Vorn\n  - Vorn\ntags:\n  - draft\n---\n", "= Old Vorn = Vorn"),
        ('+++\ntitle = "Vorn’s notes"\n+++\n', "= Vorn's notes"),
        ("Prose.\n\ntitle: Vorn\n", ""),
    ],
)
def test_markdown_terms(text: str, expected: str) -> None:
    markup = get_markup_for_language("markdown")
    assert markup.find_terms(text, markup.mask(text, markup.start)) == expected.split()
