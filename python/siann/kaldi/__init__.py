"""Kaldi's tables, directories, models and trees as Python objects."""
