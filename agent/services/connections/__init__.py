"""The operator's named model connections."""
