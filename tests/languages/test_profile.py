"""Each language's facts apply to its own text only."""

from collections import Counter

import pytest
from support.cursor_marks import get_completion_labels

from nextword_lsp.languages.profile import PROFILES, get_profile
from nextword_lsp.model.file import get_bundled_path
from nextword_lsp.text.tokens import resolve_periods, tokenize

DIALECTS = get_profile("en").dialects
AMERICAN_TEXT = "My favorite color is gray, and my neighbor realized it at the theater.\n"
BRITISH_TEXT = "My favourite colour is grey, and my neighbour realised it at the theatre.\n"
FRENCH_TEXT = "Nous allons au centre de la ville, et la fibre est dans le centre.\n"


def respell(word, document_words):
    return DIALECTS.respell(word, [Counter(each for each in document_words if each in DIALECTS.variants)])


def test_each_ranked_profile_has_a_bundled_model():
    codes = [code for code, profile in PROFILES.items() if profile.model_rank]
    assert [PROFILES[code].model_rank for code in codes] == list(range(1, len(codes) + 1))
    assert {get_bundled_path(code) for code in codes} == set(get_bundled_path().parent.glob("*.nwm"))


@pytest.mark.parametrize(
    ("code", "word", "expected"),
    [
        ("en", "Ann's", ("", "Ann", "'s")),
        ("en", "d'Artagnan", ("", "d'Artagnan", "")),
        ("fr", "jusqu'ici", ("jusqu'", "ici", "")),
        ("fr", "aujourd'hui", ("", "aujourd'hui", "")),
        ("it", "Dell'amico", ("Dell'", "amico", "")),
        ("de", "geht's", ("", "geht's", "")),
        (None, "l'aigua", ("l'", "aigua", "")),
    ],
)
def test_split_clitics(code, word, expected):
    assert get_profile(code).split_clitics(word) == expected


def test_offensive_words_depend_on_the_language():
    def is_offensive(code, word):
        return bool(get_profile(code).offensive_regex.fullmatch(word))

    assert is_offensive("fr", "con") and not is_offensive("es", "con")
    assert is_offensive("fr", "bullshit") and not is_offensive(None, "bullshit")


def test_punctuation_spacing_depends_on_the_language():
    assert [get_profile("fr").get_space_before(mark) for mark in "?,"] == ["\u00a0", ""]
    assert get_profile("en").get_space_before("?") == ""


@pytest.mark.parametrize(
    ("code", "text", "expected_token"),
    [
        ("en", "2 tbsp.", "tbsp"),
        ("de", "2 tbsp.", "."),
        ("de", "zu eng.", "."),
        ("pt", "o eng.", "<dot>"),
        ("fr", "il en a sept.", "."),
        ("en", "on 3 Sept.", "<abbr>"),
    ],
)
def test_a_period_is_classified_by_the_language(code, text, expected_token):
    assert resolve_periods(tokenize(text), get_profile(code))[-1] == expected_token


@pytest.mark.parametrize(
    ("marked", "other_document", "expected"),
    [
        ("Nous avons trouvé un bel appartement dans le cent▮", AMERICAN_TEXT, "centre"),
        ("Wir gehen heute Abend mit den Kindern ins Thea▮", BRITISH_TEXT, "Theater"),
        ("It is my favo▮", FRENCH_TEXT, "favorite"),
        ("It is my favo▮", BRITISH_TEXT, "favourite"),
        ("We met in the centre of town. It is my favo▮", AMERICAN_TEXT, "favourite"),
    ],
)
def test_dialects_do_not_cross_languages(marked, other_document, expected):
    assert get_completion_labels(marked, others=[other_document])[0] == expected


def test_the_next_word_is_capitalized_only_after_a_full_stop():
    assert "Die" in get_completion_labels("Die Straße ist für uns viel zu eng. ▮")
    assert get_completion_labels("Stir in 2 tbsp. ▮")[0].islower()


def test_capitalized_nouns_are_not_title_case():
    text = "## Neue Funktionen\n\nEs gibt viele Dinge.\n\n## Bekannte Probleme\n\nEs gibt noch Fehler.\n\n"
    assert get_completion_labels(f"{text}## Das ist ▮")[0].islower()


def test_british_programme_yields_to_the_users_own_program():
    assert respell("program", ["colour"]) == "programme"
    assert respell("program", ["colour", "program"]) == "program"
    assert respell("color", ["program"] * 3 + ["favourite"]) == "colour"
    assert respell("programme", ["color"]) == "program"


@pytest.mark.parametrize(
    ("british", "american"),
    [
        ("colour", "color"),
        ("neighbourhood", "neighborhood"),
        ("centre", "center"),
        ("centred", "centered"),
        ("organisation", "organization"),
        ("analysed", "analyzed"),
        ("defence", "defense"),
        ("practised", "practiced"),
        ("jewellery", "jewelry"),
    ],
)
def test_dialect_pairs(british, american):
    assert respell(american, ["favourite"]) == british and respell(british, ["favorite"]) == american


def test_similar_words_are_not_variants():
    for word in (
        "four",
        "hour",
        "for",
        "rise",
        "prize",
        "size",
        "surprise",
        "exercise",
        "otherwise",
        "praise",
        "filled",
        "sunrise",
    ):
        assert word not in DIALECTS.variants


def test_oxford_spelling_keeps_its_ize():
    assert respell("realise", ["colour", "organize"]) == "realize"
    assert respell("honor", ["colour", "organize"]) == "honour"
