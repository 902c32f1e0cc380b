"""Erasing and deleting, composed from each store's own part. `actions` is the way in."""
