import pytest


@pytest.fixture
def editor(session):
    """The VS Code `session` of the test's module, in an empty file. Neovim's modules define their own."""
    session.press("Escape")
    session.start("essay.md")
    return session
