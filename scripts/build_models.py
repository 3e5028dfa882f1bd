"""Rebuild the files in models/ from the training corpus.

python scripts/build_models.py CORPUS_DIRECTORY [en] [de] [fr] [es] [pt] [it] [mixer] [mixer-neural]
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from corpus_cleanup import count_surface_forms, count_words, detach_speech_tags, standardize_spelling
from recipes import (
    CORPUS_WORD_COUNT,
    DATED,
    HELD_OUT,
    LETTER_WEIGHT,
    MEGABYTES,
    MINIMAL_PAIRS,
    MIXED_DIALECTS,
    PROOFREAD,
    RESPELLING_RATIOS,
    RESPELLINGS,
    WEIGHTS,
)
from word_lists import CorpusCounts, build_word_list

from nextword_lsp.corpus.find import find_files
from nextword_lsp.corpus.read import read_prose
from nextword_lsp.languages.profile import get_profile
from nextword_lsp.model.file import BUNDLED, get_bundled_path, save_model
from nextword_lsp.model.trie import Model
from nextword_lsp.training.config import SourceConfig, TrainingConfig
from nextword_lsp.training.encode import encode_corpus
from nextword_lsp.training.estimate import estimate_model
from nextword_lsp.training.pipeline import train_model
from nextword_lsp.training.words import build_corpus

MIXERS = {
    "mixer": ["--from-scratch", "--examples=40000", "--focused-examples=5000", "--epochs=9"],
    "mixer-neural": ["--neural", "--examples=900", "--epochs=8"],
}
_LETTER_REPEATS = 3
_GREETING, _GREETING_REPEATS = re.compile(r"(?m)^[A-Z]\w+(?: \w+){0,2},\n"), 6
_SIGN_OFF, _MIN_SIGN_OFF_COUNT = re.compile(r"(?m)^[A-Z][a-z]+(?: [a-z]+){1,2},\n"), 5
_ENGLISH = re.compile(r"\b(?:the|and|of|that|with|this|you|is)\b")


def find_training_files(corpus: Path, language: str) -> list[Path]:
    """Return the training files of `language`."""
    if language == "en":
        return find_files([corpus / "train"])
    more = sorted((corpus / "other-languages").glob(f"{language}--*"))
    return [*find_files([corpus / "languages" / language / "train"]), *more]


def build_model(language: str, files: list[Path], output: Path) -> None:
    """Train one language's model."""
    model = train_english_model(files) if language == "en" else train_other_model(language, files)
    save_model(model, output)
    print(f"{output.name}: {output.stat().st_size / 1e6:.1f} MB, n-grams {model.ngram_counts}")


def train_english_model(files: list[Path]) -> Model:
    groups = defaultdict(list)
    for file in files:  # Letters come from the same people as the other mail, so each pair is one source.
        groups[re.sub(r"letters-|(?<=enron)sent", "", file.name)].append(file)
    sources = [*(get_source_config("en", file) for file, *_ in groups.values()), SourceConfig(weight=2)]
    texts = (chain.from_iterable(map(read_english_prose, group)) for group in groups.values())
    config = TrainingConfig(max_bytes=int(MEGABYTES["en"] * 1e6), max_words=65_534, min_sources=3)
    return train_model(chain(texts, [[extract_sign_offs(files)]]), config, sources, workers=2).model


def train_other_model(language: str, files: list[Path]) -> Model:
    """Train on `files` and the stock phrases of letters, with wordfreq's words as a floor."""
    letters = (Path(__file__).with_name("letters") / f"{language}.txt").read_text("utf-8")
    texts = chain(map(read_translated_prose, files), [[letters.replace("\n", "\n\n") * _LETTER_REPEATS]])
    stream = encode_corpus(texts)
    sources = [*(get_source_config("other", file) for file in files), SourceConfig(LETTER_WEIGHT, True)]
    is_current = [*(not any(map(file.match, DATED)) for file in files), True]
    is_standard = [flag and source.proofread for flag, source in zip(is_current, sources, strict=True)]
    respellings = [change.split(">") for change in RESPELLINGS[language].split()]
    exempt = set(MINIMAL_PAIRS.get(language, "").split())
    exempt.update(get_profile(language).dialects.variants if language in MIXED_DIALECTS else ())
    standardize_spelling(
        stream, respellings, count_words(stream, is_standard), RESPELLING_RATIOS[language], exempt
    )
    detach_speech_tags(stream)
    counts = CorpusCounts(
        count_surface_forms(stream, is_current, is_mid_sentence=True),
        count_words(stream, is_current),
        count_words(stream, is_standard),
    )
    config = TrainingConfig(
        max_bytes=int(MEGABYTES[language] * 1e6),
        max_words=CORPUS_WORD_COUNT,
        min_sources=2,
        only_names_need_sources=True,
        word_list=build_word_list(language, counts, respellings, exempt),
    )
    return estimate_model(build_corpus(stream, sources, config), config, workers=2)


def get_source_config(kind: str, file: Path) -> SourceConfig:
    weights = (weight for pattern, weight in reversed(WEIGHTS[kind].items()) if file.match(pattern))
    return SourceConfig(next(weights, 1.0), any(map(file.match, PROOFREAD[kind])))


def extract_sign_offs(files: list[Path]) -> str:
    """Return the letters' common sign-offs. They hold no name, so they count as a separate source."""
    blocks = (block for file in files if "letters-" in file.name for block in read_prose(file))
    counts = Counter(line for block in blocks for line in _SIGN_OFF.findall(block))
    return "".join(f"{line}\n" * count for line, count in counts.items() if count >= _MIN_SIGN_OFF_COUNT)


def read_english_prose(file: Path) -> Iterator[str]:
    """Yield the prose of `file`. Greetings are repeated, since other sources lost their repeated lines."""
    repeat_count = _GREETING_REPEATS if "letters-" in file.name else 1
    return (_GREETING.sub(lambda line: line[0] * repeat_count, block) for block in read_prose(file))


def read_translated_prose(file: Path) -> Iterator[str]:
    """Yield the prose of `file` without untranslated English lines."""
    for block in read_prose(file):
        yield "\n".join(line for line in block.split("\n") if len(_ENGLISH.findall(line)) < 2)


def fit_mixers(corpus: Path, names: list[str]) -> None:
    """Fit the mixers on sources that their models leave out, to learn how far to trust a model there."""
    with tempfile.TemporaryDirectory() as directory:
        held_out, models = {}, {}
        for language in BUNDLED:
            files = find_training_files(corpus, language)
            held_out[language] = [file for file in files if file.name.startswith(HELD_OUT[language])]
            models[language] = Path(directory, f"{language}.nwm")
            build_model(
                language, [file for file in files if file not in held_out[language]], models[language]
            )
        inputs = [f"--model={model}" for model in models.values()]
        inputs += [str(file) for files in held_out.values() for file in files]
        inputs.append(f"--misspellings={corpus / 'misspellings/toefl-spell.tsv'}")
        for name in names:
            subprocess.run(
                [sys.executable, "-m", "nextword_lsp.fitting", *MIXERS[name], *inputs], check=False
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", default=[*BUNDLED, *MIXERS])
    arguments = parser.parse_args()
    for language in BUNDLED:
        if language in arguments.names:
            build_model(language, find_training_files(arguments.corpus, language), get_bundled_path(language))
    if mixers := [name for name in MIXERS if name in arguments.names]:
        fit_mixers(arguments.corpus, mixers)


if __name__ == "__main__":
    main()
