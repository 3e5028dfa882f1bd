"""Each source's distribution at one position in a text. It is computed on demand, once for each word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log

from nextword_lsp.neural import NeuralModel
from nextword_lsp.sources.dictionaries.source import Dictionaries
from nextword_lsp.sources.language_models import Language
from nextword_lsp.sources.misspellings import PROBABLE_SCORE, find_intended_word
from nextword_lsp.sources.ngram import NextTokenDistribution
from nextword_lsp.sources.open_documents.cache import CacheModel
from nextword_lsp.sources.open_documents.window import Window
from nextword_lsp.sources.right_context import RightContext
from nextword_lsp.sources.workspace.client import Workspace
from nextword_lsp.text.case import SENTENCE_ENDS, CasePosition, get_case_position
from nextword_lsp.text.tokens import BOUNDARY, SYMBOL

_MAX_CLOSING_WORDS = 4
_EPSILON = 1e-9


@dataclass(frozen=True)
class Sources:
    """The sources of candidates. Only the language's n-gram model is always present."""

    language: Language
    window: Window | None
    workspace: Workspace | None
    neural: NeuralModel | None
    dictionaries: Dictionaries


class PredictionContext:
    """The tokens on both sides of a word, and each source's distribution between them."""

    def __init__(
        self, sources: Sources, tokens: Sequence[str], following: Sequence[str], text: str, is_title: bool
    ) -> None:
        """`text` is the prose before the word, for the neural model. `is_title` means title case."""
        self.sources, self.following, self.text, self._is_title = sources, following, text, is_title
        self.ngrams, self.profile = sources.language.ngrams, sources.language.profile
        self.tokens = tokens = _strip_trailing_symbols(tokens)
        self.previous = tokens[-1] if tokens else BOUNDARY
        self.position = get_case_position(tokens, is_title)

    @cached_property
    def model(self) -> NextTokenDistribution:
        return NextTokenDistribution(
            self.ngrams, self._corrected_tokens, self.position is CasePosition.INSIDE
        )

    @cached_property
    def workspace(self) -> NextTokenDistribution | None:
        workspace = self.sources.workspace
        is_inside = self.position is CasePosition.INSIDE
        return NextTokenDistribution(workspace.ngrams, self.tokens, is_inside) if workspace else None

    @cached_property
    def cache(self) -> CacheModel | None:
        window = self.sources.window
        return CacheModel(window, self.tokens, self.following, self.model) if window else None

    @cached_property
    def right_context(self) -> RightContext | None:
        return (
            RightContext(self.ngrams.model, self._corrected_tokens, self.following)
            if self.following
            else None
        )

    @cached_property
    def follows_dialogue(self) -> bool:
        """Whether the last tokens are a question or an exclamation in quotes, which began a sentence."""
        if self.position is not CasePosition.AFTER_SPEECH:
            return False
        start = max((index for index, token in enumerate(self.tokens) if token == "“"), default=0)
        return not start or self.tokens[start - 1] in SENTENCE_ENDS

    @cached_property
    def closing_words(self) -> frozenset[str]:
        """The words that continue a letter's closing, if the paragraph so far is the start of one."""
        *head, line = " ".join(self.tokens[-_MAX_CLOSING_WORDS:]).split(f"{BOUNDARY} ")
        if not head:
            return frozenset()
        start = f"{line.lower()} "
        return frozenset(
            each.removeprefix(start).split()[0] for each in self.profile.closings if each.startswith(start)
        )

    @cached_property
    def _corrected_tokens(self) -> list[str]:
        """The tokens that the n-gram model reads, with its own words in place of likely misspellings."""
        return [*map(self._correct_token, self.tokens[1 - self.ngrams.model.order :])]

    def _correct_token(self, token: str) -> str:
        if not token[-1].islower() or self.is_recognized(token):
            return token
        word, score = find_intended_word(token.lower(), token[0].isupper(), self.ngrams)
        return word if score > PROBABLE_SCORE else token

    def with_following(self, following: Sequence[str]) -> PredictionContext:
        """Return this context with other tokens after the word."""
        return PredictionContext(self.sources, self.tokens, following, self.text, self._is_title)

    def advance(self, *tokens: str) -> PredictionContext:
        """Return the context after `tokens` have been written."""
        text = self.text
        for token in tokens:
            text = f"{text if token[0].isalpha() else text.removesuffix(' ')}{token} "
        return PredictionContext(self.sources, (*self.tokens, *tokens), self.following, text, self._is_title)

    def restrict_to_trigram(self, word: str) -> PredictionContext:
        """Return this context without other documents, unless they share the trigram ending in `word`."""
        sources, window = self.sources, self.sources.window
        has_other_documents = sources.workspace or (window and len(window.document_ends) > 1)
        if not has_other_documents or any(
            source and source.has_trigram(word.lower()) for source in (self.cache, self.workspace)
        ):
            return self
        isolated = replace(sources, window=window and window.isolate(), workspace=None)
        return PredictionContext(isolated, self.tokens, self.following, self.text, self._is_title)

    def is_known(self, word: str) -> bool:
        """Whether the model has `word`, or its spelling in the other dialect."""
        vocabulary, variant = self.ngrams.vocabulary, self.profile.dialects.variants.get(word)
        return word in vocabulary or (variant is not None and variant.counterpart in vocabulary)

    def is_recognized(self, word: str) -> bool:
        """Whether the model or a dictionary has `word`."""
        return self.is_known(word) or word.lower() in self.sources.dictionaries

    def get_speech_tag_log_ratio(self, word: str) -> float:
        """Return the log of how much likelier `word` is after a quotation's comma than after its period."""
        model, word_id = self.ngrams.model, self.ngrams.vocabulary.get_id(word)
        as_tag, as_sentence = (
            model.compute_probability(model.encode_context([mark, "”"]), word_id) + _EPSILON for mark in ",."
        )
        return log(as_tag / as_sentence)

    def count_uses(self, word: str) -> int:
        """Count the user's uses of the lower-case `word`. An open document may be in the workspace too."""
        workspace, window = self.sources.workspace, self.sources.window
        return max(window.get_count(word) if window else 0, workspace.get_count(word) if workspace else 0)


def _strip_trailing_symbols(tokens: Sequence[str]) -> Sequence[str]:
    """Drop the emoji after a sentence, since the end of the sentence predicts the next word better."""
    end = len(tokens)
    while end and tokens[end - 1] == SYMBOL:
        end -= 1
    return tokens[:end] if not end or tokens[end - 1] in SENTENCE_ENDS else tokens
