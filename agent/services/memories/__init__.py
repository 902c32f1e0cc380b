"""Where memory meets the frame and the turn."""
