"""A running turn, as context sources and tools see it."""
