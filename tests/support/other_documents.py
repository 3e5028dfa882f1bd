"""Engines that have learned from other documents, whether open or in the workspace."""

from nextword_lsp.sources.workspace.client import Workspace
from nextword_lsp.sources.workspace.learn import extract_document, train_workspace
from nextword_lsp.text.markup import get_markup_for_language
from support.cursor_marks import build_engine, open_marked_text

ROUTES = ["open", "workspace"]


def create_engine(route, documents):
    engine = build_engine()
    if route == "open":
        for document in documents:
            open_marked_text(engine, document)
        while engine.index_next_segment():
            pass
    else:
        markdown = get_markup_for_language("markdown")
        engine.use_workspace(
            Workspace(*train_workspace(extract_document([text], markdown) for text in documents))
        )
    return engine
