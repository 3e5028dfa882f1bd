"""`try`: type in the terminal with live suggestions."""

import argparse
import sys
from dataclasses import replace

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import Suggestion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import DummyHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.styles import Style

from nextword_lsp import Predictor, neural
from nextword_lsp.cli.options import add_suggestion_arguments, open_predictor, read_standard_input
from nextword_lsp.numbered import BACKSPACE, ESCAPE, PICK_KEYS, TAKE_BACK, NumberedInput
from nextword_lsp.ranking.strip import Strip
from nextword_lsp.text.cursor import build_insert_text, split_word_at_cursor

_SAMPLE_TEXT = "Thank you very much for your "
_HELP = "Tab accepts the grey text or the first suggestion, Alt+1 to Alt+9 any suggestion."
_NUMBERED_HELP = "A digit writes its word and a space. To type a number, press Esc first."
_COMMON_HELP = "Ctrl-L suggests a clause, Ctrl-Z takes back an accept, Ctrl-D exits. Nothing is saved."
_NEURAL_HINT = "For better results: nextword-lsp neural install (in a clone: python3 run.py neural install)"
_ESCAPE_TIMEOUT_SECONDS = 0.05  # For the rest of an escape sequence.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_suggestion_arguments(parser)
    parser.add_argument("--numbered", action="store_true", help="use numbered mode: one digit inserts a word")


def run_command(arguments: argparse.Namespace) -> None:
    with open_predictor(arguments) as predictor:
        if sys.stdin.isatty() and sys.stdout.isatty():
            recommend_neural = arguments.neural is None and not arguments.model
            InteractivePrompt(predictor, arguments.n, recommend_neural, arguments.numbered).run_loop()
            return
        lines = [] if sys.stdin.isatty() else read_standard_input().split("\n")
        for line in list(filter(str.strip, lines)) or [_SAMPLE_TEXT]:
            words = (suggestion.word for suggestion in predictor.suggest(line, arguments.n))
            print(f"{line}▮  {' | '.join(words)}")


class InteractivePrompt:
    """A prompt with inline completions, or in numbered mode without, and suggestions in its footer."""

    def __init__(
        self, predictor: Predictor, limit: int, recommend_neural: bool = True, is_numbered: bool = False
    ) -> None:
        self._predictor, self._limit, self._is_numbered = predictor, limit, is_numbered
        self.history_text = ""  # The submitted paragraphs, which the predictor learns from.
        self._input = NumberedInput(self._get_strip)
        self._last_text = ""  # The whole text after the last key that `_input` handled.
        self._drawn_text = ""  # The text before the cursor when the footer was last drawn.
        self._drawn_strip: Strip | None = None
        self._shows_neural_hint = recommend_neural and not neural.get_status().is_ready
        bindings = KeyBindings()
        bindings.add("c-d")(lambda event: event.app.exit(exception=EOFError))
        bindings.add("tab")(self._accept_top)
        bindings.add("c-l")(lambda _: self._show_ghost_text(is_invoked=True))
        bindings.add("c-z")(lambda _: self._press_key(TAKE_BACK))
        bindings.add("backspace")(lambda _: self._press_key(BACKSPACE))
        bindings.add(Keys.Any)(
            lambda event: self._press_key(event.data) if event.data.isprintable() else None
        )
        if is_numbered:
            bindings.add("escape", eager=True)(lambda _: self._press_key(ESCAPE))
        for digit in PICK_KEYS:
            bindings.add("escape", digit)(lambda event: self._accept_rank(int(event.data) - 1))
        self._session: PromptSession[str] = PromptSession(
            "> ",
            history=DummyHistory(),
            key_bindings=bindings,
            bottom_toolbar=self.render_footer,
            style=Style.from_dict({"bottom-toolbar": "noreverse", "number": "ansibrightblack"}),
        )
        self._session.app.ttimeoutlen = _ESCAPE_TIMEOUT_SECONDS
        self._buffer = self._session.default_buffer
        self._buffer.on_cursor_position_changed += lambda _: self._handle_cursor_move()

    def run_loop(self) -> None:
        print(_NUMBERED_HELP if self._is_numbered else _HELP, _COMMON_HELP, sep="\n")
        try:
            while True:
                self.history_text += self._session.prompt().rstrip() + "\n\n"
                self._input = NumberedInput(self._get_strip)
        except EOFError, KeyboardInterrupt:
            return

    def render_footer(self) -> StyleAndTextTuples:
        """Format the suggestions, and the installation hint if the neural model is missing."""
        self._drawn_text, self._drawn_strip = self._input.text, self._input.strip
        fragments: StyleAndTextTuples = []
        for rank, word in enumerate(self._get_suggested_words(), 1):
            fragments += ("class:number", f"  {rank} "), ("bold", word)
        return [*fragments, ("class:number", f"\n  {_NEURAL_HINT}")] if self._shows_neural_hint else fragments

    def _get_strip(self, text: str) -> Strip | None:
        row_count = min(self._limit, len(PICK_KEYS)) if self._is_numbered else 0
        after = self._buffer.document.text_after_cursor
        return self._predictor.get_strip(self.history_text + text, row_count, after)

    def _get_suggested_words(self) -> list[str]:
        if self._is_numbered:
            return self._input.labels
        document = self._buffer.document
        before, after = self.history_text + document.text_before_cursor, document.text_after_cursor
        return [suggestion.word for suggestion in self._predictor.suggest(before, self._limit, after)]

    def _show_ghost_text(self, is_invoked: bool = False) -> None:
        if (is_invoked or not self._is_numbered) and self._buffer.document.is_cursor_at_the_end:
            text = self._predictor.ghost(self.history_text + self._buffer.text, is_invoked=is_invoked)
            self._buffer.suggestion = Suggestion(text) if text else None

    def _press_key(self, key: str) -> None:
        if key in PICK_KEYS and self._input.strip is not self._drawn_strip:
            # Keys have outrun the footer. Its rows hold only while the same word is being typed.
            text, strip = self._input.text, self._drawn_strip
            typed = text[len(self._drawn_text) :] if text.startswith(self._drawn_text) else ""
            self._input.strip = (
                replace(strip, prefix=strip.prefix + typed) if strip and typed.isalpha() else None
            )
        self._input.press_key(key)
        self._update_buffer()

    def _accept_top(self, _: KeyPressEvent) -> None:
        if suggestion := self._buffer.suggestion:
            self._input.accept_text(suggestion.text)
            self._update_buffer()
        else:
            self._accept_rank(0)

    def _accept_rank(self, rank: int) -> None:
        for word in self._get_suggested_words()[rank : rank + 1]:
            after = self._buffer.document.text_after_cursor
            prefix, suffix = split_word_at_cursor(self._input.text, after)
            if after:
                self._buffer.delete_before_cursor(len(prefix))
                self._buffer.insert_text(build_insert_text(word, prefix, suffix, after[len(suffix) :]))
            else:
                self._input.accept_text(word, len(prefix))
                self._update_buffer()

    def _update_buffer(self) -> None:
        self._last_text = self._input.text + self._buffer.document.text_after_cursor
        self._buffer.document = Document(self._last_text, len(self._input.text))
        self._show_ghost_text()

    def _handle_cursor_move(self) -> None:
        """Follow a key that `NumberedInput` does not handle. A move deletes the pending space."""
        previous, document = self._input, self._buffer.document
        if document.text_before_cursor == previous.text:
            return
        text, position = document.text, document.cursor_position
        if previous.is_space_pending and text == self._last_text:
            text = previous.text[:-1] + text[len(previous.text) :]
            position -= position >= len(previous.text)
        self._input = NumberedInput(self._get_strip, text[:position])
        self._buffer.document = Document(text, position)
