"""What works alike on SQLite and on PostgreSQL."""
