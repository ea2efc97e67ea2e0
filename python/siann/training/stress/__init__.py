"""Fitting the stress head."""
