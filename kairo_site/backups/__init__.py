"""Backs up a whole installation, and restores it."""
