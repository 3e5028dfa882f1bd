"""Build a language's table of regional spellings. nextword_lsp/languages/dialect.py describes the format.

    apt-get install wbritish wamerican
    python scripts/build_dialect_table.py en pt de

English comes from SCOWL's word lists. Two words form a pair if a known difference in spelling turns the
British one into the American one, and at least one of them is missing from the other's list. So "sunrise" and
"four" pair with nothing.

Portuguese comes from wordfreq, and its model needs the table. German comes from its model.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from recipes import MINIMAL_PAIRS
from wordfreq import get_frequency_dict, word_frequency

from nextword_lsp.model.file import BUNDLED, get_bundled_path, load_model

DATA_DIRECTORY = Path(__file__).parents[1] / "nextword_lsp" / "languages" / "data"
SCOWL_DIRECTORY = Path("/usr/share/dict")
ENGLISH_HEADER = """\
# British and American spellings, a pair a line.
# "optional" marks the pairs in -ise and -ize, since Oxford style is British with -ize.
# Built by scripts/build_dialect_table.py from SCOWL 2020.12.07 (http://wordlist.sourceforge.net/).
#
# Copyright 2000-2011 by Kevin Atkinson
# Permission to use, copy, modify, distribute and sell these word lists, the associated scripts, the output
# created from the scripts, and its documentation for any purpose is hereby granted without fee, provided that
# the above copyright notice appears in all copies and that both that copyright notice and this permission
# notice appear in supporting documentation. Kevin Atkinson makes no representations about the suitability of
# this array for any purpose. It is provided "as is" without express or implied warranty.
"""
# British>American, as patterns.
DIFFERENCES = """
    is(?=[aei])>iz ys(?=[ei])>yz our>or (?<=[btgh])re>er (?<=[btgh])r(?=ed|ing)>er ll>l (?<=[aio])l(?!l)>ll
    ae>e oe>e enc(?=e)>ens ogue>og mme>m mould>mold moult>molt smould>smold grey>gray scept>skept
    ellery>elry inium>inum oeuvre>euver oeuvr(?=[ai]|ed)>euver pyj>paj plough>plow sulph>sulf cheque>check
    chequer>checker tyre>tire kerb>curb cos(?=[iy])>coz moust>must aero(?=plane|foil)>air practis>practic
    artef>artif storeys>stories storey>story iality>ialty ageing>aging
""".split()  # noqa: SIM905
# Words that one list lacks, but that its writers use in some sense or field, or as a name.
USED_ON_BOTH_SIDES = re.compile(
    r"(?:analog|analogue|catalogue|dialog|program|license|meter|practice|fet(?:us|al|id)|sulf|glamour)\w*"
)
# SCOWL's British list has the American word, and its American list the British one.
EXTRA_ENGLISH_PAIRS = (
    "programme program~",
    "programmes programs~",
    "practise practice*",
    "practised practiced",
    "practises practices*",
)

WORDFREQ_HEADER = """\
# {} spellings, a pair a line.
# Built by scripts/build_dialect_table.py from wordfreq 3.1.1 (Robyn Speer), under CC BY-SA 4.0.
"""
# European>Brazilian, as patterns.
PORTUGUESE_DIFFERENCES = [
    r"ó(?=[mn][aeiou])>ô",
    r"(?<!^t)(?<!^v)é(?=[mn][aeiou])>ê",
    r"^(beb|carat|pur|croch|bid|guich)é(?=s?$)>\1ê",
    r"^fact(?=os?$)>fat",
    r"^contact>contat",
    r"^regist(?=[aeo])>registr",
    r"^(sub|inter)?secç>\1seç",
    r"^connosco>conosco",
    r"^deza(?=ss|nove)>deze",
    r"^(re|con|per|de)ce(?=ç|cion|tor|tiv)>\1cep",
    r"^(aspe|perspe|respe|dete|espe(?=tador|tro)|infe|retrospe)(?=[tç])>\1c",
    r"^plane(?=a|ei|ou)>planej",
    r"^amnist>anist",
    r"^subtil>sutil",
    r"^húmid>úmid",
    r"^humidade>umidade",
    r"^indemniz>indeniz",
]
PORTUGUESE_ROWS = """
    equipa equipe, equipas equipes, controlo controle*, - ônibus, - usuário, - usuários, - celular, - trem,
    - banheiro, - geladeira, - gerenciar, - gerenciamento, - esporte, - aluguel, utilizador -, utilizadores -,
    ficheiro -, ficheiros -, ecrã -, telemóvel -, autocarro -, comboio -, desporto -
"""
# Personal names, and words that both sides write alike.
NOT_REGIONAL = re.compile(
    r".{,3}|(ant|s|m|ver|jer|ger|r)ó(ni[oa]|nica|nimo|mulo)|eugéni[oa]|detetives?|respeto"
)
_MIN_PAIR_RATIO = 1 / 150  # A much rarer counterpart is a misspelling.
_MIN_HOMOGRAPH_RATIO, _MIN_HOMOGRAPH_FREQUENCY = 0.05, 3e-7


def build_table(language: str) -> None:
    """Write the table of `language`."""
    header, rows = {
        "en": (ENGLISH_HEADER, _generate_english_rows),
        "de": (WORDFREQ_HEADER.format("German and Swiss"), _generate_german_rows),
        "pt": (WORDFREQ_HEADER.format("European and Brazilian"), _generate_portuguese_rows),
    }[language]
    by_first_word = {row.split()[0].rstrip("*") + row * row.startswith("-"): row for row in rows()}
    lines = [
        " ".join([*(_mark_if_homograph(entry, language) for entry in row.split()[:2]), *row.split()[2:]])
        for _, row in sorted(by_first_word.items())
        if row.count("*") < 2
    ]
    (DATA_DIRECTORY / f"{language}-dialects.txt").write_text(header + "\n".join([*lines, ""]), "utf-8")


def _generate_english_rows() -> Iterator[str]:
    british, american = (_read_words(SCOWL_DIRECTORY / f"{name}-english") for name in ("british", "american"))
    for word in british:
        respelled = {
            twice
            for once in _generate_respellings(word, DIFFERENCES)
            for twice in (once, *_generate_respellings(once, DIFFERENCES))
        }
        counterparts = sorted(respelled & american - {word}, key=lambda other: (other in british, other))
        if counterparts and not (word in american and counterparts[0] in british):
            flag = " optional" if "is" in word and "iz" in counterparts[0] and "iz" not in word else ""
            yield f"{_mark_if_shared(word, american)} {_mark_if_shared(counterparts[0], british)}{flag}"
    yield from EXTRA_ENGLISH_PAIRS


def _generate_german_rows() -> Iterator[str]:
    model = load_model(get_bundled_path("de"))
    vocabulary = model.vocabulary
    for word in (vocabulary.get_surface_form(index).lower() for index in range(len(vocabulary))):
        if "ß" in word:
            swiss = word.replace("ß", "ss")
            own, other = model.unigrams.take(vocabulary.get_ids([word, swiss]))
            is_shared = swiss in vocabulary and (other > own or swiss in MINIMAL_PAIRS["de"].split())
            yield f"{word} {swiss}{'*' * bool(is_shared)}"


def _generate_portuguese_rows() -> Iterator[str]:
    frequencies = get_frequency_dict("pt")
    for word, frequency in frequencies.items():
        for other in _generate_respellings(word, PORTUGUESE_DIFFERENCES):
            if _MIN_PAIR_RATIO < frequencies.get(
                other, 0
            ) / frequency < 1 / _MIN_PAIR_RATIO and not NOT_REGIONAL.fullmatch(word):
                yield f"{word} {other}"
    yield from map(str.strip, PORTUGUESE_ROWS.split(","))


def _mark_if_homograph(entry: str, language: str) -> str:
    if not entry.isalpha() or entry != entry.casefold():  # wordfreq would look "groß" up as "gross".
        return entry
    threshold = max(_MIN_HOMOGRAPH_RATIO * word_frequency(entry, language), _MIN_HOMOGRAPH_FREQUENCY)
    return entry + "?" * any(
        word_frequency(entry, other) > threshold for other in BUNDLED if other != language
    )


def _read_words(path: Path) -> set[str]:
    return {word for word in path.read_text("utf-8").split() if word.isalpha() and word.islower()}


def _generate_respellings(word: str, differences: list[str]) -> Iterator[str]:
    for difference in differences:
        pattern, replacement = difference.split(">")
        for match in re.finditer(pattern, word):
            yield word[: match.start()] + match.expand(replacement) + word[match.end() :]


def _mark_if_shared(word: str, other_side: set[str]) -> str:
    return f"{word}*" if word in other_side or USED_ON_BOTH_SIDES.fullmatch(word) else word


if __name__ == "__main__":
    for code in sys.argv[1:]:
        build_table(code)
