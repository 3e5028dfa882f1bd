"""The optional neural model. Importing this package loads no large library; only the child does.

Server side: `client` -> `protocol`, `store`.
Child side: `worker` -> `predictor` -> `words`, `word_ends` and `subwords` (tokens to words),
`context` (which text is cached) -> `tree` -> `network` -> `signed_weights`.
Installing: `install` -> `download`, `checkpoint`, `graph`.
"""

from nextword_lsp.neural.client import NeuralModel, State
from nextword_lsp.neural.protocol import PUNCTUATION_MARKS, NeuralPrediction, NeuralRequest
from nextword_lsp.neural.store import INSTALL_HINT, Status, get_status

__all__ = [
    "INSTALL_HINT",
    "PUNCTUATION_MARKS",
    "NeuralModel",
    "NeuralPrediction",
    "NeuralRequest",
    "State",
    "Status",
    "get_status",
]
