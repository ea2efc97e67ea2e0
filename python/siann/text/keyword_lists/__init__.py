"""Keyword lists, as users type and save them."""
