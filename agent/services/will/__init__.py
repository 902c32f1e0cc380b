"""Directions: what a persona has chosen to pursue. They are fields of the frame, and grant nothing."""
