"""A persona's hash chain: writing it, hashing it, and checking it."""
