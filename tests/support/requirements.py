"""What happens to an editor's test when a program that it needs is missing."""

import os

import pytest

REQUIRED = bool(os.environ.get("NEXTWORD_REQUIRE_EDITORS"))


def skip_or_fail(reason: str) -> None:
    (pytest.fail if REQUIRED else pytest.skip)(reason)
