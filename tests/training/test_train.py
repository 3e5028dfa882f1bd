import gzip
import lzma

import pytest
from support.cursor_marks import get_completion_labels
from support.training import generate_random_lines, run_cli, train_on_texts

from nextword_lsp.model.file import load_model, serialize_model
from nextword_lsp.training.config import ListedWord, SourceConfig, TrainingConfig
from nextword_lsp.training.encode import encode_corpus
from nextword_lsp.training.estimate import estimate_model
from nextword_lsp.training.words import build_corpus

TEXT = "The keeper of Skerry Light wrote to Morag every day.\n\nWe saw the keeper of Skerry Light again.\n"


def train_on_sources(texts, sources, workers=1, **options):
    config = TrainingConfig(**options)
    stream = encode_corpus([[text] for text in texts], config.each_line, workers)
    return estimate_model(build_corpus(stream, sources, config), config, workers)


def test_a_tiny_corpus_keeps_its_names():
    model = train_on_texts([TEXT])
    assert get_completion_labels("the keeper of ▮", model=model, learn=False)[0] == "Skerry"
    assert get_completion_labels("to mo▮", model=model, learn=False) == ["Morag"]
    assert get_completion_labels("and w▮", model=model, learn=False, count=9).count("we") == 1


def test_case_can_depend_on_the_previous_word():
    model = train_on_texts(
        ["a new car, a new day, a new car, a new day, a new hat in New York and in New York"]
    )
    assert get_completion_labels("in ▮", model=model, learn=False)[0] == "New"
    assert get_completion_labels("a ▮", model=model, learn=False)[0] == "new"


def test_directories_compression_and_markup(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/a.txt.gz").write_bytes(gzip.compress(b"one zebra"))
    (tmp_path / "in/deep/b.md.xz").write_bytes(lzma.compress(b"two **zeppelins**\n\n```\nzeroed\n```\n"))
    (tmp_path / "in/c.py").write_text("zealous")
    assert run_cli("train", tmp_path / "in", "-o", tmp_path / "m").returncode == 0
    assert sorted(get_completion_labels("a ze▮", model=load_model(tmp_path / "m"), learn=False)) == [
        "zebra",
        "zeppelins",
    ]


def test_pruning_meets_max_bytes_and_keeps_frequent_ngrams():
    text = "\n".join(generate_random_lines(1, 6000) + ["the quick brown fox"] * 50)
    model = train_on_texts([text], TrainingConfig(each_line=True, max_bytes=40_000))
    assert 25_000 < sum(map(len, serialize_model(model))) <= 40_000
    assert get_completion_labels("the quick brown ▮", model=model, learn=False)[0] == "fox"


def test_the_bytes_do_not_depend_on_the_number_of_workers():
    texts = ["\n".join(generate_random_lines(seed)).title() for seed in range(6)]
    models = [train_on_sources(texts, [SourceConfig()] * 6, workers, max_bytes=40_000) for workers in (1, 2)]
    assert b"".join(serialize_model(models[0])) == b"".join(serialize_model(models[1]))


def test_weights_decide_between_sources():
    texts = ["we drink tea. " * 9, "we drink milk. " * 5]
    for weight, expected in ((1, "tea"), (4, "milk")):
        model = train_on_sources(texts, [SourceConfig(), SourceConfig(weight)])
        assert get_completion_labels("So. we drink ▮", model=model, learn=False)[0] == expected


def test_min_sources_drops_single_source_names_and_ngrams():
    texts = [
        "ask Quibble. ask Rose Hill. " * 50,
        "a rose on the hill. ask the rose bush",
        "ask the rose bush",
    ]
    model = train_on_sources(texts, [SourceConfig()] * 3, min_sources=2)
    assert get_completion_labels("ask Qu▮", model=model, learn=False) == []
    successors = model.levels[0].followers[
        model.levels[0].follower_slices[next(model.match_context(model.encode_context(["rose"])))[1]]
    ]
    assert model.vocabulary.get_id("hill") not in successors and model.vocabulary.get_id("bush") in successors


def test_misspellings_are_dropped_and_rare_words_kept():
    filler = "so it was " * 20_000
    proofread_text = filler + "they receive that and don't " * 100 + "thaw"
    misspelled_text = "they recieve taht and dont thaw"
    model = train_on_sources(
        [proofread_text] * 8 + [misspelled_text], [SourceConfig(proofread=True)] * 8 + [SourceConfig()]
    )
    kept = {
        word for word in ("recieve", "taht", "dont", "thaw", "receive") if model.vocabulary.get_id(word) > 1
    }
    assert kept == {"thaw", "receive"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt", "-o", "m"], "no such file"),
        (["a.txt", "-o", "a.txt"], "part of the input"),
        (["a.txt", "-o", "no/directory/m"], "not a writable directory"),
        (["a.txt", "-o", "m", "--weight", "b*=2"], "no file matches"),
        (["a.txt", "-o", "m", "--max-size", "0.001"], "raise --max-size"),
        (["a.txt", "-o", "m", "--order", "6"], "invalid choice"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXT)
    result = run_cli("train", *arguments)
    assert result.returncode and message in result.stderr and "Traceback" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"] and (
        tmp_path / "a.txt"
    ).read_text() == TEXT


def test_a_word_list_joins_the_vocabulary_and_the_unigrams():
    word_list = {"kettle": ListedWord("Kettle", 0.9, 0.3), "keeper": ListedWord("KEEPER", 1, 0.1)}
    model = train_on_sources([TEXT], [SourceConfig()], word_list=word_list)
    assert set(get_completion_labels("a ke▮", model=model, learn=False)) == {"Kettle", "keeper"}
    for context in ([], ["the"], ["the", "keeper"]):
        assert model.compute_distribution(model.encode_context(context)).sum() == pytest.approx(1)
