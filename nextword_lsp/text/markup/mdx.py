"""MDX: Markdown with JavaScript in it, and without indented code."""

from nextword_lsp.text.markup import markdown
from nextword_lsp.text.markup.engine import Markup, Mode, Rule
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, KEPT
from nextword_lsp.text.markup.parts import BLANK, match_nested, until

_NEXT_TOP_LEVEL_BLOCK = rf"\n (?= {BLANK}\n [^\s}})\]] )"

MARKUP = Markup(
    find_terms=markdown.MARKUP.find_terms,
    text=Mode(
        *markdown.FRONT_MATTER,
        Rule(rf"\n (?= {BLANK}\n (?:import|export) [ ] )", KEPT, until(_NEXT_TOP_LEVEL_BLOCK)),
        Rule(r"\n import [ ] (?= [{*'\"] | \w++ (?: , | [ ]from[ ]['\"] ) ) .*", BREAK),
        Rule(r"\{ (?<=\n\{) /\*", BREAK, until(r"\*/ [ ]*+ \}?")),
        Rule(match_nested("{", "}"), HIDDEN),
        *markdown.BLOCKS,
        Rule(rf"\n {markdown.ITEM_PREFIX} {markdown.TASK_BOX}", BREAK),
        *markdown.INLINES,
    ),
)
