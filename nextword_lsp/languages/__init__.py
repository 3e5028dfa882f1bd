"""Language facts as data, and language detection. No code outside `data/` names a language."""
