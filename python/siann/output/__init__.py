"""TSV, JSON, CTM, TextGrid, NIST XML and plots."""
