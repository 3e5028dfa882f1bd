"""A reference implementation of an editor's buffer and its LSP positions."""

import re

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
FRAGMENTS = [
    *[
        "the ",
        "of ",
        "Thank you very m",
        "don’",
        "Okonjo ",
        "naïve ",
        "e\u0301",
        "самовар ",
        "😋",
        "漢字",
        ". ",
        " ",
        "-",
    ]
    * 3,
    *["recieve ", "teh ", "Das ist der Zahnarztter"],
    *["\n", "\n\n", "\r\n", "\r", "\f", "\u2028", "\x85", "\t", "\0", "password: "],
    *[
        "```\n",
        "`",
        "$",
        "$$\n",
        "*",
        "[",
        "](",
        ")",
        "<!--",
        "-->",
        "---\n",
        "# ",
        "- ",
        "> ",
        "::\n\n  ",
        "%",
    ],
    *[
        "\\begin{equation}",
        "\\end{equation}",
        "\\emph{",
        "}",
        "#+begin_src\n",
        "#+end_src\n",
        "----\n",
        "/*",
        "*/",
    ],
]


class PlainText:
    """A document as one string, to compare with the server's copy."""

    def __init__(self, encoding, text=""):
        self.text, (self._codec, self._unit) = text, CODECS[encoding]

    def get_position(self, offset):
        *previous_lines, line = re.split(r"\r\n|\r|\n", self.text[:offset])
        return {"line": len(previous_lines), "character": len(line.encode(self._codec)) // self._unit}

    def pick_offset(self, rng, target=None):
        offset = rng.randint(0, len(self.text)) if target is None else min(target, len(self.text))
        return offset - (offset > 0 and self.text[offset - 1 : offset + 1] == "\r\n")

    def edit_randomly(self, rng, max_length=6000):
        """Returns the edit's range and text, and the offset after it."""
        start = self.pick_offset(rng)
        removed_length = (
            rng.choice([0, 0, 0, 1, 9]) if len(self.text) < max_length else rng.randrange(max_length // 2)
        )
        end = self.pick_offset(rng, start + removed_length)
        fragments = rng.choice([FRAGMENTS, FRAGMENTS, FRAGMENTS[:13], ["a", "😋"]])
        text = "".join(rng.choices(fragments, k=rng.choice([0, 1, 1, 1, 1, 3, 3, 3, 10, 600])))
        span = self.get_position(start), self.get_position(end)
        self.text = self.text[:start] + text + self.text[end:]
        return *span, text, self.pick_offset(rng, start + len(text))
