"""Times a persona's move, and a backup."""
