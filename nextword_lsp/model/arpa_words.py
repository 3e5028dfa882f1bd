"""Map an ARPA file's words to model tokens, which are lower case and merge <s> with </s>."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nextword_lsp.arrays import Floats, Ints, find_run_starts
from nextword_lsp.model.arpa_parser import ArpaFile
from nextword_lsp.model.arpa_tables import Table, compute_probabilities, find_unique_rows, to_levels
from nextword_lsp.model.trie import Level, Model, Weights
from nextword_lsp.model.vocabulary import BOUNDARY_ID, Vocabulary, sort_tokens
from nextword_lsp.text.tokens import BOUNDARY, UNKNOWN, is_word, normalize

END = "</s>"
_UNLISTED_PROBABILITY = 1e-10  # The probability of <unk> or </s> in a file that lacks it.
_LOWER_CASE_WEIGHT = 4  # ARPA counts include sentence-initial capitals.


def to_model(arpa_file: ArpaFile, method: str, normalized: bool) -> Model:
    surface_forms = [normalize(word) or UNKNOWN for word in arpa_file.words]
    lowered = [form.lower() for form in surface_forms]
    tokens = sort_tokens(set(lowered) - {END})
    if not is_word(tokens[-1]):
        raise ValueError("it has no words to suggest")
    ids = {token: index for index, token in enumerate(tokens)} | {END: BOUNDARY_ID}
    token_ids = np.array([ids[token] for token in lowered], np.uint32)
    is_start, is_end = (np.array([token == delimiter for token in lowered]) for delimiter in (BOUNDARY, END))

    unigram_table = arpa_file.tables[0]
    word_probabilities = unigram_table.probabilities * ~is_start
    sums = np.bincount(token_ids, word_probabilities, len(tokens))
    unigrams = np.where(sums > 0, sums, _UNLISTED_PROBABILITY).astype(np.float32)
    vocabulary = _build_vocabulary(tokens, surface_forms, token_ids, word_probabilities)

    has_case_variants = len(set(lowered)) < len(lowered)
    tables = []
    for table in arpa_file.tables:
        rows = table.rows
        if table is unigram_table:
            table = table[~is_end]
        else:  # No query crosses a boundary.
            table = table[np.asarray(~(is_start[rows[:, 1:]] | is_end[rows[:, :-1]]).any(axis=1))]
            table.backoffs[is_end[table.rows[:, -1]]] = 1
        tables.append(
            _merge_case_variants(table, token_ids)
            if has_case_variants
            else replace(table, rows=token_ids[table.rows])
        )
    levels = to_levels(tables, vocabulary.ids.dtype)
    if has_case_variants and normalized:
        levels = _renormalize_backoffs(unigrams, levels, tables)
    return Model(method, normalized, vocabulary, unigrams, levels)


def _build_vocabulary(
    tokens: list[str], surface_forms: Sequence[str], token_ids: Ints, word_probabilities: Floats
) -> Vocabulary:
    words = [form for form in surface_forms if is_word(form)]
    if all(word == word.lower() for word in words) or all(word == word.upper() for word in words):
        return Vocabulary.from_surface_forms(tokens, np.full(len(tokens), 0.5), {})  # No case information.
    is_capitalized = np.array([form[0].isupper() for form in surface_forms])
    weights = word_probabilities.astype(np.float64) * np.where(is_capitalized, 1, _LOWER_CASE_WEIGHT)
    forms = list(tokens)
    for index in weights.argsort(kind="stable").tolist():
        if is_word(tokens[token_ids[index]]):
            forms[token_ids[index]] = surface_forms[index]
    capitals, totals = (
        np.bincount(token_ids, values, len(tokens)) for values in (weights * is_capitalized, weights)
    )
    return Vocabulary.from_surface_forms(forms, capitals / np.where(totals > 0, totals, 1), {})


def _merge_case_variants(table: Table, token_ids: Ints) -> Table:
    """Map `table` to token ids, merging the n-grams that differ only in case.

    Of a context's case variants, the one with the most successors is kept. The probabilities of a successor's
    variants are summed.
    """
    if table.rows.shape[1] > 1:
        variant_ids, first_rows = find_unique_rows(table.rows[:, :-1].T)
        context_ids = find_unique_rows(token_ids[table.rows[first_rows, :-1]].T)[0]
        ranked = np.lexsort([-np.bincount(variant_ids), context_ids])
        table = table[np.isin(variant_ids, ranked[find_run_starts([context_ids[ranked]])])]
    table = table[(-table.probabilities).argsort(kind="stable")]
    rows = token_ids[table.rows]
    groups, first_rows = find_unique_rows(rows.T)
    return Table(
        rows[first_rows],
        np.minimum(np.bincount(groups, table.probabilities), 1.0),
        table.backoffs[first_rows],
    )


def _renormalize_backoffs(
    unigrams: Floats, levels: Sequence[Level], tables: Sequence[Table]
) -> tuple[Level, ...]:
    """Recompute back-offs so that each merged context sums to one (Stolcke 1998, equation 3)."""
    lower_levels: list[Level] = []
    for level, table in zip(levels, tables[1:], strict=True):
        # The rows in the level's order.
        rows = table.rows[find_unique_rows([*table.rows.T[-2::-1], table.rows[:, -1]])[1]]
        context_count = len(level.context_words)
        context_indices = np.arange(context_count).repeat(np.diff(level.follower_slices.get_starts()))
        remaining_mass, lower_remaining_mass = (
            1.0 - np.bincount(context_indices, probabilities, context_count)
            for probabilities in (
                level.probabilities[:],
                compute_probabilities(unigrams, lower_levels, rows[:, 1:]),
            )
        )
        is_usable = np.minimum(remaining_mass, lower_remaining_mass) > 1e-6
        backoffs = np.divide(
            remaining_mass, lower_remaining_mass, out=level.backoffs[:].astype(np.float64), where=is_usable
        )
        lower_levels.append(replace(level, backoffs=Weights.from_values(backoffs)))
    return tuple(lower_levels)
