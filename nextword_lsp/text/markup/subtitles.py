"""Subtitles in SubRip (SRT) and WebVTT. Cue boundaries are skipped, since a sentence may span cues."""

from nextword_lsp.text.markup.engine import Action, Markup, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, SKIPPED, SPACE
from nextword_lsp.text.markup.parts import BLANK, EOL, PARAGRAPH_END, until

# A cue's timing line, complete or half-typed, with its settings.
_TIMING = rf"\ufeff? {BLANK} (?: \d++ : \d\d [:.] \d | [\d:.,]++ {BLANK} --> ) .*"


def _switch_mode(mode: str) -> Action:
    return lambda _, state: state._replace(modes=(mode,))


_IN_EVERY_MODE = (
    Rule(rf"\n {_TIMING}", SKIPPED, _switch_mode("cue"), line_end=SKIPPED),
    Rule(rf"\n {BLANK} (?: <[biu]> )? [-–] {BLANK}", BREAK),  # A dash or a voice tag changes the speaker.
    Rule(r"< v [ .] [^<>\n]*+ >", BREAK),
    Rule(r"< /? \w [^<>\n]*+ >", SKIPPED),
    Rule(r"< /? [A-Za-z] [^<>\n]*+ $", HIDDEN),  # A half-typed tag.
    Rule(r"\{ (?: \\ [^{}\n]*+ \}? | /? [biu] \} )", SKIPPED),  # SubRip's style overrides.
    Rule(r"& nbsp;", SPACE),
    Rule(r"& (?: lrm | rlm ) ;", SKIPPED),
    Rule(r"& \#? \w{1,8}+ ;", HIDDEN),
)

MARKUP = Markup(
    text=Mode(
        Rule(r"\n \ufeff? (?: WEBVTT | NOTE | STYLE | REGION ) (?!\S)", BREAK, until(PARAGRAPH_END)),
        # A cue's number or identifier.
        Rule(
            rf"\n (?!{_TIMING}) (?: \ufeff? \d++ {EOL} | {BLANK} \S .*+ (?=\n {_TIMING}) )",
            SKIPPED,
            line_end=SKIPPED,
        ),
        *_IN_EVERY_MODE,
    ),
    cue=Mode(Rule(PARAGRAPH_END, KEPT, _switch_mode("text"), line_end=SKIPPED), *_IN_EVERY_MODE),
)
