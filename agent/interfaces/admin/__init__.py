"""The console's lists, a module for each feature."""
