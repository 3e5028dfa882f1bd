"""From the writer's documents to a model of what they share."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from nextword_lsp.arrays import Ints
from nextword_lsp.model.file import BUNDLED, get_bundled_path, load_model
from nextword_lsp.model.trie import Model
from nextword_lsp.model.vocabulary import Vocabulary
from nextword_lsp.text.markup import Markup
from nextword_lsp.text.secrets import SecretState, extract_shareable, find_confined_words, hide_words
from nextword_lsp.training.config import TrainingConfig
from nextword_lsp.training.pipeline import train_model
from nextword_lsp.training.smooth import SharedPhrases

# `max_surface_forms` bounds the memory, whatever the files hold.
_RECIPE = TrainingConfig(
    method=SharedPhrases(), max_bytes=14_000_000, max_words=65_000, max_surface_forms=300_000
)


def extract_document(blocks: Iterable[str], markup: Markup) -> list[str]:
    """Return the prose that the document made of `blocks` shares with other documents."""
    markup_state, secret_state = markup.start, SecretState()
    shared_blocks: list[str] = []
    sensitive_words: set[str] = set()
    for block in blocks:
        prose, words, secret_state = extract_shareable(block, markup.mask(block, markup_state), secret_state)
        markup_state = markup.advance(block, markup_state)
        shared_blocks.append(prose)
        sensitive_words |= words
    confined = find_confined_words(sensitive_words, _load_vocabularies()) if sensitive_words else set()
    return [hide_words(block, confined) for block in shared_blocks]


def train_workspace(
    documents: Iterable[Iterable[str]], progress: Callable[[float], None] = lambda _: None
) -> tuple[Model, Ints]:
    """Return a model of `documents`, each from `extract_document`, and the count of each word.

    Raises NextwordError if they hold no words.
    """
    model, corpus = train_model(documents, _RECIPE, progress=progress)
    return model, np.bincount(corpus.tokens, minlength=len(corpus.vocabulary)).clip(max=255).astype(np.uint8)


@cache
def _load_vocabularies() -> list[Vocabulary]:
    return [load_model(get_bundled_path(language)).vocabulary for language in BUNDLED]
