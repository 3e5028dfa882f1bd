"""What may never be offered, however likely it is."""

import regex

from nextword_lsp.arrays import find_top_k
from nextword_lsp.neural import NeuralPrediction
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.ranking.word_filter import WordFilter
from nextword_lsp.sources.misspellings import CONCLUSIVE_SCORE, PROBABLE_SCORE, find_intended_word
from nextword_lsp.text.tokens import matches_prefix, tokenize

# A prefix means a sensitive word if it has this length, and such words have this fraction of its mass.
_MIN_SENSITIVE_PREFIX_LENGTH, _MIN_SENSITIVE_FRACTION = 4, 0.75
_MIN_NEURAL_PREFIX_LENGTH, _MIN_NEURAL_POSTERIOR, _MIN_NEURAL_PROBABILITY = 2, 0.1, 2e-5
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}']*")


class Policy:
    """The vetoes in one context. Words and prefixes are in lower case."""

    def __init__(self, context: PredictionContext, word_filter: WordFilter) -> None:
        self._context, self._word_filter, self._language = context, word_filter, context.sources.language

    def allows(self, word: str, prefix: str, prediction: NeuralPrediction | None, stem: str = "") -> bool:
        """Whether `word` may be offered. `prediction` is the neural model's. `stem` is a formed word's."""
        if stem and self._is_listed(stem, ""):
            return False
        stem = stem or self._get_stem(word, prefix)
        return not (
            self._is_listed(word, prefix)
            or word in self._context.profile.misspellings
            or (self._is_unsupported(stem) and not self._language.is_only_model)
            or self._is_unattested(stem, prefix, prediction)
        )

    def allows_inline(self, word: str, prefix: str) -> bool:
        """Whether an allowed `word` may also be ghost text."""
        return not (self._is_unsupported(self._get_stem(word, prefix)) or self._guesses_gender(word, prefix))

    def truncate_span(self, word: str, continuation: str) -> str:
        """Return the `continuation` of `word` up to its first blocked, offensive or sensitive word."""
        for match in _WORD.finditer(continuation):
            head = continuation[: match.start()]
            policy = Policy(self._context.advance(*tokenize(word + head)), self._word_filter)
            if policy._is_listed(match[0].lower(), ""):
                return head.rstrip(" -.")
        return continuation

    def _get_stem(self, word: str, prefix: str) -> str:
        is_affixed = "'" in prefix and not self._context.is_known(word)
        return self._context.profile.split_clitics(word)[1] if is_affixed else word

    def _is_listed(self, word: str, prefix: str) -> bool:
        word_filter, tokens, code = self._word_filter, self._context.tokens, self._language.code
        if word_filter.is_blocked(word, tokens) or word_filter.is_offensive(word, code):
            return True
        return word_filter.is_sensitive(word, code, tokens) and not self._is_sensitive_word_intended(
            word, prefix
        )

    def _is_sensitive_word_intended(self, word: str, prefix: str) -> bool:
        """Whether this document uses the sensitive `word` in the same way, or `prefix` is unambiguous."""
        context, window, code = self._context, self._context.sources.window, self._language.code
        if self._word_filter.is_sensitive(word, code):
            if window and window.get_own_count(word):
                return True
        elif context.cache and context.cache.has_bigram(word):
            return True
        if len(prefix) < _MIN_SENSITIVE_PREFIX_LENGTH or not matches_prefix(word, prefix):
            return False
        id_range, _ = context.ngrams.match_prefix(prefix)
        unigrams = context.ngrams.model.unigrams[id_range]
        sensitive_mass = sum(
            unigrams.item(index)
            for index in find_top_k(unigrams, 20).tolist()
            if self._word_filter.is_sensitive(
                context.ngrams.get_word(id_range.start + index), code, context.tokens
            )
        )
        return bool(sensitive_mass >= _MIN_SENSITIVE_FRACTION * unigrams.sum())

    def _is_unsupported(self, word: str) -> bool:
        """In a language that has no model, only the user's own words are candidates."""
        return self._language.is_unsupported and not (
            self._context.count_uses(word) or word in self._context.sources.dictionaries
        )

    def _is_unattested(self, word: str, prefix: str, prediction: NeuralPrediction | None) -> bool:
        """Whether an unknown `word` may be another document's secret, a misspelling or a neural invention."""
        context, window = self._context, self._context.sources.window
        if context.is_recognized(word):
            return False
        use_count = context.count_uses(word)
        is_attested = (
            use_count > 1
            or self._is_name(word)
            or (window and window.get_own_count(word))
            or _is_predicted(word, prefix, prediction)
        )
        return not is_attested or self.is_misspelling(word, use_count)

    def is_misspelling(self, word: str, use_count: int) -> bool:
        """Whether the unknown `word` misspells a known one. Repetition excuses a name, and little else."""
        is_name, is_repeated = self._is_name(word), use_count > 1
        if is_repeated and (is_name or self._language.is_unsupported):
            return False
        # A word that has only started sentences may be a name too.
        window = self._context.sources.window
        is_positional = bool(window and window.get_count(word) and not window.count_surface_forms(word))
        score = find_intended_word(word, is_name or is_positional, self._context.ngrams).score
        return score > (CONCLUSIVE_SCORE if is_repeated else PROBABLE_SCORE)

    def _is_name(self, word: str) -> bool:
        window, workspace = self._context.sources.window, self._context.sources.workspace
        return bool(
            (window and window.count_surface_forms(word).keys() - {word})
            or (workspace and workspace.is_name(word))
        )

    def _guesses_gender(self, word: str, prefix: str) -> bool:
        """Whether `word` is a gendered pronoun, and the last person mentioned is not of that gender."""
        profile, word = self._context.profile, word.partition("'")[0]
        if word not in profile.male_pronouns and word not in profile.female_pronouns:
            return False
        is_male = word in profile.male_pronouns
        opposites = profile.female_pronouns if is_male else profile.male_pronouns
        if not any(opposite.startswith(prefix) for opposite in opposites):
            return False
        for token in reversed(self._context.tokens):
            if (token := token.lower().partition("'")[0]) in profile.male_pronouns | profile.male_nouns:
                return not is_male
            if token in profile.female_pronouns | profile.female_nouns:
                return is_male
        return True


def _is_predicted(word: str, prefix: str, prediction: NeuralPrediction | None) -> bool:
    """Whether the neural model expected `word` before `prefix` was typed. It can complete any prefix."""
    if not prediction or len(prefix) < _MIN_NEURAL_PREFIX_LENGTH:
        return False
    surface_forms = {word, word.capitalize(), word.upper()}.difference(prediction.estimated_words)
    posterior = sum(prediction.word_probabilities.get(surface_form, 0) for surface_form in surface_forms)
    return (
        posterior >= _MIN_NEURAL_POSTERIOR
        and posterior * prediction.prefix_probability >= _MIN_NEURAL_PROBABILITY
    )
