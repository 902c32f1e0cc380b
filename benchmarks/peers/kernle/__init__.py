"""Kernle on SQLite. `driver` runs in its environment, and `launch` in Kairo's."""
