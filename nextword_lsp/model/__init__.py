"""The back-off n-gram model: its vocabulary, its trie and its file."""
