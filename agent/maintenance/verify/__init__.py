"""Checks all that a persona has stored, from each store's own part."""
