"""Measures the import of large exports."""
