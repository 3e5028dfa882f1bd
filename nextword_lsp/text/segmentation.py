"""Splitting long text at the offsets that disturb tokens and markup least."""

_SEPARATORS = ("\n\n", "\n\r\n", "\n", ". ", " ")


def split_segments(text: str, limit: int) -> list[str]:
    """Split `text` into segments of at most `limit` characters. All but the last have a quarter of that."""
    segments, start = [], 0
    while len(text) - start > limit:
        end = _find_split_offset(text, start + limit // 4, start + limit)
        segments.append(text[start:end])
        start = end
    return [*segments, text[start:]]


def _find_split_offset(text: str, earliest: int, latest: int) -> int:
    for separator in _SEPARATORS:
        if (offset := text.rfind(separator, earliest, latest)) >= 0:
            return offset + len(separator)
    return latest - 1 if text.startswith("\r\n", latest - 1) else latest


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
