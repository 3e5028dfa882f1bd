"""The only exception that is shown to users."""


class NextwordError(Exception):
    """Invalid input or configuration. The message names the cause and, where there is one, the fix."""
