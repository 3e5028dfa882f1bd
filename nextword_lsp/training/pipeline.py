"""The stages of training, in order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from nextword_lsp.model.trie import Model
from nextword_lsp.training.config import SourceConfig, TrainingConfig
from nextword_lsp.training.encode import encode_corpus
from nextword_lsp.training.estimate import ProgressCallback, estimate_model
from nextword_lsp.training.smooth import SmoothingMethod
from nextword_lsp.training.words import Corpus, build_corpus


class TrainingResult(NamedTuple):
    """A model, and the corpus as the model's ids."""

    model: Model
    corpus: Corpus


def train_model(
    texts: Iterable[Iterable[str]],
    config: TrainingConfig,
    sources: Sequence[SourceConfig] = (),
    workers: int = 1,
    progress: ProgressCallback = lambda _: None,
    tune: Callable[[Corpus], SmoothingMethod] | None = None,
) -> TrainingResult:
    """Train a model on each source's blocks of prose.

    `sources` has the options of each source; by default all are equal. `tune` may choose the method's
    parameters after the corpus is read.
    """
    stream = encode_corpus(texts, config.each_line, workers, config.max_surface_forms)
    corpus = build_corpus(stream, sources or [SourceConfig()] * len(stream.source_ends), config)
    if tune:
        config = replace(config, method=tune(corpus))
    return TrainingResult(estimate_model(corpus, config, workers, progress), corpus)
