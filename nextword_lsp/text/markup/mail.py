"""Mail, with or without its headers, as a mail program hands it to an editor."""

import re
from email.utils import getaddresses

from nextword_lsp.languages.profile import DEFAULT_LANGUAGE, PROFILES
from nextword_lsp.text.markup.engine import Markup, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN
from nextword_lsp.text.markup.parts import (
    BULLET,
    CODE_SPANS,
    EOL,
    PARAGRAPH_END,
    QUOTE,
    TOP,
    pop,
    push,
    until,
)

# A body may well start with "Note:", so only these open the headers.
_FIRST_HEADER = r"""(?i: from | to | b?cc | date | sender | (?:in-)?reply-to | return-path | received
                       | delivered-to | references | message-id | mime-version | (?:content|x)-[\w-]++ ) :"""
_MBOX_LINE = r"From [ ] \S++ [ ]++ (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) [ ]"
_SUBJECT = r"(?i: subject: (?: [ ]*+ (?:re|fwd?): )*+ ) (?P<prose> .* (?: \n [ \t]++ \S .* )*+ )"

_PROFILE = PROFILES[DEFAULT_LANGUAGE]
_ADDRESSEES = re.compile(r"(?im)^(?:to|cc):(.*(?:\n[ \t]+.*)*)")
_NAME = re.compile(r"[^\W\d_][\w'’-]+")


def _build_greetings(text: str, prose: str) -> list[str]:
    """Return the tokens of a greeting for each addressee in the headers.

    An address may be hidden in `text`, because it is shaped like a key.
    """
    headers = (match[1] for match in _ADDRESSEES.finditer(text) if prose[match.start()] in (HIDDEN, BREAK))
    fields = [re.sub(f"{HIDDEN}+", "<a@b>,", header).rstrip(", ") for header in headers]
    tokens = []
    for name, _ in getaddresses([re.sub(r",\s*,", ",", field) for field in fields]):
        if words := _NAME.findall(" ".join(reversed(name.split(",")))):  # As in "Adeyemi, Oluwaseun".
            tokens += [_PROFILE.informal_greeting, words[0], ",", _PROFILE.formal_greeting, *words, ","]
    return tokens


MARKUP = Markup(
    find_terms=_build_greetings,
    text=Mode(
        Rule(rf"{TOP} {_SUBJECT}", BREAK, push("headers"), line_end=BREAK),
        Rule(rf"{TOP} (?: {_FIRST_HEADER} | {_MBOX_LINE} )", HIDDEN, push("headers")),
        Rule(r"\n diff [ ] --git [ ]", BREAK, until(r"\n (?=--[ ]$)")),
        Rule(r"\n -----BEGIN [ ] (?!PGP[ ]SIGNED) .*", BREAK, until(r"\n -----END .*")),
        Rule(rf"\n [ >]*+ --++ {EOL}", BREAK),
        BULLET,
        QUOTE,
        *CODE_SPANS,
    ),
    headers=Mode(
        Rule(rf"\n {_SUBJECT}", BREAK, line_end=BREAK),
        Rule(PARAGRAPH_END, BREAK, pop),
        Rule(r"\n --text[ ]follows[ ]this[ ]line--", BREAK, pop),  # Emacs writes this for the blank line.
        fill=HIDDEN,
    ),
)
