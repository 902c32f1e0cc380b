"""Work on a whole persona."""
