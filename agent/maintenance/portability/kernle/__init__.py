"""Reads the JSON that Kernle writes with `export` and `export-full`."""
