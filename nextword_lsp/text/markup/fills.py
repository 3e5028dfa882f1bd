"""The characters that replace markup, and their substitution without changing the text's length."""

HIDDEN = "\x01"  # Not prose, but stands in the sentence: a run of it is one unknown word.
SKIPPED = "\x02"  # Not in the sentence at all: the words on either side are neighbours.
BREAK = "\x03"  # Ends the paragraph.
SPACE = " "  # For markup that stands for a space, such as &nbsp;.
KEPT = ""  # Leaves the text as it is.

type Span = tuple[int, int, str]  # Start, end, fill.


def fill_spans(text: str, spans: list[Span]) -> str:
    """Return `text` with each span replaced by its fill.

    `spans` are ordered and disjoint. Newlines and blank lines are preserved, and so are paragraphs.
    """
    parts = []
    offset = 0
    for start, end, fill in spans:
        if not fill:
            continue
        parts.append(text[offset:start])
        if "\n" in (span := text[start:end]):
            lines = span.split("\n")
            parts.append("\n".join([fill * len(line) if line.strip(" \t") else line for line in lines]))
        else:
            parts.append(fill * len(span) if span.strip(" \t") else span)
        offset = end
    parts.append(text[offset:])
    return "".join(parts)


def fill_newlines(text: str, fills: dict[int, str]) -> str:
    parts: list[str] = []
    offset = 0
    for newline, fill in sorted(fills.items()):
        parts += (text[offset:newline], fill)
        offset = newline + 1
    parts.append(text[offset:])
    return "".join(parts)
