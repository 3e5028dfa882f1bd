"""The open documents as a source of words."""
