"""Where candidate words come from: n-gram models, the open documents and the workspace."""
