"""The rows of the table in docs/learning.md that depend on a document's text and path."""

import random
import re
import unicodedata
from pathlib import PurePath

import pytest
from support.cursor_marks import build_engine, get_completion_labels, get_labels_at, open_marked_text
from support.other_documents import ROUTES, create_engine

from nextword_lsp.corpus.read import read_prose
from nextword_lsp.text.buffer import TextBuffer
from nextword_lsp.text.markup import HIDDEN, get_markup_for_language
from nextword_lsp.text.secrets import (
    SecretState,
    extract_shareable,
    hide_secrets,
    is_secret_name,
    state_after,
)

MARKDOWN = get_markup_for_language("markdown")
FILLER = "It was a quiet day and nothing much was done by anyone at all.\n\n"
LUNCH = "Yesterday I had lunch with Zorbetti at the station.\n"
STORY = "We asked Okonkwara about it. Then Okonkwara wrote back to us.\n"
BANK = "For the mail we use the old one.\n\nFor the bank we use Zorblaxian as before.\n"
# No document learns these.
VALUES = [
    "| Site | User | Password |\n|---|---|---|\n| bank | bob | zorblaxian |\n",
    "site,user,password\nmail,bob,quimbleton\nbank,bob,zorblaxian\n",
    "Passwords:\n- bank: quimbleton\n- mail: zorblaxian\n",
    "Here are the backup codes for the bank:\n\n1. quimbleton\n2. zorblaxian\n",
    "Password for example.com: zorblaxian\n",
    "Login: bob / zorblaxian\n",
    "wifi password - zorblaxian\n",
    "**Password:**\n\nzorblaxian\n",
    "Seed phrase:\nvelvet orbit cactus mirror\nkitten fossil zorblaxian trumpet\n",
    "Seed phrase: velvet orbit cactus mirror\nkitten fossil zorblaxian trumpet\n",
    "My recovery phrase is witch, collapse, zorblaxian, feed.\n",
    "## Passwords\n\n### Bank\n\nzorblaxian\n\n## Other\n",
    "My wifi password is zorblaxian, remember.\n",
    "The password is my purple zorblaxian.\n",
    "I changed my password to Zorblaxian on Monday.\n",
    "My PIN is zorblaxian for the card.\n",
    "La clave del wifi es Zorblaxian si la necesitas.\n",
    "Mein Passwort lautet zorblaxian.\n",
    "La contraseña es zorblaxian desde ayer.\n",
    "La contrasen\u0303a es zorblaxian desde ayer.\n",
    "Мой пароль: zorblaxian\n",
    "We use sk-zorblaxian-9fK2mQ7x for it.\n",
]
# Only their own document learns these.
CONFINED = [
    f"## Passwords\n\n{BANK}\n## Other\n",
    f"Passwords\n---------\n\n{BANK}\nOther\n-----\n",
    f"**Passwords**\n\n{BANK}\n**Other**\n",
    "I changed the Netflix password. It is now Zorblaxian.\n",
    "We all use Zorblaxian at home. That is the password.\n",
    "You can log in with the password zorblaxian at any time.\n\n" * 2,
    f"If Zorblaxian's wrong, call me.\n\n{FILLER * 60}I have a new password. It is now Zorblaxian.\n\n{BANK}",
    f"Password: `Zorblaxian`\n\n{BANK}",
    "My pin is zorblaxian for now.\n\nWe all use zorblaxian at home.\n",
    "guest network\nzorblaxian\n",
    "zorblaxian\nzorblaxian\nzorblaxian\n",
    "- bank: Zorblaxian\n- mail: Zorblaxian\n",
    "bob\tZorblaxian\n",
    "The one that I use for the bank: Zorblaxian\n",
    "I think that it was zorblaxian in the end.\n",
]
CREDENTIAL_TITLES = [
    "Passwords", "Work passwords", "My API keys", "Passwords for the house", "Logins and passwords",
    "Password list", "Passwords (old)", "Secrets", "PINs", "Passwörter", "Mots de passe", "Mis contraseñas",
]  # fmt: skip
ORDINARY_TITLES = [
    "Family Secrets", "Foreign keys", "Sowing seeds", "Seeds", "GPIO pins", "Points clés", "Florida Keys",
    "design-tokens", "Why passwords fail", "Reset your password", "password-policy", "The Secret Garden",
    "keynote", "passage",
]  # fmt: skip


def get_shared_words(route, document, marked):
    engine = create_engine(route, [document, FILLER])
    return get_labels_at(engine, *open_marked_text(engine, marked), 50)


@pytest.mark.parametrize("secret", VALUES)
def test_a_value_is_hidden_wherever_the_text_is_split(secret):
    text = f"{FILLER}{secret}\n{FILLER}"
    for offset in (offset for offset in range(1, len(text)) if text[offset - 1].isspace()):
        head, state = hide_secrets(text[:offset], text[:offset])
        hidden = head + hide_secrets(text[offset:], text[offset:], state)[0]
        assert "zorb" not in hidden.lower() and len(hidden) == len(text), offset
        assert hidden.startswith(FILLER) and hidden.endswith(FILLER), offset


@pytest.mark.parametrize("secret", VALUES)
def test_a_value_is_hidden_at_any_offset_of_a_buffer(secret):
    for offset in range(1250, 1420, 7):
        buffer = TextBuffer(f"{(FILLER * 30)[:offset]}\n\n{secret}\n{FILLER * 20}", MARKDOWN)
        assert len(buffer.segments) > 1
        assert "zorb" not in "".join(map(buffer.get_redacted_prose, range(len(buffer.segments)))).lower(), (
            offset
        )


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("secret", VALUES + CONFINED)
def test_a_secret_stays_in_its_document_and_other_names_cross(route, secret):
    assert get_shared_words(route, f"{secret}\n{LUNCH}", "I think zorb▮") == ["Zorbetti"]


@pytest.mark.parametrize("text", CONFINED)
def test_a_document_learns_from_itself(text):
    assert "zorblaxian" in [word.lower() for word in get_completion_labels(f"{text}\nI think zorb▮")]


@pytest.mark.parametrize("route", ROUTES)
def test_a_document_title_covers_all_its_sections(route):
    text = f"---\ntitle: Passwords\n---\n\n# Bank\n\n{BANK}"
    unrelated_words = get_shared_words(route, FILLER, "I think Zorb▮")  # The model's own corrections.
    assert get_shared_words(route, text, "I think Zorb▮") == unrelated_words
    assert "Zorblaxian" not in unrelated_words
    assert get_shared_words(route, text.replace("Passwords", "Errands"), "I think Zorb▮")[0] == "Zorblaxian"


def test_an_edit_to_a_heading_confines_later_segments():
    engine = build_engine()
    notes, _ = open_marked_text(engine, f"# Notes\n\n{FILLER * 60}{LUNCH}")
    cursor = open_marked_text(engine, "I met Zorb▮")
    assert get_labels_at(engine, *cursor) == ["Zorbetti"]
    engine.edit(notes, notes.get_position(0, 2), notes.get_position(0, 7), "Passwords")
    assert get_labels_at(engine, *cursor) == []


def test_a_partly_read_document_shares_nothing():
    engine = build_engine()
    open_marked_text(engine, f"{BANK}\n{LUNCH}\n{FILLER * 600}Password: Zorblaxian\n")
    cursor = open_marked_text(engine, "I think Zorb▮")
    while engine.index_next_segment():
        assert "Zorblaxian" not in get_labels_at(engine, *cursor)
    assert get_labels_at(engine, *cursor) == ["Zorbetti"]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "text",
    [
        "- fix the build\n- send the draft to Okonkwara\n",
        "- [ ] change password\n- [ ] ask Okonkwara\n",
        "Agenda\n\n* a long item about the spring budget, to be sent\n  to Okonkwara\n",
        "1. Ingrid Okonkwara: minutes\n2. other business\n",
        "The key is patience, as we heard from Okonkwara.\n",
    ],
)
def test_names_in_lists_and_ordinary_prose_cross(route, text):
    assert get_shared_words(route, text, "We thank Okonk▮")[0] == "Okonkwara"


def test_an_unknown_word_crosses_once_it_is_used_twice():
    others = ["We went zorbling today. I think that zorbling is fun."]
    assert get_completion_labels("I like zorb▮", others=others) == ["zorbling"]


def test_a_typo_does_not_reach_a_secret():
    assert "zorblaxian" not in get_completion_labels(
        "I think zrobl▮", others=["guest network\nzorblaxian\n"], count=50
    )
    assert get_completion_labels("zorblaxian\n\nI think zrobl▮")[0] == "zorblaxian"


@pytest.mark.parametrize("title", CREDENTIAL_TITLES + ORDINARY_TITLES)
def test_only_a_whole_name_means_credentials(title, tmp_path):
    is_ordinary, file = title in ORDINARY_TITLES, tmp_path / "story.md"
    file.write_text(text := f"# {title}\n\n{STORY}", encoding="utf-8")
    assert ("Okonkwara" in "".join(read_prose(file))) == is_ordinary
    assert ("Okonkwara" in get_shared_words("open", text, "We thank Okonk▮")) == is_ordinary
    assert get_completion_labels(f"{text}\nWe thank Okonk▮")[0] == "Okonkwara"
    for path in (f"notes/{title}.md", unicodedata.normalize("NFD", f"{title}/a.md")):
        assert is_secret_name(PurePath(path)) != is_ordinary


@pytest.mark.parametrize(
    "path", ["notes.md.gpg", "/dev/shm/pass.Ab12Cd/x.txt", "bankPasswords.txt", "a/.env.local"]
)
def test_encrypted_and_credential_files_are_recognized(path):
    assert is_secret_name(PurePath(path))


@pytest.mark.parametrize("secret", VALUES)
def test_training_reads_no_value(secret, tmp_path):
    (file := tmp_path / "notes.md").write_text(f"{secret}\n{LUNCH}", encoding="utf-8")
    prose = "".join(read_prose(file))
    assert "zorblaxian" not in prose.lower() and LUNCH in prose


@pytest.mark.parametrize(
    "line",
    [
        "zorblaxian is my password.",
        "I set the password to zorblaxian.",
        "I changed the PIN. It is now zorblaxian.",
    ],
)
def test_training_reads_no_line_that_names_a_credential(line, tmp_path):
    (file := tmp_path / "notes.txt").write_text(f"{LUNCH}\n{line}\n\n{LUNCH}", encoding="utf-8")
    prose = "".join(read_prose(file))
    assert "zorblaxian" not in prose and prose.count(LUNCH) == 2


def generate_segments(rng):
    parts = [
        "password", "contraseña", "Passwörter", "clé", "phrase secrète", "PIN", ": ", " is ", " é ", "`",
        " était ", "\n", "\n\n", "# ", "- ", "**", "|", "===", "\t", "Zoë ", "été ", "한글 ", "não ",
        "é1éA2b3c ", FILLER,
    ]  # fmt: skip
    return ["".join(rng.choices(parts, k=rng.randrange(14))) for _ in range(3)]


def test_hiding_preserves_length_and_the_fast_state_agrees():
    rng = random.Random(0)
    for _ in range(1000):
        state = SecretState()
        for segment in generate_segments(rng):
            text = unicodedata.normalize(rng.choice(["NFC", "NFD"]), segment)
            fast_state = state_after(text, text.__str__, state)
            hidden, state = hide_secrets(text, text, state)
            assert all(new in (old, HIDDEN) for old, new in zip(text, hidden, strict=True))
            assert state == fast_state


def test_nfc_and_nfd_give_the_same_result():
    def learn(segments, form):
        state, results = SecretState(), []
        for segment in segments:
            text = unicodedata.normalize(form, segment)
            prose = text.replace("`", HIDDEN)
            own_prose = unicodedata.normalize("NFC", hide_secrets(text, prose, state)[0])
            results += re.sub(f"{HIDDEN}+", HIDDEN, own_prose), extract_shareable(text, prose, state)
            state = results[-1].next_state
        return results

    rng = random.Random(1)
    for _ in range(1000):
        segments = generate_segments(rng)
        assert learn(segments, "NFC") == learn(segments, "NFD")
