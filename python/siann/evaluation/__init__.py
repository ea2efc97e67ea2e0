"""Metrics, experiments and their reports."""
