"""The child process that runs the model. It exits with its parent, or after an idle timeout.

It sends `loaded` once. For each request it sends successively refined predictions, then the bare request id.
"""

import sys
from pathlib import Path

from nextword_lsp.child import ParentProcess
from nextword_lsp.errors import NextwordError
from nextword_lsp.neural.protocol import NeuralRequest
from nextword_lsp.neural.store import INSTALL_HINT, require_libraries

IDLE_TIMEOUT_SECONDS = 600
_PREFETCH_DELAY_SECONDS = 0.015  # A pass cannot be interrupted, so none starts in a burst of requests.


def main(directory: Path) -> None:
    try:
        require_libraries()
        from nextword_lsp.neural.predictor import NeuralPredictor

        predictor = NeuralPredictor(directory)
    except Exception as error:
        reason = f"it could not be loaded ({error}): {INSTALL_HINT} again"
        ParentProcess().send(failure=str(error) if isinstance(error, NextwordError) else reason)
        return
    parent = ParentProcess()
    parent.send(loaded=True)
    while message := parent.inbox.wait_for_message(IDLE_TIMEOUT_SECONDS):
        request = NeuralRequest(**message["request"])
        for prediction in predictor.iterate_predictions(request, parent.inbox.has_message):
            parent.send(request_id=message["request_id"], prediction=vars(prediction))
        parent.send(request_id=message["request_id"])
        if parent.inbox.is_idle_for(_PREFETCH_DELAY_SECONDS):
            predictor.prefetch_next_words()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
