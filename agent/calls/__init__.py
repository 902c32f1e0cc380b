"""Which model a persona uses, and the one function that calls it."""
