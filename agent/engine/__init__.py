"""One turn, from the stored message to its settlement."""
