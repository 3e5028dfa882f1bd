"""How the commands divide files into documents, clean their prose, and report what they leave out."""

import csv
import io
import random
import textwrap
import unicodedata

import pytest
from support.training import expect_failure, generate_synthetic_corpus, run_cli, write_file

from nextword_lsp.corpus.documents import CorpusReader
from nextword_lsp.corpus.layout import Layout, detect_layout
from nextword_lsp.errors import NextwordError
from nextword_lsp.model.file import load_model
from nextword_lsp.model.vocabulary import UNKNOWN_ID
from nextword_lsp.text.tokens import tokenize

KNOWN_WORDS = {"well", "known", "some", "thing", "something"}


def read_tokens(path, **options):
    reader = CorpusReader([path], is_known_word=KNOWN_WORDS.__contains__, **options)
    return " ".join(tokenize("".join(reader.read_prose(path))))


@pytest.mark.parametrize("seed", range(10))
def test_wrapped_text_is_never_read_as_one_document_per_line(seed):
    rng, lines = random.Random(seed), generate_synthetic_corpus(300, seed).splitlines()
    assert detect_layout("\n".join(lines), 3) is Layout.EACH_LINE
    width = rng.randint(40, 120)
    paragraphs = (". ".join(rng.sample(lines, rng.randint(5, 20))) + "." for _ in range(20))
    wrapped = "\n".join(textwrap.fill(paragraph, width, initial_indent="  ") for paragraph in paragraphs)
    assert detect_layout(wrapped, 3) is Layout.BLANK_LINES


@pytest.mark.parametrize(
    ("run_lengths", "file_count", "expected"),
    [
        ([30], 3, Layout.EACH_LINE),
        ([9], 1, Layout.BLANK_LINES),
        ([30], 100, Layout.BLANK_LINES),
        ([300], 1000, Layout.EACH_LINE),
        ([400, 400], 1, Layout.EACH_LINE),
        ([100, 100], 1, Layout.AMBIGUOUS),
        ([20] * 9, 1, Layout.BLANK_LINES),
    ],
)
def test_layout_thresholds(run_lengths, file_count, expected):
    line = "This sentence has the same length as every other one.\n"
    assert detect_layout("\n" + "".join(line * count + "\n" for count in run_lengths), file_count) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("an exam-\nple here", "an example here"),
        ("an exam- \n  ple here", "an example here"),
        ("a well\xad\nknown one", "a wellknown one"),
        ("a well-\nknown one", "a well - known one"),
        ("some-\nthing", "something"),
        ("zorb-\nlax, zorb-lax", "zorb - lax , zorb - lax"),
        (unicodedata.normalize("NFD", "la cafété-\nria"), "la cafétéria"),
        ("a <unk> cat<UNK>, <num> </s> <s> so", "a <unk> cat <unk> , <unk> <s> <s> so"),
    ],
)
def test_cleanup(text, expected, tmp_path):
    assert read_tokens(write_file(tmp_path / "a.txt", text)) == expected


def test_no_word_is_joined_across_documents(tmp_path):
    assert read_tokens(write_file(tmp_path / "a.txt", "wait-\nwhat"), each_line=True) == "wait - <s> what"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["", "\ufeffExported today\r\n\r\n"])
def test_a_table_gives_the_cells_of_one_column(delimiter, title, tmp_path):
    rows = [
        ["id", " Text", "user"],
        [1, 'Yes, "sure";\n\nwhy not', "ann"],
        [],
        ["  "],
        [2, "", "bo"],
        [3, "No", "cy"],
    ]
    csv.writer(output := io.StringIO(), delimiter=delimiter).writerows(rows)
    path = write_file(tmp_path / "a.csv", title + output.getvalue())
    assert [*CorpusReader([path], column="text").read_documents(path)] == ['Yes, "sure"; why not', "No"]


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("id,text\n1,private", None, "--column NAME"),
        ("id,text\n1,private", "body", "no header matches --column 'body'"),
        ("id,text\n1,a\n2,private, too", "text", "line 3: the row has 3 fields"),
        ('id,text\n1,"private', "text", "line 2"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(text, column, message, tmp_path):
    with pytest.raises(NextwordError, match=message) as error:
        read_tokens(write_file(tmp_path / "a.csv", text), column=column)
    assert "private" not in str(error.value).removeprefix(str(tmp_path))


def test_train_joins_words_by_the_bundled_vocabularies(tmp_path):
    text = write_file(tmp_path / "a.txt", "A well-\nknown table for every-\nbody.")
    assert run_cli("train", text, "-o", tmp_path / "m.nwm").returncode == 0
    vocabulary = load_model(tmp_path / "m.nwm").vocabulary
    words = ["known", "wellknown", "everybody", "body"]
    assert [word for word in words if vocabulary.get_id(word) != UNKNOWN_ID] == ["known", "everybody"]


@pytest.mark.parametrize("command", ["train -o m.nwm", "stats"])
def test_words_left_out_are_counted(command, tmp_path):
    write_file(tmp_path / "a.md", "Some prose `and its code`.\n\nPassword: zorblaxian\n")
    notices = run_cli(*command.split(), "a.md", cwd=tmp_path).stderr
    assert "left out 3 words as code, formulas and other markup in a.md" in notices
    assert "left out 2 words as secrets in a.md" in notices and "zorblaxian" not in notices
    write_file(tmp_path / "b.md", "```\nan unclosed fence\n")
    assert "left out 3 words" in expect_failure(*command.split(), "b.md", cwd=tmp_path)
