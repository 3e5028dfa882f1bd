"""Applies a markup language's rules to a segment of text. It is independent of the language."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT, Span, fill_newlines, fill_spans

NEVER = "(?!)"  # A pattern that matches nothing.

# A segment is scanned after a placeholder for the preceding text, so that a rule for the start of a line
# can begin with a literal newline wherever the segment was split.
_TOP_OF_FILE = "\x00\n\n"
_AFTER_BLANK_LINE = "\n\n"
_AFTER_LINE = "\n"
_WITHIN_LINE = " "

_BLANK_LINE = re.compile(r"\n[ \t]*+\n")


class MarkupState(NamedTuple):
    """The state that a segment needs from the text before it."""

    context: str = _TOP_OF_FILE
    modes: tuple[str, ...] = ("text",)  # A stack; the last one's rules apply.
    margin: int = 0  # The column at which the text of the current list item starts.
    closer: str = ""  # Inside a block, the pattern that ends it. No rule applies until then.
    delimiter_fill: str = KEPT  # Inside a block, the fill of its opener, which its closer gets too.
    memory: tuple[str, ...] = ()  # Anything else that the language's actions need to store.


type Action = Callable[[re.Match[str], MarkupState], MarkupState]


class Rule(NamedTuple):
    """One construct. Where several match at the same offset, the first listed wins.

    `pattern` is verbose and multi-line, and starts with one literal character: only then does `re`
    skip ordinary prose in its fast loop. It looks past no blank line, unless it starts on one.
    `fill` replaces the match, except for newlines and a group named `prose`.
    `line_end` replaces the newline that ends the line of the match.
    `takes_word` extends the match back over the word before it, as no rule should start with a letter.
    `letter` gives the one letter that the match stands for.
    """

    pattern: str
    fill: str = KEPT
    action: Action | None = None
    line_end: str = KEPT
    takes_word: bool = False
    letter: Callable[[str], str] | None = None


class Mode:
    """Rules that apply together, and the fill for whatever none of them matches.

    `plain_line` only saves time: no rule for the start of a line is tried on a line that starts so.
    """

    def __init__(self, *rules: Rule, fill: str = KEPT, plain_line: str = NEVER) -> None:
        self.rules = rules
        self.fill = fill
        self.plain_line = plain_line

    @cached_property
    def any_rule(self) -> re.Pattern[str]:
        return _compile_union(self.rules, self.plain_line)

    @cached_property
    def any_action(self) -> re.Pattern[str]:
        return _compile_union([rule for rule in self.rules if rule.action], self.plain_line)

    @cached_property
    def rule_by_group(self) -> dict[str | None, tuple[Rule, int | None]]:
        """Maps the last group of a match of `any_rule` to the rule and the index of its `prose` group."""
        groups = self.any_rule.groupindex
        return {f"rule{i}": (rule, groups.get(f"prose{i}")) for i, rule in enumerate(self.rules)}


class Markup:
    """A language, as named modes. A file starts in the mode `text`.

    `find_terms` takes a text and the same masked, and gives tokens worth learning from what is not prose.
    `write_word` takes a word and some nearby text, and gives the word in that text's notation.
    """

    start = MarkupState()

    def __init__(
        self,
        find_terms: Callable[[str, str], list[str]] | None = None,
        write_word: Callable[[str, str], str] | None = None,
        **modes: Mode,
    ) -> None:
        self.find_terms, self.write_word, self._modes = find_terms, write_word, modes

    def mask(self, text: str, state: MarkupState) -> str:
        """Return `text` at the same length, with everything but prose replaced."""
        scan = _Scan(state.context + text, state, self._modes)
        scan.run()
        if not scan.spans:
            return text
        masked = fill_spans(scan.text, scan.spans)
        if scan.newlines:
            masked = fill_newlines(masked, scan.newlines)
        return masked[len(state.context) :]

    def advance(self, text: str, state: MarkupState) -> MarkupState:
        """Return the state after `text`."""
        if not text:
            return state
        text = state.context + text
        # Fast path: one search shows that most segments cannot change the state.
        if state.closer or self._modes[state.modes[-1]].any_action.search(text):
            state = _Scan(text, state, self._modes).run()
        context = _get_context_after(text)
        return state if context == state.context else state._replace(context=context)


class _Scan:
    """One pass over a text, which collects what to replace.

    A newline that ends a block or a mode is scanned again, since the rules for the next line start with it.
    """

    def __init__(self, text: str, state: MarkupState, modes: dict[str, Mode]) -> None:
        self.text = text
        self.spans: list[Span] = []
        self.newlines: dict[int, str] = {}
        self._state = state
        self._modes = modes
        self._position = 0
        self._line_end = -1

    def run(self) -> MarkupState:
        while self._leave_block() if self._state.closer else self._apply_rules():
            pass
        return self._state

    def _leave_block(self) -> bool:
        """Fill the open block. Returns False if it does not end in the text."""
        text, delimiter_fill = self.text, self._state.delimiter_fill
        closer = _compile_pattern(self._state.closer).search(text, self._position)
        start, end = closer.span() if closer else (len(text), len(text))
        self.spans.append((self._position, start, HIDDEN if delimiter_fill == BREAK else delimiter_fill))
        if not closer:
            return False
        if text[end - 1] == "\n":
            end -= 1
            if (
                delimiter_fill == BREAK
                and not _ends_blank_line(text, end)
                and not _BLANK_LINE.match(text, end)
            ):
                self.newlines[end] = BREAK
        self.spans.append((start, end, delimiter_fill))
        self._position, self._state = end, self._state._replace(closer="", delimiter_fill=KEPT)
        return True

    def _apply_rules(self) -> bool:
        """Fill matches until the state changes. Returns False if the text ends first."""
        text, spans, position = self.text, self.spans, self._position
        mode = self._modes[self._state.modes[-1]]
        for match in mode.any_rule.finditer(text, position):
            rule, prose = mode.rule_by_group[match.lastgroup]
            start, end = match.span()
            while rule.takes_word and start > position and text[start - 1].isalpha():
                start -= 1
            state = _apply_action(rule, match, self._state) if rule.action else self._state
            if rule.action and len(state.modes) < len(self._state.modes) and text[end - 1] == "\n":
                end -= 1
            if mode.fill:
                spans.append((position, start, mode.fill))
            if rule.letter:
                spans += ((start, end - 1, rule.fill), (end - 1, end, rule.letter(match[0])))
            elif prose and match.start(prose) >= 0:
                spans += ((start, match.start(prose), rule.fill), (match.end(prose), end, rule.fill))
            else:
                spans.append((start, end, rule.fill))
            if rule.line_end:
                self._fill_line_end(end, rule.line_end)
            position = end
            if state is not self._state:
                self._position, self._state = position, state
                return True
        if mode.fill:
            spans.append((position, len(text), mode.fill))
        return False

    def _fill_line_end(self, position: int, fill: str) -> None:
        if position <= self._line_end:  # Each line is searched once, however many rules match in it.
            return
        self._line_end = self.text.find("\n", position)
        if self._line_end < 0:
            self._line_end = len(self.text)
        else:
            self.newlines[self._line_end] = fill


def _apply_action(rule: Rule, match: re.Match[str], state: MarkupState) -> MarkupState:
    # Matched again on its own, so that the action finds its groups under their own names.
    own_match = _compile_pattern(rule.pattern).match(match.string, match.start())
    assert own_match and rule.action
    state = rule.action(own_match, state)
    return state._replace(delimiter_fill=rule.fill or BREAK) if state.closer else state


def _get_context_after(text: str) -> str:
    if text[-1] != "\n":
        return _WITHIN_LINE
    return _AFTER_BLANK_LINE if _ends_blank_line(text, len(text) - 1) else _AFTER_LINE


def _ends_blank_line(text: str, newline: int) -> bool:
    previous = text.rfind("\n", 0, newline)
    return previous >= 0 and not text[previous:newline].strip("\n \t")


def _compile_union(rules: Sequence[Rule], plain_line: str) -> re.Pattern[str]:
    """Compile one pattern for all `rules`. Each branch ends in an empty group that identifies its rule."""
    branches = [
        re.sub(r"\(\?P[<=]\w+", rf"\g<0>{i}", rule.pattern) + f"(?P<rule{i}>)" for i, rule in enumerate(rules)
    ]
    at_newline = "|".join(branch[2:] for branch in branches if branch.startswith(r"\n")) or NEVER
    others = [branch for branch in branches if not branch.startswith(r"\n")]
    return _compile_pattern("|".join([rf"\n (?!{plain_line}) (?:{at_newline})", *others]))


@lru_cache(maxsize=512)
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.MULTILINE)
