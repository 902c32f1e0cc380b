"""A whole Kairo as real processes on loopback, in either mode, with services of its own."""
