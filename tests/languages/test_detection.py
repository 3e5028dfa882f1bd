"""Language detection, and the selection of a model."""

import pytest
from support.cursor_marks import (
    build_engine,
    get_completion_labels,
    get_inline_completion,
    get_labels_at,
    open_marked_text,
)
from support.training import train_on_texts

from nextword_lsp import NextwordError, Predictor
from nextword_lsp.languages.detection import identify_model_language
from nextword_lsp.model.file import BUNDLED, get_bundled_path, load_model, save_model
from nextword_lsp.sources import language_models

SENTENCES = {
    "en": ("Thank you for the report. Please let me ▮", "know"),
    "de": ("Leider habe ich heute keine Z▮", "Zeit"),
    "fr": ("Je ne sais p▮", "pas"),
    "es": ("Muchas gracias por su mensaje. Sin emb▮", "embargo"),
    "pt": ("Muito obrigado pela sua mensagem. Por exem▮", "exemplo"),
    "it": ("Grazie mille per il messaggio. Per quanto rig▮", "riguarda"),
}
SWEDISH = "Vi har tyvärr inte tid i dag, eftersom vi måste arbeta. Nu är det slut. "


@pytest.mark.parametrize("before", SENTENCES)
@pytest.mark.parametrize("code", SENTENCES)
def test_each_paragraph_is_detected_separately(before, code):
    text, word = SENTENCES[code]
    assert get_completion_labels(f"{SENTENCES[before][0].rpartition(' ')[0]}.\n\n{text}")[0] == word


@pytest.mark.parametrize(
    ("text", "word"), [("Gracias por la inform▮", "información"), ("Grazie mille per la rispo▮", "risposta")]
)
def test_loanwords_select_their_source_language(text, word):
    assert word in get_completion_labels(text, count=2)


def test_detection_falls_back_to_the_document_then_to_other_documents():
    german = "Wir haben heute leider keine Zeit, weil wir noch arbeiten müssen."
    assert (
        get_completion_labels(f"{german}\n\nViell▮")[0]
        == get_completion_labels("Viell▮", others=[german])[0]
        == "Vielleicht"
    )
    assert (
        get_completion_labels("We have no time today, I am afraid.\n\nUnf▮", others=[german])[0]
        == "Unfortunately"
    )


def test_one_word_switches_only_a_document_that_has_switched_before():
    english = "Thank you for the report that you sent us last week.\n\n"
    french = "Nous avons bien reçu votre lettre et nous vous en remercions.\n\n"
    assert get_completion_labels(f"{french}{french}{english}Ich h▮")[0] == "habe"
    assert "habe" not in get_completion_labels(f"{english}{english}Ich h▮")


@pytest.mark.parametrize(
    "middle",
    [
        "Okonkwo, Szczepanski, Nwosu, Della Valle and Von Der Leyen",
        "“je ne sais pas ce que vous voulez dire”",
    ],
)
def test_names_and_quotations_do_not_switch_the_language(middle):
    assert get_completion_labels(f"We wrote {middle} on the board as well ▮")[0] == "as"


def test_english_text_loads_no_other_model(monkeypatch):
    loaded = []
    monkeypatch.setattr(
        language_models,
        "load_model",
        lambda path, **options: loaded.append(path) or load_model(path, **options),
    )
    assert get_completion_labels("We met at noon.\n\nThank you very ▮")[0] == "much"
    assert loaded == [get_bundled_path()]


def test_an_unsupported_language_gets_only_the_users_words():
    words = get_completion_labels(f"{SWEDISH}Vi kommer ▮", count=50)
    assert words and all(word.lower() in f"{SWEDISH}Vi kommer".lower() for word in words)
    assert get_completion_labels(f"{SWEDISH}Det är sl▮") == ["slut"]
    assert get_inline_completion(f"{SWEDISH}Unfortun▮") == ""


def test_user_models_are_detected_and_get_no_other_languages_word_lists(tmp_path):
    save_model(train_on_texts([SWEDISH * 3]), path := tmp_path / "swedish.nwm")
    for model in (path, (path,)):
        assert get_completion_labels("Nu är det ▮", model=model, learn=False)[0] == "slut"
    assert get_completion_labels("Thank you very ▮", model=(path,))[0] == "much"
    assert "much" not in get_completion_labels("Thank you very ▮", model=path, count=50)


def test_bundled_languages_restricts_detection():
    engine = build_engine(bundled_languages=("de", "fr"))
    assert "Zeit" in get_labels_at(engine, *open_marked_text(engine, "Ze▮"))
    assert "Zeit" not in get_completion_labels(SENTENCES["de"][0], bundled_languages=("en", "fr"))
    with pytest.raises(NextwordError, match="'sv'"):
        Predictor(bundled_languages=["sv"], neural=False)


@pytest.mark.parametrize("code", BUNDLED)
def test_identify_model_language(code):
    assert identify_model_language(load_model(get_bundled_path(code))) == code


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Nous aimons cette ozorbette. Son ozorbette est belle. Je regarde l'ozo▮", "l'ozorbette"),
        ("Nous parlons de l'ozorbette avec eux. Cette ozo▮", "ozorbette"),
        ("Non ho ancora visto il valore dell'amic▮", "dell'amicizia"),
        ("Il a dit que nous sommes à Paris, et il a ajouté : « ▮", "Je"),
        ("Wir wohnen in einer kleinen Stra▮", "Straße"),
        ("Wir haben das z. B. mit der Hilfe von ca. zehn Leuten gem▮", "gemacht"),
        ("No lo sé, pero quiero saberlo. ¿▮", "Qué"),
        ("Hoy no tenemos toda la informacion▮", "información"),
        ("Bugün istasyona gittik. Sonra istasyona döndük. İst▮", "İstasyona"),
        ("Bugün İzmirlilerle gittik. Sonra İzmirlilerle döndük. Biz izm▮", "İzmirlilerle"),
    ],
)
def test_language_specific_orthography(text, word):
    assert word in get_completion_labels(text)


@pytest.mark.parametrize(
    ("code", "words"), [("de", "daß muß"), ("es", "fué á"), ("pt", "nao voce elle"), ("en", "recieve alot")]
)
def test_obsolete_spellings_and_misspellings_are_not_in_the_vocabulary(code, words):
    assert set(load_model(get_bundled_path(code)).vocabulary.get_ids(words.split())) == {1}
