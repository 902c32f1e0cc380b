"""One pool of lines from memory, the archive and documents, and the choice among them."""
