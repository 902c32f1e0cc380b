"""The recall gate: whether a message asks what was said before, and what the archive has on it."""
