"""Keyword spotting: first passes, cost tables, verifiers and metrics."""
