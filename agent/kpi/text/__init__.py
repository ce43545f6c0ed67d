"""Reading what people type and save, for every layer: words, synonyms, dates and delimited text."""
