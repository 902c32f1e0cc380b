"""The database backend of cluster mode."""
