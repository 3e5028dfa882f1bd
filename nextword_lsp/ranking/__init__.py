"""From candidates to offers: features, the mixer, filters, casing and ghost text."""
