"""Sessions and their trees of messages."""
