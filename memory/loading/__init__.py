"""The memories that a session starts with."""
