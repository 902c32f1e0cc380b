"""Consolidation's jobs: when each is due, and how it gets its model. Its rules are in `memory.consolidation`."""
