"""Words, quotes and JSON, as they come from outside."""
