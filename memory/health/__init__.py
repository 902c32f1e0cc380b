"""Memory's part of the doctor. It calls no model, and changes nothing."""

from memory.health.examining import Examination, examine

__all__ = ["Examination", "examine"]
