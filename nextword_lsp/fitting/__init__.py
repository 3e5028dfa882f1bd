"""Fitting the mixer, on any folder of text: `python -m nextword_lsp.fitting --help`.

It needs the dev extra.
"""
