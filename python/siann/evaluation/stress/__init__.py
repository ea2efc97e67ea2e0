"""Measuring stress detection."""
