"""Sends a recorded call again, to see what one part of its prompt did."""
