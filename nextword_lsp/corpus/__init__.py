"""Text on disk: finding files, reading them, and dividing them into documents."""
