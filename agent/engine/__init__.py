"""Opens a turn, runs its loop, and settles it."""
