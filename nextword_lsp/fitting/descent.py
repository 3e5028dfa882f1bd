"""Minimizes the mixer's log loss with autograd's Adam, and measures a mixer on held-out examples."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.misc.optimizers import adam
from autograd.scipy.special import logsumexp

from nextword_lsp.arrays import Floats, Ints
from nextword_lsp.fitting.examples import Example
from nextword_lsp.ranking.features import CONSTANTS
from nextword_lsp.ranking.mixer import Layers, Mixer

_SCHEDULE = (0.003, 0.5), (0.001, 0.3), (0.0002, 0.2)  # Step sizes, and each one's fraction of the steps.
_BATCH_SIZE = 256
_CALIBRATION_BINS = 10
_MIN_DEVIATION = 0.3  # Standardizing a rare feature would otherwise give it huge steps.


class Hyperparameters(NamedTuple):
    """How one mixer is fitted."""

    hidden_sizes: tuple[int, int]
    weight_decay: float
    step_factor: float
    # The initial linear weight of a feature that the starting mixer lacks.
    initial_weights: dict[str, float]


BASE_HYPERPARAMETERS = Hyperparameters(
    (192, 64),
    weight_decay=2e-5,
    step_factor=0.25,
    initial_weights={"model.log_posterior": 1, "right_context_log_ratio": 1, "is_rejected": -1.6},
)
NEURAL_HYPERPARAMETERS = Hyperparameters(
    (24, 8),
    weight_decay=2e-3,
    step_factor=1,
    initial_weights={"interpolated.log_posterior": 0.7, "neural.log_posterior": 0.3},
)


class Quality(NamedTuple):
    """A mixer's scores on some examples."""

    loss: float  # In nats per example.
    calibration_error: float  # The mean gap between the top candidate's probability and its accuracy.


class _Batch(NamedTuple):
    """The concatenated candidates of some examples. `rows` indexes each example's, padded with -1."""

    features: Floats
    rows: Ints
    labels: Ints


def fit_mixer(
    examples: Sequence[Example],
    names: list[str],
    epochs: float,
    hyperparameters: Hyperparameters = BASE_HYPERPARAMETERS,
    start: Mixer | None = None,
) -> Mixer:
    """Fit a mixer from random weights, or from `start`, which may lack some of the features `names`."""
    step = len(examples) // 20_000 + 1
    sample = np.concatenate([example.features for example in examples[::step]], dtype=np.float32)
    means, deviations = sample.mean(axis=0), sample.std(axis=0).clip(min=_MIN_DEVIATION)
    scales = (np.ptp(sample, axis=0) > 0) / deviations  # A constant feature is dropped.
    weights = hyperparameters.initial_weights
    direct = np.array([0 if start and name in start.names else weights.get(name, 0) for name in names])
    if start:
        layers = _select_features(start, names)
        layers = _rescale_inputs(layers._replace(direct=layers.direct + direct), means, deviations)
    else:
        layers = _create_random_layers(direct * deviations, *hyperparameters.hidden_sizes)
    rng = np.random.default_rng(0)
    indexes = np.concatenate([rng.permutation(len(examples)) for _ in range(int(epochs) + 1)])
    batches = iter(
        np.resize(indexes, (int(epochs * len(examples) / _BATCH_SIZE) + len(_SCHEDULE), _BATCH_SIZE))
    )

    def compute_loss(arrays: Any, _: int) -> Any:
        batch = _build_batch([examples[index] for index in next(batches).tolist()])
        current = Layers(*(anp.astype(array, np.float32) for array in arrays))
        logs = _compute_log_probabilities(current, batch._replace(features=(batch.features - means) * scales))
        penalty = anp.sum(current.first**2) + anp.sum(current.second**2)
        return hyperparameters.weight_decay * penalty - anp.mean(logs[np.arange(_BATCH_SIZE), batch.labels])

    arrays = list(layers)
    for step_size, fraction in _SCHEDULE:
        step_count = int(fraction * epochs * len(examples) / _BATCH_SIZE) + 1
        step_size *= hyperparameters.step_factor
        arrays = adam(grad(compute_loss), arrays, step_size=step_size, num_iters=step_count, b2=0.99)
    layers = _rescale_inputs(Layers(*arrays), -means * scales, scales)
    return Mixer(names, dict(CONSTANTS), Layers(*(array.astype(np.float32) for array in layers)))


def adapt_mixer(mixer: Mixer, names: list[str]) -> Mixer:
    """Return `mixer` for the features `names` and today's constants. A new feature has zero weights."""
    return Mixer(names, dict(CONSTANTS), _select_features(mixer, names))


def measure_quality(mixer: Mixer, examples: Sequence[Example], names: list[str]) -> Quality:
    """Measure `mixer` on `examples`, whose features are `names`."""
    layers, losses, confidences, is_right = _select_features(mixer, names), [], [], []
    for first in range(0, len(examples), _BATCH_SIZE):
        batch = _build_batch(examples[first : first + _BATCH_SIZE])
        logs = _compute_log_probabilities(layers, batch)
        indexes, other_rows = np.arange(len(logs)), (batch.rows >= 0).sum(axis=1) - 1
        losses += [-logs[indexes, batch.labels]]
        logs[indexes, other_rows] = -np.inf
        confidences += [np.exp(logs.max(axis=1))]
        is_right += [(logs.argmax(axis=1) == batch.labels) & (other_rows > 0)]
    confidence = np.concatenate(confidences)
    gaps = np.bincount((confidence * _CALIBRATION_BINS).astype(int), confidence - np.concatenate(is_right))
    return Quality(float(np.concatenate(losses).mean()), float(np.abs(gaps).sum() / len(confidence)))


def _compute_log_probabilities(layers: Layers, batch: _Batch) -> Any:
    scores = anp.where(batch.rows >= 0, layers.score_rows(batch.features, anp)[batch.rows], np.float32(-1e4))
    return scores - logsumexp(scores, axis=1, keepdims=True)


def _build_batch(examples: Sequence[Example]) -> _Batch:
    sizes = np.array([len(example.features) for example in examples])[:, None]
    columns, starts = np.arange(sizes.max()), sizes.cumsum()[:, None] - sizes
    features = np.concatenate([example.features for example in examples], dtype=np.float32)
    labels = np.array([example.label for example in examples])
    return _Batch(features, np.where(columns < sizes, starts + columns, -1), labels)


def _create_random_layers(direct: Floats, first_size: int, second_size: int) -> Layers:
    rng, width = np.random.default_rng(0), len(direct)
    return Layers(
        direct,
        rng.normal(0, width**-0.5, (width, first_size)),
        np.zeros(first_size),
        rng.normal(0, first_size**-0.5, (first_size, second_size)),
        np.zeros(second_size),
        rng.normal(0, 0.05, second_size),
    )


def _rescale_inputs(layers: Layers, offsets: Floats, scales: Floats) -> Layers:
    """Return the weights that give for z what `layers` give for `offsets + scales * z`, up to a constant."""
    return layers._replace(
        direct=layers.direct * scales,
        first=layers.first * scales[:, None],
        first_bias=layers.first_bias + offsets @ layers.first,
    )


def _select_features(mixer: Mixer, names: list[str]) -> Layers:
    """Return the weights of `mixer` for the features `names`, with zero for those that it lacks."""
    selection = (np.array(names)[:, None] == np.array(mixer.names)).astype(np.float32)
    return mixer.layers._replace(direct=selection @ mixer.layers.direct, first=selection @ mixer.layers.first)
