"""Fitting the keyword head."""
