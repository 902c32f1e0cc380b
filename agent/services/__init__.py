"""Work between turns, and the named actions on what a persona keeps."""
