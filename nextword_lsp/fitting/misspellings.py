"""A poor speller for the mixer's examples: real misspellings, and others drawn from the error model."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import OSA

from nextword_lsp.evaluation.keystrokes import WORD
from nextword_lsp.spelling.error_model import END, MAX_RULE_LENGTH, START, load_rules
from nextword_lsp.spelling.keys import convert_to_keys, get_phonetic_key

_REAL_PROBABILITY = 0.7  # Of using a real misspelling, if the word has one.
_MISSED_SPACE_PROBABILITY, _MAX_JOINED_LENGTH = 0.25, 3  # After a word of at most that length.
_EDIT_COUNTS = (1, 1, 1, 2, 2, 3)
_DRAW_COUNTS = (1, 4, 12)  # The first draw that sounds like the word is kept, or else the last.
_HOMOPHONE_PROBABILITY, _MAX_HOMOPHONE_EDITS, _MIN_HOMOPHONE_COUNT = 0.25, 2, 20
_MIN_WORD_LENGTH = 3


class Misspeller:
    """Misspells words. `misspellings` holds pairs of a typed and an intended text, in lower case."""

    def __init__(self, misspellings: Iterable[tuple[str, str]] = ()) -> None:
        self._real: dict[str, list[str]] = defaultdict(list)
        for typed, intended in misspellings:
            if WORD.fullmatch(typed):
                self._real[intended].append(typed)
        self._rules: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for typed, rates in load_rules().rates.items():
            for intended, rate in rates.items():
                self._rules[intended].append((typed, rate))
        self._by_sound: dict[str, list[str]] = defaultdict(list)

    def learn_homophones(self, text: str) -> None:
        """Let the common words of `text` be typed for the others that sound like them."""
        self._by_sound.clear()
        for word, count in Counter(WORD.findall(text)).items():
            if count >= _MIN_HOMOPHONE_COUNT and word.islower():
                self._by_sound[get_phonetic_key(convert_to_keys(word))].append(word)

    def misspell_word(self, text: str, rng: random.Random) -> str:
        """Return the keys that are typed for the first word of `text`. They may include the second word."""
        word = match[0] if (match := WORD.match(text)) else ""
        following = WORD.match(text, len(word) + 1) if text[len(word) :].startswith(" ") else None
        if following and len(word) <= _MAX_JOINED_LENGTH and rng.random() < _MISSED_SPACE_PROBABILITY:
            return word + following[0]
        if len(word) < _MIN_WORD_LENGTH or not (keys := convert_to_keys(word)).isascii():
            return word
        homophones = [
            other
            for other in self._by_sound.get(get_phonetic_key(keys), ())
            if 0 < OSA.distance(other, word.lower()) <= min(_MAX_HOMOPHONE_EDITS, len(keys) // 2)
        ]
        if homophones and rng.random() < _HOMOPHONE_PROBABILITY:
            typed = rng.choice(homophones)
        elif word.lower() in self._real and rng.random() < _REAL_PROBABILITY:
            typed = rng.choice(self._real[word.lower()])
        else:
            edit_count = min(rng.choice(_EDIT_COUNTS), len(keys) // 2)
            for _ in range(rng.choice(_DRAW_COUNTS)):
                typed = self._apply_rules(keys, edit_count, rng)
                if get_phonetic_key(typed) == get_phonetic_key(keys):
                    break
        return typed.capitalize() if word[0].isupper() else typed

    def _apply_rules(self, keys: str, edit_count: int, rng: random.Random) -> str:
        text = f"{START}{keys}{END}"
        for _ in range(edit_count):
            edits = {
                text[:start] + typed + text[end:]: rate
                for start in range(len(text))
                for end in range(start + 1, min(start + MAX_RULE_LENGTH, len(text)) + 1)
                for typed, rate in self._rules.get(text[start:end], ())
            }
            [text] = rng.choices(list(edits), list(edits.values())) if edits else [text]
        return text.replace(START, "").replace(END, "") or keys
