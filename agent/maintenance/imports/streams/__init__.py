"""From a path to a stream of JSON values."""
