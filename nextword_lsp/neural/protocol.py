"""The messages between the server and the neural worker process."""

from dataclasses import dataclass

PUNCTUATION_MARKS = (",", ".")


@dataclass(frozen=True)
class NeuralRequest:
    """Asks for the words that follow `context_text` and start with `prefix`, and scores for `candidates`."""

    context_text: str
    prefix: str
    candidates: list[str]
    language: str  # The code of a bundled language.


@dataclass(frozen=True)
class NeuralPrediction:
    """One of the successively refined responses to a request."""

    # P(word | context_text, the word starts with prefix), by the model's surface form.
    word_probabilities: dict[str, float]
    # The candidates for which only the first tokens were scored.
    estimated_words: list[str]
    # P(a word comes next, not punctuation, a number or a line break). A trailing space is not
    # conditioned on: after "the end ", this is the probability of a space and a word after "the end".
    word_start_probability: float
    # The same probability for each of PUNCTUATION_MARKS.
    punctuation_probabilities: dict[str, float]
    # P(the next word starts with prefix), the normalizer of `word_probabilities`.
    prefix_probability: float = 1
