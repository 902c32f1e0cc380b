"""Which documents, and how much of them, a message calls for."""
