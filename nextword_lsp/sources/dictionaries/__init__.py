"""Word lists as a source of terms: their formats, their index, and the personal dictionary."""
