"""The five languages besides English as their writers write them, on the bundled models."""

import random

import pytest
from support.cursor_marks import build_engine, get_completion_labels, get_inline_completion, open_marked_text

from nextword_lsp.languages.profile import get_profile
from nextword_lsp.model.file import BUNDLED, get_bundled_path, load_model
from nextword_lsp.server.settings import read_settings
from nextword_lsp.sources.agreement import AgreementModel
from nextword_lsp.text.tokens import tokenize

GERMAN = "Das ist leider nicht so einfach, wie wir dachten. "
SWISS = "Ich weiss, dass die Strasse ausserdem sehr schmal ist. "
SPANISH = "No sé si mañana tenemos tiempo para todo. "
ITALIAN = "Non so se domani abbiamo tempo per tutto. "
FRENCH = "Nous ne savons pas encore si nous viendrons. "
PORTUGUESE = "Não sei se amanhã temos tempo para tudo. "
BRAZILIAN = "A nossa equipe não ganhou o prêmio acadêmico. "
EUROPEAN = "A nossa equipa não ganhou o prémio académico. "


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Mit freundlichen Grü▮", "Grüßen"),
        ("Cordiali sa▮", "saluti"),
        ("Bien cord▮", "cordialement"),
        ("Saludos cor▮", "cordiales"),
        ("Com os melhores cum▮", "cumprimentos"),
        ("Sehr gee▮", "geehrte"),
        ("Sehr geehrter Herr Albrecht,\n\nviel▮", "vielen"),
        ("Hallo Anna\n\nWi▮", "Wir"),
        ("Madame Bovary is a no▮", "novel"),
        (f"{GERMAN}Viele Gruess▮", "Grüße"),
        ("Gentile dottor Rossi,\n\nspe▮", "spero"),
        ("Estimada Sra. Okonkwo:\n\nEsp▮", "Espero"),
        (f"{GERMAN}Wir haben keine zei▮", "Zeit"),
        (f"{GERMAN}Ich habe einen Zahnarztter▮", "Zahnarzttermin"),
        (f"{GERMAN}Wir suchen die gartenzwergsammlu▮", "Gartenzwergsammlung"),
        (f"{GERMAN}Es gibt ein neues Bibliotheksgartenkonz▮", "Bibliotheksgartenkonzept"),
        (f"{GERMAN}Das ist eine schmale Strass▮", "Straße"),
        (f"{SWISS}Das ist eine Zahnarztstra▮", "Zahnarztstrasse"),
        (f"{SPANISH}Por favor, fotocopiam▮", "fotocópiame"),
        (f"{SPANISH}Tienes que recomendarsel▮", "recomendárselo"),
        (f"{SPANISH}Sigue pintandom▮", "pintándome"),
        (f"{ITALIAN}Puoi fotografarglie▮", "fotografarglielo"),
        (f"{PORTUGUESE}Quando chegares, avisa-▮", "me"),
        (f"{ITALIAN}Sono un po▮", "po'"),
        (f"{ITALIAN}In casa non cè▮", "c'è"),
        (f"{FRENCH}Merci de tout coe▮", "cœur"),
        (f"{GERMAN}Die Leser*innen und Autor*innen wissen das. Das freut alle Les▮", "Leser*innen"),
        (f"{GERMAN}Die Leser:innen wissen das. Das freut alle Les▮", "Leser:innen"),
        (f"{GERMAN}Die Leser_innen wissen das. Das freut alle Les▮", "Leser_innen"),
        (f"{FRENCH}Nos client·es le savent. Merci à nos cli▮", "client·es"),
    ],
)
def test_the_list_has_the_word(marked, expected):
    assert expected in get_completion_labels(marked)


def test_a_formed_word_is_not_ghost_text_until_the_user_has_written_it():
    marked = f"{GERMAN}Wir suchen den Gartenzwergvere▮"
    assert get_completion_labels(marked)[0].startswith("Gartenzwergverein")
    assert get_inline_completion(marked, confidence=0.01) == ""
    assert get_inline_completion(f"Der Gartenzwergverein ist neu. {marked}", confidence=0.3).startswith("in")


def test_a_compound_has_no_blocked_or_offensive_head():
    marked = f"{GERMAN}Wir suchen den Gartenzwergvere▮"
    assert "Gartenzwergverein" not in get_completion_labels(marked, blocked_words=("Verein",))
    assert "Gartenzwergarschloch" not in get_completion_labels(f"{GERMAN}So ein Gartenzwergarschl▮")


def test_unseen_successors_agree_with_the_previous_word():
    model = load_model(get_bundled_path("it"))
    singular, plural = model.vocabulary.get_ids(["bicicletta", "biciclette"])
    agreement, odds_ratios = AgreementModel(model), []
    for previous_id in model.vocabulary.get_ids(["nuova", "nuove"]).tolist():
        scores = model.compute_distribution([previous_id])
        rescored = agreement.rescore(scores, previous_id)
        assert rescored.sum() == pytest.approx(scores.sum(), rel=1e-4)
        assert rescored[scores.argmax()] == scores.max()
        odds_ratios.append(rescored[plural] / rescored[singular] * scores[singular] / scores[plural])
    assert odds_ratios[0] < 1 < odds_ratios[1]


def test_a_noun_takes_no_pronoun():
    assert "ventáname" not in get_completion_labels(f"{SPANISH}Abre la ventanam▮")


@pytest.mark.parametrize(
    ("text", "others", "dialects", "expected"),
    [
        (GERMAN, [], (), "ausschließlich"),
        (SWISS, [], (), "ausschliesslich"),
        (GERMAN, [SWISS], (), "ausschliesslich"),
        (f"{GERMAN}Die Straße ist schmal. ", [SWISS], (), "ausschließlich"),
        (GERMAN, ["The gross mass of the glass is what we need to know."], (), "ausschließlich"),
        (GERMAN, [], ("en-GB", "de-CH"), "ausschliesslich"),
        (SWISS, [], ("de-DE",), "ausschließlich"),
    ],
)
def test_german_dialect(text, others, dialects, expected):
    assert get_completion_labels(f"{text}Das gilt ausschl▮", others=others, dialects=dialects)[0] == expected


@pytest.mark.parametrize(
    ("text", "others", "dialects", "expected"),
    [
        (BRAZILIAN, [], (), "econômico"),
        (EUROPEAN, [], (), "económico"),
        (PORTUGUESE, [EUROPEAN], (), "económico"),
        (
            PORTUGUESE,
            [BRAZILIAN, "El género académico es un fenómeno económico y autónomo."],
            (),
            "econômico",
        ),
        (EUROPEAN, [], ("pt-BR",), "econômico"),
    ],
)
def test_portuguese_dialect(text, others, dialects, expected):
    marked = f"{text}Precisamos de crescimento econ▮"
    assert get_completion_labels(marked, others=others, dialects=dialects)[0] == expected


def test_a_swiss_prefix_is_completed_as_ghost_text():
    assert get_inline_completion(f"{SWISS}\n\nMit freundlichen Grüs▮", confidence=0.3).startswith("sen")


def test_a_change_of_dialect_applies_at_once():
    engine = build_engine()
    document = open_marked_text(engine, "It is my favo▮")
    engine.configure(read_settings({"dialects": ["en-GB"], "neural": False})[0].build_config([]))
    assert engine.get_completions(*document, 1).suggestions[0].word == "favourite"


def test_an_unknown_dialect_is_reported():
    settings, warning = read_settings({"dialects": ["de-XX"]})
    assert settings.dialects == () and "de-CH" in warning


@pytest.mark.parametrize("code", ["en", "de", "pt"])
def test_respelling_is_idempotent_and_stays_within_a_pair(code):
    table = get_profile(code).dialects
    for word in random.Random(0).sample(sorted(table.variants), 300):
        for side in (0, 1):
            respelled = table.respell(word, [], side)
            assert respelled in (word, table.variants[word].counterpart)
            assert table.respell(respelled, [], side) == respelled


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("Sehr geehrte Frau Berger,\n\n", "Ihre"),
        ("Wir haben Ihren Brief erhalten und danken Ihnen. ", "Ihre"),
        ("Die Kinder sagen, dass sie müde sind. ", "ihre"),
    ],
)
def test_pronouns_are_capitalized_in_a_formal_letter(opening, expected):
    assert expected in get_completion_labels(f"{opening}Wir freuen uns sehr über ih▮")


@pytest.mark.parametrize(
    ("marked", "is_lower_case"),
    [
        ("Liebe Anna,\n\n▮", True),
        ("Liebe Anna!\n\n▮", False),
        ("Chère Anna,\n\n▮", False),
        ("Dear Anna,\n\n▮", False),
    ],
)
def test_case_after_a_salutation(marked, is_lower_case):
    assert get_completion_labels(marked)[0].islower() == is_lower_case


def test_no_speech_tag_follows_a_plain_question():
    assert {"Demanda", "Dit", "Fit"}.isdisjoint(get_completion_labels(f"{FRENCH}Comment allez-vous ? ▮"))


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
@pytest.mark.parametrize("language", ["mail", "markdown", "plaintext"])
def test_a_reply_does_not_take_the_language_of_its_quotation(language, separator):
    assert get_completion_labels(f"> {FRENCH}{separator}Thank y▮", language=language)[0] == "you"
    assert get_completion_labels(f"> {FRENCH}\n> Je ne sais p▮", language=language)[0] == "pas"


@pytest.mark.parametrize(
    "marked", ["im gonna call u tomo▮", "im so sorry, see u tomo▮", "im in bed til tomo▮"]
)
def test_chat_spelling_is_english(marked):
    assert "tomorrow" in get_completion_labels(marked)


def test_english_tokens_have_no_inclusive_ending():
    assert tokenize("sign_in a*b") == ["<unk>", "a", "b"]
    assert tokenize("Leser*innen Leser_innen") == ["Leser", "<sym>", "innen"] * 2


@pytest.mark.parametrize(
    ("code", "words", "misspellings"),
    [
        ("de", "Gießkanne Fußgängerzone niesen Hausschuhe", "strasse daß fuer vieleicht nähmlich"),
        ("fr", "cœur brouette éternuer", "coeur etre developpement"),
        ("es", "estornudar fregadero", "tambien despues"),
        ("pt", "espirrar vassoura facto fato", "voce tambem"),
        ("it", "starnutire pantofole", "perchè piu"),
    ],
)
def test_a_model_has_everyday_words_in_their_standard_spelling(code, words, misspellings):
    vocabulary = load_model(get_bundled_path(code)).vocabulary
    assert [vocabulary.get_surface_form(vocabulary.get_id(word)) for word in words.split()] == words.split()
    assert [word for word in misspellings.split() if word in vocabulary] == []


def test_the_five_models_take_under_40_megabytes():
    assert sum(get_bundled_path(code).stat().st_size for code in BUNDLED if code != "en") < 40e6
