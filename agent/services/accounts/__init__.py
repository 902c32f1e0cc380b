"""Users, their API tokens, signing in, and rate limits."""
