"""Truecasing: each word's usual mid-sentence surface form, and its exceptions after a given word."""

from collections.abc import Iterator, Sequence

import numpy as np

from nextword_lsp.arrays import Flags, Floats, Ints
from nextword_lsp.model.vocabulary import UNKNOWN_ID, make_case_key
from nextword_lsp.text.case import UNCERTAIN_CASE_AFTER, remove_positional_capital
from nextword_lsp.training.encode import TokenStream

_SLICE_LENGTH = 1 << 18
_FORM_ID_MASK = (1 << 31) - 1


def iter_slices(start: int, end: int) -> Iterator[slice]:
    """Split `start:end` into slices short enough that temporary arrays stay in the CPU cache."""
    return (slice(first, min(first + _SLICE_LENGTH, end)) for first in range(start, end, _SLICE_LENGTH))


def learn_letter_case(
    stream: TokenStream, tokens: Sequence[str], token_ids: Ints
) -> tuple[list[str], Floats, dict[int, str]]:
    """Return the arguments of `Vocabulary.from_surface_forms`.

    `token_ids` maps each surface form of `stream` to its index in `tokens`.
    """
    surface_forms = stream.surface_forms
    is_capitalized = np.array([form[0].isupper() for form in surface_forms])
    is_reliable = np.array([form not in UNCERTAIN_CASE_AFTER for form in surface_forms])
    frequencies = np.zeros(len(surface_forms), np.int64)  # Mid-sentence only.
    for previous, current in _iter_bigrams(stream.tokens):
        frequencies += np.bincount(current * is_reliable.take(previous), minlength=len(surface_forms))

    known = (token_ids != UNKNOWN_ID).nonzero()[0]
    usual_ids = np.zeros(len(tokens), np.int64)
    usual_ids[token_ids[known]] = known
    variants = known[np.bincount(token_ids).take(token_ids[known]) > 1].tolist()
    for form_id in sorted(variants, key=lambda form_id: (frequencies.item(form_id), surface_forms[form_id])):
        usual_ids[token_ids[form_id]] = form_id
    forms = [
        surface_forms[form_id]
        if frequencies.item(form_id)
        else remove_positional_capital(surface_forms[form_id])
        for form_id in usual_ids.tolist()
    ]
    forms = [form if form.lower() == token else token for form, token in zip(forms, tokens, strict=True)]

    capital_fractions = (np.bincount(token_ids, frequencies * is_capitalized, len(tokens)) + 0.1) / (
        np.bincount(token_ids, frequencies, len(tokens)) + 0.2
    )
    exceptions = _find_case_exceptions(stream, token_ids, usual_ids, is_capitalized, is_reliable)
    return forms, capital_fractions, exceptions


def _find_case_exceptions(
    stream: TokenStream, token_ids: Ints, usual_ids: Ints, is_capitalized: Flags, is_reliable: Flags
) -> dict[int, str]:
    is_unusual = (usual_ids[token_ids] != np.arange(len(token_ids))) & (token_ids != UNKNOWN_ID)
    previous_keys = np.asarray(make_case_key(token_ids.astype(np.int64), is_capitalized, 0))

    def iter_keys(current_mask: Flags, previous_mask: Flags) -> Iterator[Ints]:
        for previous, current in _iter_bigrams(stream.tokens):
            indices = (current_mask.take(current) & previous_mask.take(previous)).nonzero()[0]
            yield previous_keys.take(previous.take(indices)) | current.take(indices)

    keys, counts = np.unique(np.concatenate(list(iter_keys(is_unusual, is_reliable))), return_counts=True)
    is_frequent = counts >= 2 + len(stream.tokens) // 25_000_000
    keys, counts = keys[is_frequent], counts[is_frequent]
    context_keys, form_ids = keys & ~_FORM_ID_MASK, keys & _FORM_ID_MASK

    usual_keys, usual_indices = np.unique(context_keys | usual_ids[token_ids[form_ids]], return_inverse=True)
    is_contested = np.zeros(len(token_ids), np.bool_)
    is_contested[usual_keys & _FORM_ID_MASK] = True
    usual_counts = np.zeros(len(usual_keys), np.int64)
    for block_keys in iter_keys(is_contested, is_reliable & np.isin(previous_keys, context_keys)):
        block_keys.sort()
        usual_counts += block_keys.searchsorted(usual_keys, "right") - block_keys.searchsorted(usual_keys)

    winners = (counts > usual_counts[usual_indices]).nonzero()[0]
    rows = (
        (counts[row], stream.surface_forms[form_ids[row]], int(context_keys[row] | token_ids[form_ids[row]]))
        for row in winners
    )
    return {key: form for _, form, key in sorted(rows)}


def _iter_bigrams(tokens: Ints) -> Iterator[tuple[Ints, Ints]]:
    return ((tokens[:-1][span], tokens[1:][span]) for span in iter_slices(0, len(tokens) - 1))
