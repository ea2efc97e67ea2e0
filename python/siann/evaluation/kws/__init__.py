"""Measuring keyword search."""
