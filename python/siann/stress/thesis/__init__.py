"""The thesis's features and its two-stage classifiers."""
