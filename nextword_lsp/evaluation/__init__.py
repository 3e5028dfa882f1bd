"""Model metrics, corpus statistics, and their tables and reports."""
