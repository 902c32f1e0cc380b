"""Memory's part of the doctor. It calls no model, and changes nothing."""
