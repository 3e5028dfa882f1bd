"""Helpers that query an engine with a text that has ▮ at the cursor."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from nextword_lsp.config import Config
from nextword_lsp.engine import Engine
from nextword_lsp.model.file import get_bundled_path, load_model, save_model
from nextword_lsp.model.trie import Model
from nextword_lsp.text.buffer import TextBuffer
from nextword_lsp.text.markup import get_markup_for_language


@cache
def load_english_model():
    return load_model(get_bundled_path())


def build_engine(**config):
    """An engine without the neural model, whether or not the developer has installed it.

    `model` may be a model in memory.
    """
    if isinstance(config.get("model"), Model):
        with TemporaryDirectory() as directory:
            save_model(config["model"], path := Path(directory, "model.nwm"))
            return build_engine(**config | {"model": path})
    return Engine(Config(**{"neural": False} | config))


def open_marked_text(engine, marked_text, language="markdown"):
    buffer = TextBuffer(marked_text.replace("▮", ""), get_markup_for_language(language))
    engine.open_document(buffer)
    return buffer, buffer.get_position(0, max(marked_text.find("▮"), 0))


def get_labels_at(engine, buffer, position, count=5):
    completions = engine.get_completions(buffer, position, count)
    return [suggestion.word for suggestion in completions.suggestions] if completions else []


def get_completion_labels(marked_text, *, others=(), language="markdown", count=5, **config):
    engine = build_engine(**config)
    for other in others:
        open_marked_text(engine, other)
    return get_labels_at(engine, *open_marked_text(engine, marked_text, language), count)


def get_inline_completion(marked_text, *, others=(), learn=True, **options):
    engine = build_engine(learn=learn)
    for other in others:
        open_marked_text(engine, other)
    return engine.get_inline_completion(*open_marked_text(engine, marked_text), **options)
