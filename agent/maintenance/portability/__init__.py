"""Moves a whole persona out of an installation, and into one."""
