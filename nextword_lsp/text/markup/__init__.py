"""Which spans of a markup language are prose. Each language is a mask over the one tokenizer."""

from functools import cache
from importlib import import_module
from pathlib import PurePath

from nextword_lsp.text.markup.engine import Markup, MarkupState
from nextword_lsp.text.markup.fills import BREAK, HIDDEN, SKIPPED

__all__ = [
    "BREAK",
    "HIDDEN",
    "SKIPPED",
    "Markup",
    "MarkupState",
    "get_markup_for_language",
    "get_markup_for_path",
]

# Module -> (the language ids that editors send, file suffixes and names), all in lower case.
_LANGUAGES = {
    "plain": ("plaintext text", ".txt .text"),
    "markdown": (
        "markdown md gfm pandoc quarto qmd rmd rmarkdown myst jekyll markdown_latex_combined "
        "prompt instructions chatagent skill",
        ".md .markdown .mdown .mkd .qmd .rmd",
    ),
    "mdx": ("mdx", ".mdx"),
    "latex": ("latex tex plaintex plain-tex context doctex latex-expl3", ".tex .latex .ltx"),
    "rst": ("restructuredtext rst", ".rst .rest"),
    "asciidoc": ("asciidoc asciidoctor adoc", ".adoc .asciidoc"),
    "org": ("org", ".org"),
    "typst": ("typst typ", ".typ"),
    "commit": (
        "gitcommit git-commit git_commit scminput jjdescription",
        "commit_editmsg merge_msg squash_msg tag_editmsg",
    ),
    "mail": ("mail email message mu4e-compose notmuch-message", ".eml"),
    "subtitles": ("srt subrip vtt webvtt subtitles", ".srt .vtt"),
}
# A row of `source.SYNTAXES` -> language ids. No file is found by these: source code is never read unopened.
_SOURCE_LANGUAGES = {
    "c": "c cpp c++ cs csharp c-sharp java zig objc objcpp objective-c objective-cpp cuda proto",
    "css": "css scss less",
    "dart": "dart",
    "go": "go",
    "haskell": "haskell elm",
    "javascript": "javascript javascriptreact jsx js typescript typescriptreact tsx groovy json jsonc",
    "julia": "julia",
    "kotlin": "kotlin scala swift",
    "lua": "lua",
    "php": "php",
    "python": "python",
    "ruby": "ruby",
    "rust": "rust",
    "shell": "sh bash zsh shellscript r perl make makefile dockerfile yaml",
    "sql": "sql",
    "toml": "toml",
}
_BY_ID = {name: module for module, (ids, _) in _LANGUAGES.items() for name in ids.split()}
_BY_ID |= {name: row for row, ids in _SOURCE_LANGUAGES.items() for name in ids.split()}
_BY_FILE = {name: module for module, (_, files) in _LANGUAGES.items() for name in files.split()}


def get_markup_for_language(language_id: str, path: PurePath | None = None) -> Markup:
    """The markup for an editor's language id. In "a.b", b refines a.

    Editors label any file type that they do not know as plain text, so for that id and for an unknown one
    `path` decides. The default is plain text.
    """
    known = [_BY_ID[part] for part in language_id.lower().split(".") if part in _BY_ID]
    name = known[-1] if known else "plain"
    return (get_markup_for_path(path) if path and name == "plain" else None) or _load_markup(name)


def get_markup_for_path(path: PurePath) -> Markup | None:
    """The markup for a file, by its suffix or name; None if it is not a prose file."""
    module = _BY_FILE.get(path.suffix.lower() or path.name.lower())
    return _load_markup(module) if module else None


@cache
def _load_markup(name: str) -> Markup:
    module = import_module(f"{__name__}.{'source' if name in _SOURCE_LANGUAGES else name}")
    markup: Markup = (
        module.build_markup(module.SYNTAXES[name]) if name in _SOURCE_LANGUAGES else module.MARKUP
    )
    return markup
