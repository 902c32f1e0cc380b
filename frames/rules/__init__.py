"""The rules of a StateFrame: pure functions over frozen values, with no database."""
