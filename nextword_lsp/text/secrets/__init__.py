"""What a document may learn from itself, and what other documents may learn from it.

docs/learning.md states the rule. Provenance and the number of documents that hold a phrase are decided in
`sources`; this package decides only what can be read from the text and its path.
"""

from nextword_lsp.text.secrets.hiding import SecretState, hide_secrets, state_after
from nextword_lsp.text.secrets.labels import is_credential_path, is_secret_name
from nextword_lsp.text.secrets.sharing import Shareable, extract_shareable, find_confined_words, hide_words

__all__ = [
    "SecretState",
    "Shareable",
    "extract_shareable",
    "find_confined_words",
    "hide_secrets",
    "hide_words",
    "is_credential_path",
    "is_secret_name",
    "state_after",
]
