"""Takes the rows of the outbox to their destinations."""
