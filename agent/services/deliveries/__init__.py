"""What settlement owes to the archive and to memory, kept in rows until it is delivered."""
