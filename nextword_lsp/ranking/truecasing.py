"""The surface form of a ranked word. The user's own case and dialect come before the model's."""

from functools import cached_property

from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.neural import NeuralPrediction
from nextword_lsp.ranking.context import PredictionContext
from nextword_lsp.text.case import CasePosition, apply_case, is_all_caps, remove_positional_capital
from nextword_lsp.text.markup import BREAK
from nextword_lsp.text.tokens import BOUNDARY

_MODEL_VOTES = 2.5  # So a common word that was capitalized once or twice, as in a heading, stays lower case.
_MIN_OVERRIDE_CERTAINTY = 0.8  # To capitalize a word whose prefix is in lower case.
_MAX_SALUTATION_LINE = 20  # Addresses and a subject may precede it.


class Truecaser:
    """Converts lower-case words to their surface forms in one context."""

    def __init__(self, context: PredictionContext) -> None:
        self._context = context

    def apply_case(self, word: str, prefix: str, prediction: NeuralPrediction | None) -> str:
        """Return `word` with its capitals. `prediction` is the neural model's."""
        context, position = self._context, self._context.position
        is_speech_tag = position is CasePosition.AFTER_SPEECH and context.get_speech_tag_log_ratio(word) > 0
        if is_speech_tag or self._follows_salutation:
            position = CasePosition.INSIDE
        form = self._get_mid_sentence_form(word, prefix, prediction)
        if word in context.profile.formal_pronouns and self._is_formal:
            form = word.capitalize()
        form = apply_case(form, prefix, position)
        return f"{form}'" if form in context.profile.apocopes and "”" not in context.following[:1] else form

    def respell(self, word: str, prefix: str) -> str:
        """Return the lower-case `word` in the user's dialect, or a name with its diacritics."""
        context, dialects = self._context, self._context.profile.dialects
        _, stem, enclitic = context.profile.split_clitics(word)
        if stem in dialects.variants:
            preferred = dialects.respell(stem, self._variant_counts, context.sources.language.dialect_side)
            contradicts_prefix = word.startswith(prefix) and not (preferred + enclitic).startswith(prefix)
            return word if contradicts_prefix else preferred + enclitic
        window = context.sources.window
        return (window and window.find_accented_name(word)) or word

    @cached_property
    def _variant_counts(self) -> list[dict[str, int]]:
        """The counts of regional spellings in this document, in all open documents, and in the workspace."""
        window, workspace = self._context.sources.window, self._context.sources.workspace
        table = self._context.profile.dialects
        return [
            *(window.count_words(table.variants.keys()) if window else [{}]),
            *([workspace.count_variants(table)] if workspace else []),
        ]

    @cached_property
    def _follows_salutation(self) -> bool:
        """Whether the word starts the line after a salutation and its comma, and continues that sentence."""
        context = self._context
        if not context.profile.continues_after_salutation or context.previous != BOUNDARY:
            return False
        line = " ".join(context.tokens).rstrip(f" {BOUNDARY}").rpartition(f"{BOUNDARY} ")[2]
        return line.endswith(",") and context.profile.is_salutation(line)

    @cached_property
    def _is_formal(self) -> bool:
        """Whether this document mostly capitalizes `formal_pronouns`. A formal salutation is one use."""
        profile, window = self._context.profile, self._context.sources.window
        if not window:
            return False
        lower_count, capitalized_count = (
            int(window.own_counts[1].take(window.lexicon.get_ids([*forms])).sum())
            for forms in (profile.formal_pronouns, map(str.capitalize, profile.formal_pronouns))
        )
        lines = window.texts[0][: window.cursor_offset].split(BREAK, _MAX_SALUTATION_LINE)[
            :_MAX_SALUTATION_LINE
        ]
        return (
            capitalized_count + any(profile.is_formal_salutation(line.strip()) for line in lines)
            > 2 * lower_count
        )

    def _get_mid_sentence_form(self, word: str, prefix: str, prediction: NeuralPrediction | None) -> str:
        context, window = self._context, self._context.sources.window
        if "'" in prefix and not context.is_known(word):
            elision, stem, enclitic = context.profile.split_clitics(word)
            return elision + self._get_mid_sentence_form(stem, "", None) + enclitic
        votes: dict[str, float] = dict(window.count_surface_forms(word)) if window else {}
        if prefix[:1].islower() and word in votes:
            return word
        form, certainty = self._get_model_form(word)
        if prefix[:1].islower() and certainty < _MIN_OVERRIDE_CERTAINTY and not votes:
            return word
        if is_all_caps(form) and form not in votes and window and window.get_count(word):
            form = word  # The user has used it, and not as an acronym.
        if prediction and (neural_form := self._get_neural_form(word, prediction)):
            is_attested = neural_form in (*votes, form) or (
                not votes and neural_form in (word, word.capitalize())
            )
            if is_attested and (not prefix[:1].islower() or neural_form != word):
                return neural_form
        if not context.cache or votes.keys() <= {form}:
            return form
        if nearest_form := context.cache.find_surface_form(word):
            return nearest_form
        if form == word and certainty:
            votes[form] = votes.get(form, 0) + _MODEL_VOTES * max(2 * certainty - 1, 0)
        return max(votes, key=votes.__getitem__)

    def _get_model_form(self, word: str) -> tuple[str, float]:
        """Return the usual surface form of `word`, and its relative frequency."""
        general, workspace = self._context.ngrams, self._context.sources.workspace
        models = [general]
        if workspace:
            models.insert(0 if workspace.get_count(word) > 2 * _MODEL_VOTES else 1, workspace.ngrams)
        for model in models:
            vocabulary = model.vocabulary
            if (word_id := vocabulary.get_id(word)) != UNKNOWN_ID:
                if exception := vocabulary.get_case_exception(self._context.previous, word_id):
                    return exception, 1
                form, rate = (
                    vocabulary.get_surface_form(word_id),
                    vocabulary.capital_shares.item(word_id) / 255,
                )
                is_certain = model is not general or (form != word and not form[0].isupper())
                return form, 1 if is_certain else max(rate, 1 - rate)
        if (
            variant := self._context.profile.dialects.variants.get(word)
        ) and variant.counterpart in general.vocabulary:
            base = variant.counterpart
        else:  # A compound has the case of its head.
            heads = (
                word[index:] for index in range(3, len(word) - 3) if self._context.profile.linking_elements
            )
            base = next((head for head in heads if head in general.vocabulary), "")
        form, certainty = self._get_model_form(base) if base else ("", 0)
        return word.capitalize() if form.istitle() else word, certainty

    def _get_neural_form(self, word: str, prediction: NeuralPrediction) -> str:
        forms = [
            form
            for form in prediction.word_probabilities
            if form.lower() == word and form not in prediction.estimated_words
        ]
        form = max(forms, key=prediction.word_probabilities.__getitem__, default="")
        is_positional_capital = (
            self._context.position is not CasePosition.INSIDE and remove_positional_capital(form) != form
        )
        return "" if is_positional_capital else form
