"""Letter case: the case that a position requires, and the evidence that a word's case gives."""

from collections.abc import Sequence
from enum import Enum, auto

from nextword_lsp.languages.profile import ALL_LANGUAGES
from nextword_lsp.text.tokens import ABBREVIATION_DOT, BOUNDARY, SYMBOL, to_lower_case

SENTENCE_ENDS = frozenset({BOUNDARY, ".", "!", "?"})
_TRANSPARENT = frozenset({"“", "”", "(", ")", "¿", "¡", SYMBOL})
# After these a capital may be positional, so it is no evidence of the word's own case.
UNCERTAIN_CASE_AFTER = SENTENCE_ENDS | _TRANSPARENT | {":", "…", "—", ABBREVIATION_DOT}
_MIN_ALL_CAPS_LETTERS = 8  # Fewer capitals in a row, in the middle of a paragraph, may be acronyms.


class CasePosition(Enum):
    """The effect of a word's position on its case."""

    INSIDE = auto()
    SENTENCE_START = auto()
    AFTER_SPEECH = auto()  # After “…?” comes a new sentence or a speech tag.
    TITLE = auto()
    CAPITALS = auto()


def get_case_position(context: Sequence[str], in_title: bool = False) -> CasePosition:
    """Return the position of the word that follows the tokens of `context`."""
    if _ends_in_all_caps(context):
        return CasePosition.CAPITALS
    if tuple(context[-2:]) in (("?", "”"), ("!", "”")):
        return CasePosition.AFTER_SPEECH
    opens_speech = tuple(context[-2:]) in ((",", "“"), (":", "“"))
    last = next((token for token in reversed(context) if token not in _TRANSPARENT), BOUNDARY)
    if opens_speech or last in SENTENCE_ENDS:
        return CasePosition.SENTENCE_START
    return CasePosition.TITLE if in_title else CasePosition.INSIDE


def is_all_caps(word: str) -> bool:
    """Whether `word` has several letters, all in upper case."""
    return word.isupper() and sum(map(str.isalpha, word)) > 1


def apply_case(surface_form: str, prefix: str, position: CasePosition) -> str:
    """Case the mid-sentence `surface_form` for `position`. Capitals in `prefix` are kept."""
    surface_form = surface_form.replace("i\u0307", "i")  # The result of `str.lower` for İ.
    if prefix[1:].islower() and is_all_caps(surface_form) and prefix[0].isupper():
        return surface_form.capitalize()
    is_all_caps_context = position is CasePosition.CAPITALS and prefix == prefix.upper()
    if is_all_caps_context or (is_all_caps(prefix) and not surface_form.startswith(prefix)):
        return surface_form.upper()
    if not prefix:
        needs_capital = position in (CasePosition.SENTENCE_START, CasePosition.AFTER_SPEECH) or (
            position is CasePosition.TITLE and surface_form not in ALL_LANGUAGES.minor_words
        )
        return (
            surface_form[0].title() + surface_form[1:]
            if needs_capital and surface_form[:2].islower()
            else surface_form
        )
    if prefix.islower():
        return surface_form
    head = (
        letter
        if not typed_letter.isupper()
        else typed_letter
        if to_lower_case(typed_letter) == letter
        else letter.title()
        for typed_letter, letter in zip(prefix, surface_form, strict=False)
    )
    return "".join(head) + surface_form[len(prefix) :]


def remove_positional_capital(word: str) -> str:
    """Remove the capital of a word seen only at sentence starts. "McCoy" keeps its own."""
    is_pronoun = word.partition("'")[0] in ALL_LANGUAGES.one_letter_pronouns
    return word.lower() if word[1:].islower() and not is_pronoun else word


def extract_case_evidence(tokens: Sequence[str]) -> list[str]:
    """Return each token, or "" where a sentence start or an all-caps line may explain its case."""
    return [
        ("" if previous in UNCERTAIN_CASE_AFTER else token)
        if token.islower()
        else _get_case_evidence(previous, token, following)
        for previous, token, following in zip((BOUNDARY, *tokens), tokens, (*tokens[1:], ""), strict=False)
    ]


def _get_case_evidence(previous: str, token: str, following: str) -> str:
    if token.isupper() and (is_all_caps(previous) or is_all_caps(following)):
        return ""
    return (
        ""
        if previous in UNCERTAIN_CASE_AFTER and remove_positional_capital(token) == token.lower()
        else token
    )


def _ends_in_all_caps(context: Sequence[str]) -> bool:
    """Whether `context` ends in upper case: two words that start a paragraph, or a longer run."""
    run: list[str] = []
    for token in reversed(context):
        if token == BOUNDARY:
            break
        if token[0].isalpha() and not token.isupper():
            return len(run) >= 3 and len("".join(run)) >= _MIN_ALL_CAPS_LETTERS and "," not in context[-4:]
        if token[0].isalpha():
            run.append(token)
    return len(run) >= 2 and any(map(is_all_caps, run))
