"""The mixer's contract, and its fitting."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from support.cursor_marks import build_engine

from nextword_lsp.config import Config
from nextword_lsp.errors import NextwordError
from nextword_lsp.ranking.features import BASE_FEATURE_NAMES
from nextword_lsp.ranking.mixer import Mixer, get_feature_names, load_bundled_mixer

pytest.importorskip("autograd")

from nextword_lsp.fitting.descent import NEURAL_HYPERPARAMETERS, Hyperparameters, fit_mixer, measure_quality
from nextword_lsp.fitting.examples import Example, collect_file, generate_examples

HYPERPARAMETERS = Hyperparameters((16, 8), weight_decay=1e-4, step_factor=2, initial_weights={})
LETTER = [
    "Thank you very much for the letter from Jean-Baptiste. I am sorry that it took so long to answer.",
    "We visited Jean-Baptiste yesterday, and talked about the weather for several hours.",
]


@pytest.mark.parametrize("is_neural", [False, True])
def test_weights_for_other_features_or_constants_are_refused(is_neural):
    mixer = load_bundled_mixer(is_neural)
    with pytest.raises(NextwordError, match="length, size"):
        replace(mixer, names=["size", *mixer.names[1:]]).validate(is_neural)
    with pytest.raises(NextwordError, match="stem_bytes"):
        replace(mixer, constants=mixer.constants | {"stem_bytes": 99}).validate(is_neural)


def test_fitting_recovers_a_known_weight_and_drops_a_constant_feature(tmp_path):
    rng, names, examples = np.random.default_rng(0), ["signal", "noise", "constant"], []
    for _ in range(6000):
        features = rng.normal(5, 1, (rng.integers(2, 6), 3)).astype(np.float32)
        features[:, 2] = 7
        odds = np.exp(2 * features[:, 0].astype(float))
        examples.append(Example(features, rng.choice(len(odds), p=odds / odds.sum())))
    fit_mixer(examples[:5000], names, 10, HYPERPARAMETERS).save(tmp_path / "mixer.npz")
    mixer = Mixer.load(tmp_path / "mixer.npz")
    low, high, other_constant = mixer.layers.score_rows(np.array([[4.5, 5, 7], [5.5, 5, 7], [5.5, 5, 70]]))
    assert high - low == pytest.approx(2, abs=0.4) and high == pytest.approx(other_constant)
    assert measure_quality(mixer, examples[5000:], names).calibration_error < 0.05
    wider = [Example(np.pad(features, ((0, 0), (1, 0))), label) for features, label in examples]
    adapted = fit_mixer(wider[:5000], ["new", *names], 0.1, start=mixer)
    expected_loss = measure_quality(mixer, examples, names).loss
    assert measure_quality(adapted, wider, ["new", *names]).loss == pytest.approx(expected_loss, abs=0.02)


def test_examples_cover_each_situation_and_the_bundled_mixer_predicts_them():
    examples = list(islice(generate_examples(build_engine(), [LETTER * 2] * 40, seed=0), 1500))
    labeled_rows = np.array([features[label] for features, label in examples])
    for name in ("is_correction", "is_rejected", "before_word", "span_log_count", "workspace.posterior"):
        assert labeled_rows[:, BASE_FEATURE_NAMES.index(name)].any(), name
    assert measure_quality(load_bundled_mixer(False), examples, BASE_FEATURE_NAMES).loss < 2


def test_focused_examples_are_rich_in_corrections_speech_tags_and_closings():
    documents = [LETTER, ["“Are you coming?” asked the man.", "Yours sincerely,"]] * 40
    examples = islice(generate_examples(build_engine(), documents, seed=0, is_focused=True), 200)
    labeled_rows = np.array([features[label] for features, label in examples])
    for name in ("is_correction", "is_whole_word", "after_dialogue", "continues_closing"):
        assert labeled_rows[:, BASE_FEATURE_NAMES.index(name)].mean() > 0.02, name


def test_cached_examples_equal_the_collected_ones(tmp_path):
    (path := tmp_path / "letters.txt").write_text("\n\n".join(LETTER * 4), encoding="utf-8")
    collected = collect_file(Config(neural=False), 20, tmp_path, 0, path)
    path.unlink()
    cached = collect_file(Config(neural=False), 20, tmp_path, 0, path)
    assert len(cached) > 10
    for before, after in zip(collected, cached, strict=True):
        assert before.label == after.label and np.array_equal(before.features, after.features)


def test_a_new_neural_mixer_starts_from_the_interpolation():
    names, rng = get_feature_names(is_neural=True), np.random.default_rng(0)
    tables = rng.normal(0, 0.1, (200, 6, len(names)))
    tables[..., -1] = tables[..., len(BASE_FEATURE_NAMES)] = np.log(rng.dirichlet([0.3] * 6, 200) + 1e-6)
    examples = [Example(table, int(table[:, -1].argmax())) for table in tables]
    mixer = fit_mixer(examples, names, 0, NEURAL_HYPERPARAMETERS)
    assert np.mean([mixer.predict(features).argmax() == label for features, label in examples]) > 0.8
