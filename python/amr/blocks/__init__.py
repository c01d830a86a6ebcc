"""GNU Radio adapters, one per file."""
