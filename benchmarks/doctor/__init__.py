"""Scores and times the doctor."""
