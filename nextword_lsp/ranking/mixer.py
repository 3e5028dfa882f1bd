"""A small network scores each candidate from its features, and one softmax gives the probabilities."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from nextword_lsp.arrays import Floats
from nextword_lsp.atomic import atomic_write
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.file import get_bundled_path
from nextword_lsp.ranking.features import BASE_FEATURE_NAMES, CONSTANTS, NEURAL_FEATURE_NAMES

# The neural mixer also reads the base mixer's output, so it inherits what that learned from far more text.
_STACKED_FEATURE_NAMES = ["base.log_posterior", "interpolated.log_posterior"]
_BASE_WIDTH = len(BASE_FEATURE_NAMES)


class Layers(NamedTuple):
    """The weights of two hidden layers, and of a linear path from the features to the score."""

    direct: Floats  # features
    first: Floats  # features x hidden
    first_bias: Floats
    second: Floats  # hidden x hidden
    second_bias: Floats
    out: Floats  # hidden

    def score_rows(self, features: Floats, numpy: Any = np) -> Floats:
        """Score each row of `features`. Fitting passes autograd's `numpy`."""
        first = numpy.maximum(numpy.dot(features, self.first) + self.first_bias, 0)
        second = numpy.maximum(numpy.dot(first, self.second) + self.second_bias, 0)
        scores: Floats = numpy.dot(features, self.direct) + numpy.dot(second, self.out)
        return scores


@dataclass(frozen=True)
class Mixer:
    """Fitted weights, with the feature names and the constants that they were fitted for."""

    names: list[str]
    constants: dict[str, float]
    layers: Layers

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            layers = Layers(*(arrays[name] for name in Layers._fields))
            return cls(**json.loads(arrays["contract"].item()), layers=layers)

    def save(self, path: Path) -> None:
        contract = json.dumps({"names": self.names, "constants": self.constants})
        with atomic_write(path) as file:
            np.savez(file, contract=contract, **self.layers._asdict())

    def validate(self, is_neural: bool) -> None:
        """Raise NextwordError if the weights were fitted for other features or constants."""
        names = get_feature_names(is_neural)
        changed = [name for name, _ in CONSTANTS.items() ^ self.constants.items()]
        if self.names != names or changed:
            differences = sorted({*names} ^ {*self.names} | {*changed}) or ["the order of the features"]
            raise NextwordError(
                f"the mixer does not match the code in {', '.join(differences)}; "
                "refit it as docs/architecture.md describes"
            )

    def predict(self, features: Floats) -> Floats:
        """Return the probability of each row of `features`."""
        scores = self.layers.score_rows(features)
        weights: Floats = np.exp(scores - scores.max())
        return weights / weights.sum()


def get_feature_names(is_neural: bool) -> list[str]:
    return BASE_FEATURE_NAMES + (NEURAL_FEATURE_NAMES + _STACKED_FEATURE_NAMES) * is_neural


def get_mixer_path(is_neural: bool) -> Path:
    return get_bundled_path().with_name("mixer-neural.npz" if is_neural else "mixer.npz")


@cache
def load_bundled_mixer(is_neural: bool) -> Mixer:
    mixer = Mixer.load(get_mixer_path(is_neural))
    mixer.validate(is_neural)
    return mixer


def stack_features(features: Floats) -> Floats:
    """Append the base mixer's posterior, and its mean with the neural model's, to `features`."""
    base = np.log(load_bundled_mixer(False).predict(features[:, :_BASE_WIDTH]) + 1e-9)
    return np.column_stack([features, base, np.logaddexp(base, features[:, _BASE_WIDTH])])


def mix_features(features: Floats) -> Floats:
    """Return the probability of each row of `compute_features`."""
    is_neural = features.shape[1] > _BASE_WIDTH
    return load_bundled_mixer(is_neural).predict(stack_features(features) if is_neural else features)
