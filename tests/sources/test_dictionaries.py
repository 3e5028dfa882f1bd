"""Word lists: their formats, their terms as candidates, and the personal dictionary."""

import random
from string import ascii_lowercase

import pytest
from support.cursor_marks import get_labels_at, open_marked_text
from support.fixture_model import build_fixture_engine

from nextword_lsp import NextwordError, Predictor
from nextword_lsp.config import get_personal_dictionary_path
from nextword_lsp.sources.dictionaries.formats import read_terms
from nextword_lsp.sources.dictionaries.index import TermIndex, is_valid_term
from nextword_lsp.sources.dictionaries.personal import add_term, remove_term

TERMS = "PostGraphile\nzorblat\nAda King Lovelace\nNode.js\nC#\nWindow\nSiobhán\nrecieve\nquux shit\n"


def read_valid_terms(path):
    return [*filter(is_valid_term, read_terms(path, set()))]


@pytest.fixture
def predictor(tmp_path):
    (path := tmp_path / "terms.txt").write_text(TERMS, "utf-8")
    return Predictor(neural=False, dictionaries=path, blocked_words=["zorblax"])


def get_words(predictor, text):
    return [suggestion.word for suggestion in predictor.suggest(text)]


@pytest.mark.parametrize(
    ("name", "contents", "expected"),
    [
        ("a.txt", b"\xef\xbb\xbf# Terms\r\nTCP/IP\r\nC# # note\r\n!wrong\r\n", ["TCP/IP", "C#"]),
        ("a.txt", "café\n".encode("utf-16"), ["café"]),
        ("en.utf-8.add", b"/encoding=latin1\ncaf\xe9\nteh/!\nrare/?\n#undone\n", ["café", "rare"]),
        ("a.dic", b"3\nwork/AB\nkm\\/h\nwent po:verb\n", ["work", "km/h", "went"]),
        ("cspell.json", b'{// Note\n"words": ["Zed", 1, "!no"], "flagWords": ["teh"],}', ["Zed"]),
        ("cspell.yaml", b"words:\n  - Zed\n  - no\n", ["Zed", "no"]),
        ("settings.json", b'{"cSpell.words": ["Zed"], "cSpell.userWords": ["Quux"]}', ["Zed", "Quux"]),
        ("settings.json", b"{not ours", []),
    ],
)
def test_each_format_is_read(tmp_path, name, contents, expected):
    (path := tmp_path / name).write_bytes(contents)
    assert read_valid_terms(path) == expected


def test_a_hunspell_list_has_the_encoding_of_its_affix_file(tmp_path):
    (tmp_path / "fr.aff").write_text("SET ISO8859-1\n")
    (tmp_path / "fr.dic").write_bytes(b"1\ncaf\xe9/S\n")
    assert read_valid_terms(tmp_path / "fr.dic") == ["café"]


def test_a_configuration_names_only_lists_in_its_own_project(tmp_path):
    (tmp_path / "project/.vscode").mkdir(parents=True)
    (tmp_path / "project/words.txt").write_text("inside")
    (tmp_path / "private.txt").write_text("outside")
    path = tmp_path / "project/.vscode/cspell.json"
    path.write_text('{"dictionaryDefinitions": [{"path": "../words.txt"}, {"path": "../../private.txt"}]}')
    assert read_valid_terms(path) == ["inside"]


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [("a.txt", b"secret\xff", "not UTF-8"), ("a.json", b"{secret", "JSON"), ("a.yml", b"secret: [", "YAML")],
)
def test_an_invalid_file_is_reported_without_its_text(tmp_path, name, contents, cause):
    (path := tmp_path / name).write_bytes(contents)
    with pytest.warns(UserWarning, match=cause) as warnings:
        assert get_words(Predictor(neural=False, dictionaries=[path]), "Thank you very m")[0] == "much"
    assert "secret" not in str(warnings[0].message).replace(str(path), "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We use postg", "PostGraphile"),
        ("We use the zo", "zorblat"),
        ("Zo", "Zorblat"),
        ("THANK YOU ZORB", "ZORBLAT"),
        ("I read about Ada", "Ada King Lovelace"),
        ("I read about Lovel", "Lovelace"),
        ("We use nod", "Node.js"),
        ("I wrote to Siobha", "Siobhán"),
        ("We use postgrafile", "PostGraphile"),
        ("We use the zrobla", "zorblat"),
        ("Please open the windo", "window"),
        ("We will reci", "recieve"),
    ],
)
def test_a_term_is_offered_in_its_own_case_and_corrected_towards(predictor, text, expected):
    assert expected in get_words(predictor, text)


def test_a_term_does_not_bypass_the_policy(predictor):
    add_term("zorblax")
    assert "quux shit" not in get_words(predictor, "It is quux")
    assert "zorblax" not in get_words(Predictor(neural=False, blocked_words=["zorblax"]), "It is zorb")


def test_a_long_list_is_loaded_in_idle_steps_and_replaced_when_it_changes(tmp_path):
    rng = random.Random(0)
    terms = ["".join(rng.choices(ascii_lowercase, k=9)) for _ in range(8000)]
    (path := tmp_path / "long.txt").write_text("\n".join([*terms, "zorblatian"]))
    engine = build_fixture_engine(dictionaries=(path,))
    exact, misspelled = (open_marked_text(engine, f"We saw the {keys}▮") for keys in ("zorbl", "zorbaltian"))
    assert "zorblatian" not in get_labels_at(engine, *exact)
    while engine.run_idle_step():
        pass
    assert get_labels_at(engine, *exact)[0] == get_labels_at(engine, *misspelled)[0] == "zorblatian"
    path.write_text("zorblax")
    engine.dictionaries.refresh(force=True)
    assert get_labels_at(engine, *exact)[0] == "zorblax"


def test_prefix_lookup_equals_a_linear_scan():
    rng, index = random.Random(0), TermIndex()
    terms = {"".join(rng.choices("abeé", k=rng.randint(3, 6))) for _ in range(60)}
    list(index.add_terms(sorted(terms)))
    for prefix in {term[:length].replace("é", "e") for term in terms for length in (2, 4)}:
        expected = {term for term in terms if term.replace("é", "e").startswith(prefix)}
        assert set(index.match_prefix(prefix, 99)) == expected


def test_the_personal_dictionary_keeps_other_lines_and_rejects_invalid_terms():
    (path := get_personal_dictionary_path()).parent.mkdir(parents=True)
    path.write_bytes(b"# Mine\r\nQuux # a name")
    assert add_term(" PostGraphile ") and not add_term("PostGraphile") and not add_term("Quux")
    assert "PostGraphile" in get_words(Predictor(neural=False), "We use postg")
    assert "PostGraphile" not in get_words(Predictor(neural=False, block_list=False), "We use postg")
    remove_term("PostGraphile")
    assert path.read_bytes() == b"# Mine\r\nQuux # a name\r\n"
    for term in ("", "two\nlines", "x" * 200, "\ud800", "#comment"):
        with pytest.raises(NextwordError, match="must start with a letter"):
            add_term(term)


def test_the_predictor_learns_from_prose_and_reports_a_word_list_or_a_missing_path(tmp_path):
    (tmp_path / "letter.md").write_text("I wrote to Okonjo about the letter.")
    assert get_words(Predictor(neural=False, learn_from=tmp_path), "Ask Okon")[0] == "Okonjo"
    (tmp_path / "terms.txt").write_text(TERMS, "utf-8")
    with pytest.warns(UserWarning, match=r"`dictionaries`: .*terms\.txt"):
        Predictor(neural=False, learn_from=[tmp_path / "terms.txt"])
    for parameter in ("dictionaries", "learn_from"):
        with pytest.raises(NextwordError, match=f"{parameter} has paths that do not exist"):
            Predictor(neural=False, **{parameter: tmp_path / "absent.txt"})
