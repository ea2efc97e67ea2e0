"""Argument parsing for siann and siann-recipe."""
