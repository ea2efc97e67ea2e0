"""Lexical stress: features, rules, classifiers and experiments."""
