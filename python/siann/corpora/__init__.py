"""Corpora as data directories."""
