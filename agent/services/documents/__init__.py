"""The Reading Room: documents that the user gives a persona."""
