"""Breaks a loaded Kairo at seeded moments, and then checks that nothing was lost."""
