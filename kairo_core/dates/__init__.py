"""Days and periods, in a user's time zone."""
