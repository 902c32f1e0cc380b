"""The ways in. Each only translates a request into one named action."""
