"""What every store needs in order to erase: finding words in their copies, and walking columns."""
