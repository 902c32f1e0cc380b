"""Memory's part of the doctor. It calls no model, and changes nothing."""

from memory.health.checkup import Examination, examine

__all__ = ["Examination", "examine"]
