"""The sources of what a prompt holds besides the conversation."""
