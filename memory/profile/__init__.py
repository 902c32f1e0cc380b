"""What the user has said always holds. An entry is a note in their own words, with `lasting` set."""
