"""Compare the installed neural model with its original, run by transformers in 32-bit floats.

    python benchmarks/neural_logits.py TEXT_FILE [--original NAME_OR_DIRECTORY]

Needs torch and transformers, which the project does not depend on. Exits with 1 if the two disagree.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from nextword_lsp.neural.network import Network
from nextword_lsp.neural.store import get_model_directory
from nextword_lsp.neural.subwords import SubwordVocabulary
from nextword_lsp.neural.tree import TokenTree

TOKEN_COUNT = 256
MAX_DIVERGENCE = 0.02


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--original", help="default: the installed model's name on the hub")
    arguments = parser.parse_args()
    network = Network(get_model_directory())
    original = arguments.original or network.manifest.name
    text = arguments.text.read_text(encoding="utf-8")[: TOKEN_COUNT * 10]
    tokens = list(
        SubwordVocabulary(get_model_directory(), network.manifest.tokens).encode(text)[:TOKEN_COUNT]
    )
    same_tokens = tokens == AutoTokenizer.from_pretrained(original).encode(text)[:TOKEN_COUNT]

    tree, rows = TokenTree(network, TOKEN_COUNT), []
    for token in tokens:
        tree.extend_context([token])
        rows.append(tree.last_context_node.next_probabilities)
    actual = np.log(rows)

    torch.set_num_threads(1)
    model = AutoModelForCausalLM.from_pretrained(original, dtype=torch.float32)
    with torch.no_grad():
        logits = model(torch.tensor([[network.manifest.start_token, *tokens]])).logits[0, 1:]
    expected = logits.log_softmax(-1).numpy()

    divergence = (np.exp(expected) * (expected - actual)).sum(axis=1).mean()
    print(f"same tokens: {same_tokens}")
    print(f"mean KL divergence: {divergence:.4f} nats")
    print(f"same best token: {(actual.argmax(axis=1) == expected.argmax(axis=1)).mean():.1%}")
    for name, scores in (("ours", actual), ("transformers", expected)):
        print(f"perplexity, {name}: {np.exp(-scores[range(len(tokens) - 1), tokens[1:]].mean()):.2f}")
    return 0 if same_tokens and divergence < MAX_DIVERGENCE else 1


if __name__ == "__main__":
    sys.exit(main())
