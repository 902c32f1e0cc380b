"""Prompts: their parts, the compiler that fits them to a window, and their storage."""
