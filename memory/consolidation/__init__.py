"""Turns what was said into what it means. The model is handed in, and is never called inside a transaction."""
