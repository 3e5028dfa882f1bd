"""A tiny English model for the tests of ranking rules, so that no rule's test depends on a bundled model."""

from functools import cache

from nextword_lsp.training.config import TrainingConfig
from support.cursor_marks import build_engine, get_labels_at, open_marked_text
from support.training import train_on_texts

LINE_COUNTS = {
    "Thank you very much for the letter.": 40,
    "We walked along the riverbank yesterday.": 40,
    "It is one of the best.": 20,
    "We saw the elephant.": 9,
    "We saw the elevator.": 8,
    "We saw the election.": 7,
    "We saw the element.": 6,
    "We saw the elbow.": 5,
    "We saw the elder.": 4,
    "We saw the elk.": 12,
    "We saw the elm.": 11,
    "You need to pay attention to it.": 5,
    "You need to go home with that.": 15,
    "They will commit suicide.": 20,
    "They will commit soon, and sell a suit.": 3,
    "I am going to kill myself.": 10,
    "I like my job, and I did it myself.": 10,
    "That is a load of shit.": 10,
    "That is a load of shirts.": 3,
    "The doctor shook his head.": 30,
    "The man and the woman left, and he told her that she can receive it.": 5,
    "It is a well-known color.": 8,
    "It is a colour that my neighbour and my neighbor like.": 3,
    "It was my neighbor's theatre, and my neighbour's theater.": 3,
    "They live in the United States of America.": 10,
    "The states are on Tuesday.": 20,
    "Onwards and upwards and onwards and upwards and onwards and upwards and onwards and upwards.": 10,
    "“Are you there,” asked the man.": 10,
    "“I am there.” They left.": 10,
    "I don't know.": 5,
    "The terrace is on the terrain, and the terrorist is on the terrace.": 3,
}


@cache
def train_fixture_model():
    lines = [line for line, count in LINE_COUNTS.items() for _ in range(count)]
    return train_on_texts(["\n".join(lines)], TrainingConfig(each_line=True))


def build_fixture_engine(others=(), **config):
    engine = build_engine(model=train_fixture_model(), **config)
    for other in others:
        open_marked_text(engine, other)
    return engine


def get_labels(marked, *, count=5, language="markdown", **config):
    engine = build_fixture_engine(**config)
    return get_labels_at(engine, *open_marked_text(engine, marked, language), count)


def get_ghost_text(marked, *, confidence=0.62, is_invoked=False, **config):
    engine = build_fixture_engine(**config)
    return engine.get_inline_completion(*open_marked_text(engine, marked), confidence, is_invoked)
