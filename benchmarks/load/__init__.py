"""Many sessions streaming at once, and the memory of a server over many turns."""
