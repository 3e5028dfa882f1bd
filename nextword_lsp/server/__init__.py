"""The language server. Only this package knows LSP, pygls and position encodings."""
