"""Typos: how likely they are, and which words they may stand for."""
