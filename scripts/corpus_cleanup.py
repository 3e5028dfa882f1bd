"""Corrections to the token stream of a bundled model's corpus."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from itertools import pairwise

import numpy as np

from nextword_lsp.text.case import UNCERTAIN_CASE_AFTER
from nextword_lsp.training.encode import TokenStream


def count_surface_forms(
    stream: TokenStream, is_counted: Iterable[bool], is_mid_sentence: bool = False
) -> Counter[str]:
    """Count the surface forms of the sources for which `is_counted` is true."""
    is_reliable = np.array(
        [not is_mid_sentence or form not in UNCERTAIN_CASE_AFTER for form in stream.surface_forms]
    )
    counts = np.zeros(len(stream.surface_forms), np.int64)
    for (start, end), is_included in zip(pairwise([0, *stream.source_ends]), is_counted, strict=True):
        if is_included:
            tokens = stream.tokens[start:end]
            counts += np.bincount(tokens[1:][is_reliable.take(tokens[:-1])], minlength=len(counts))
    return +Counter(dict(zip(stream.surface_forms, counts.tolist(), strict=True)))


def count_words(stream: TokenStream, is_counted: Iterable[bool]) -> Counter[str]:
    """Count the lower-case tokens of the sources for which `is_counted` is true."""
    counts: Counter[str] = Counter()
    for form, count in count_surface_forms(stream, is_counted).items():
        counts[form.lower()] += count
    return counts


def standardize_spelling(
    stream: TokenStream,
    respellings: list[list[str]],
    standard_counts: Counter[str],
    min_ratio: float,
    exempt: Container[str],
) -> None:
    """Replace each word with the result of `respellings` that is `min_ratio` times as frequent."""
    form_ids = {form: index for index, form in enumerate(stream.surface_forms)}
    patterns = [(re.compile(old), new) for old, new in respellings]
    mapping = np.arange(len(form_ids), dtype=np.uint32)
    for form, form_id in list(form_ids.items()):
        word = form.lower()
        options = {word}
        for pattern, replacement in patterns:
            options |= {pattern.sub(replacement, option) for option in options if pattern.search(option)}
        best = max(sorted(options - {word}), key=standard_counts.__getitem__, default="")
        if word not in exempt and standard_counts[best] > min_ratio * standard_counts[word]:
            standard_form = best.capitalize() if form[0].isupper() else best
            mapping[form_id] = form_ids.setdefault(standard_form, len(form_ids))
    stream.surface_forms[:] = form_ids
    stream.tokens[:] = mapping.take(stream.tokens)


def detach_speech_tags(stream: TokenStream) -> None:
    """Replace "?" or "!" before a lower-case word with a comma, as in "Pourquoi ? demanda-t-il".

    The model folds case, so it would otherwise start sentences with speech tags.
    """
    is_mark = np.array([form in ("?", "!") for form in stream.surface_forms])
    is_lower_case = np.array([form[0].islower() for form in stream.surface_forms])
    is_inside = is_mark.take(stream.tokens[:-1]) & is_lower_case.take(stream.tokens[1:])
    stream.tokens[:-1][is_inside] = stream.surface_forms.index(",")
