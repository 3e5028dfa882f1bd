"""The masks against real parsers, on any directories of documents.

python benchmarks/masks.py LANGUAGE=DIRECTORY...

For each file, the words that the parser puts in running text are compared with those that the mask keeps, as
two bags of words. It needs pandoc and asciidoctor on PATH, and myst-parser, pygments and
tree-sitter-language-pack (before 1.0). For MDX,
run it in a directory where npm has installed what REMARK imports.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser
from pathlib import Path

from nextword_lsp.text.markup import get_markup_for_language

WORD = re.compile(r"[A-Za-z]{2,}")
URL = re.compile(r"\w+://\S+")  # The tokenizer, not the mask, silences these.
ENDING = "\n\nThank you very much for reading.\n"
SUFFIXES = {
    "markdown": ".md",
    "myst": ".md",
    "quarto": ".qmd",
    "latex": ".tex",
    "rst": ".rst",
    "org": ".org",
    "asciidoc": ".adoc",
    "typst": ".typ",
    "python": ".py",
    "rust": ".rs",
    "c": ".c",
    "javascript": ".js",
    "sh": ".sh",
    "mdx": ".mdx",
}
REMARK = """
import fs from "node:fs"; import {unified} from "unified"; import parse from "remark-parse";
import mdx from "remark-mdx"; import front from "remark-frontmatter"; import gfm from "remark-gfm";
const walk = (node) => node.type === "text" ? node.value
  : node.alt ?? (node.children ?? []).map(walk).join(" ");
console.log(walk(unified().use(parse).use(mdx).use(front).use(gfm).parse(fs.readFileSync(0, "utf8"))));
"""
PANDOC_READERS = {"markdown": "gfm", "quarto": "markdown-citations", "latex": "latex+raw_tex-latex_macros"}


def parse_with_pandoc(language, text):
    """Prose, and raw markup about which pandoc has no opinion."""
    if language == "quarto":
        text = re.sub(r"(?m)^(\s*```+)\{.*", r"\1", text)  # knitr reads these before pandoc does.
    if language == "org":  # pandoc drops these subtrees, and takes keywords for words.
        text = re.sub(r"(?m)^(\*+ )(?:TODO )?(.*?)(?: +:[\w:]+:)?$", r"\1\2", text)
    reader = PANDOC_READERS.get(language, language)
    tree = json.loads(run(["pandoc", "--sandbox", "-f", f"{reader}", "-t", "json"], text))
    prose, undecided = [], []

    def walk(node):
        if isinstance(node, list):
            for child in node:
                walk(child)
        elif isinstance(node, dict) and node.get("t") == "Str":
            prose.append(node["c"])
        elif isinstance(node, dict) and node.get("t") in ("Link", "Span") and is_bare_link(node["c"]):
            undecided.append(json.dumps(node["c"][1]))
        elif isinstance(node, dict) and node.get("t") in ("RawInline", "RawBlock"):
            is_html = node["c"][0] == "html"
            (prose if is_html else undecided).append(
                extract_html_text(node["c"][1]) if is_html else node["c"][1]
            )
        elif isinstance(node, dict):
            walk(node.get("c"))

    walk(tree["blocks"])
    return " ".join(prose), " ".join(undecided)


def is_bare_link(link):
    """A link with no text of its own is shown as its address, which is no prose."""
    (_, _, attributes), label, *target = link
    address = target[0][0] if target else dict(attributes).get("target")
    return bool(address) and json.dumps(address) in json.dumps(label)


def parse_with_tree_sitter(language, text):
    from tree_sitter_language_pack import get_parser

    root = get_parser(language).parse(text.encode()).root_node
    if root.has_error:
        raise ValueError
    prose, pending = [], [root]
    while pending:
        node = pending.pop()
        prose += [node.text.decode()] * (node.type == "text")
        pending += node.children
    return " ".join(prose), ""


def parse_with_remark(_, text):
    return run(["node", "--input-type=module", "-e", REMARK], text), ""


def parse_with_docutils(language, text):
    from docutils import core, nodes
    from docutils.parsers.rst.languages.en import directives
    from myst_parser.parsers.docutils_ import Parser

    settings = {"report_level": 5, "halt_level": 5, "file_insertion_enabled": False, "warning_stream": False}
    settings["myst_enable_extensions"] = ["colon_fence", "dollarmath", "deflist", "fieldlist", "attrs_block"]
    tree = core.publish_doctree(
        text, parser=Parser() if language == "myst" else None, settings_overrides=settings
    )
    prose, undecided = [], []
    code = (
        nodes.FixedTextElement,
        nodes.literal,
        nodes.math,
        nodes.raw,
        nodes.Invisible,
        nodes.title_reference,
    )
    for leaf in tree.findall(nodes.Text):
        ancestors, node = [], leaf
        while node := node.parent:
            ancestors.append(node)
        if any(
            isinstance(node, (nodes.system_message, nodes.problematic, nodes.docinfo)) for node in ancestors
        ):
            undecided.append(leaf)
        elif not any(isinstance(node, code) for node in ancestors):
            prose.append(leaf)
    if language == "myst":  # docutils drops the directives that it does not know, with all that they hold.
        blocks = re.finditer(r"(?ms)^(?=( *([`:]{3,})\{([\w:-]+)\}.*?^ *\2 *$))", text)
        undecided += [block[1] for block in blocks if block[3] not in directives]
    return " ".join(prose), " ".join(undecided)


def parse_with_asciidoctor(_, text):
    text = re.sub(r"(?m)^(?:ifn?def|endif)::.*\[\]\n", "", text)  # Either branch is the writer's prose.
    html = run(["asciidoctor", "-q", "-S", "secure", "-e", "-a", "showtitle", "-"], text)
    bare_link = re.compile(r'<a href="[^"]*" class="bare[^>]*>[^<]*</a>|<a href="#[^"]*">\[[^<]*</a>')
    return extract_html_text(bare_link.sub(" ", html)), ""


def parse_with_pygments(language, text):
    from pygments import lex, lexers, token

    parts = lex(text, lexers.get_lexer_by_name(language))
    not_prose = (token.Comment.Preproc, token.Comment.PreprocFile, token.Comment.Hashbang)
    comments = "".join(
        part if (kind in token.Comment or kind in token.String.Doc) and kind not in not_prose else "\n"
        for kind, part in parts
    )
    code = re.compile(r"`+[^`\n]*`*|>>> .*|@\w+|:\w+(?: \w+)?:")
    return code.sub(" ", comments), " ".join(code.findall(comments))


def extract_html_text(html):
    class Reader(HTMLParser):
        depth, parts = 0, ()

        def handle_starttag(self, tag, _):
            self.depth += tag in ("pre", "code", "kbd", "script", "style")

        def handle_endtag(self, tag):
            self.depth -= self.depth and tag in ("pre", "code", "kbd", "script", "style")

        def handle_data(self, data):
            self.parts += () if self.depth else (data,)

    reader = Reader()
    reader.feed(html)
    return " ".join(reader.parts)


def run(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True, timeout=120).stdout


PARSERS = {
    "rst": parse_with_docutils,
    "myst": parse_with_docutils,
    "asciidoc": parse_with_asciidoctor,
    "typst": parse_with_tree_sitter,
    "mdx": parse_with_remark,
}
PARSERS |= dict.fromkeys(["python", "rust", "c", "javascript", "sh"], parse_with_pygments)


def count_words(text):
    return Counter(WORD.findall(URL.sub(" ", text)))


def compare_with_parser(language, file):
    """Return the prose words of `file`, its other words, and the misclassified words of each kind.

    Returns None if `file` does not parse.
    """
    text, markup = file.read_text("utf-8", errors="replace"), get_markup_for_language(language)
    try:
        prose, undecided = map(count_words, PARSERS.get(language, parse_with_pandoc)(language, text))
    except Exception:
        return None
    unmasked, all_words = count_words(markup.mask(text, markup.start)), count_words(text)
    prose &= all_words
    return prose, all_words - prose - undecided, prose - unmasked, (unmasked & all_words) - prose - undecided


def is_silent_at_end(language, file):
    markup, ending = get_markup_for_language(language), ENDING
    if PARSERS.get(language) is parse_with_pygments:
        ending = ENDING.replace("Thank", "# Thank" if language in ("python", "sh") else "// Thank")
    return (
        "very much" not in markup.mask(file.read_text("utf-8", errors="replace") + ending, markup.start)[-40:]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="LANGUAGE=DIRECTORY")
    parser.add_argument(
        "--most", type=int, default=60, help="files parsed from each directory, evenly spaced"
    )
    parser.add_argument("--verbose", action="store_true", help="name the worst files and words")
    arguments = parser.parse_args()
    print(
        "| Language | Files parsed | Prose words | Silent, % | Other words | Spoken in, % | "
        "Silent at the end |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for language, directory in (entry.split("=", 1) for entry in arguments.sets):
        files = sorted(file for file in Path(directory).rglob(f"*{SUFFIXES[language]}") if file.is_file())
        sample = files[:: len(files) // arguments.most + 1]
        with ThreadPoolExecutor(1 if PARSERS.get(language) is parse_with_docutils else 2) as pool:
            results = dict(
                zip(sample, pool.map(compare_with_parser, [language] * len(sample), sample), strict=True)
            )
        results = {file: result for file, result in results.items() if result}
        prose, other, masked, unmasked = (
            sum(result[index].total() for result in results.values()) for index in range(4)
        )
        unclosed_files = [file for file in files if is_silent_at_end(language, file)]
        print(
            f"| {language} | {len(results)} | {prose:,} | {100 * masked / max(prose, 1):.2f} | {other:,} "
            f"| {100 * unmasked / max(other, 1):.2f} | {len(unclosed_files)} of {len(files):,} |"
        )
        if arguments.verbose:
            print("  silent at the end:", *unclosed_files[:5])
            for name, index in (("silent", 2), ("spoken in", 3)):
                for file in sorted(results, key=lambda file: -results[file][index].total())[:3]:
                    wrong = results[file][index]
                    print(f"  {name} {wrong.total()}: {file}:", *(word for word, _ in wrong.most_common(10)))


if __name__ == "__main__":
    main()
