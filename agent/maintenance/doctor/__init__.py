"""The doctor. It names records by id, quotes nothing, and changes nothing."""
