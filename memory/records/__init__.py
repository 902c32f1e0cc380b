"""Writing memories. Each change is one named action, and says who made it."""
