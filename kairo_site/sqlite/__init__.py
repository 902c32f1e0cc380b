"""The database engine of embedded mode."""
