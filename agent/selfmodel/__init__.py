"""The recursive self-model: descriptions of how turns were processed. No code reads one to decide anything."""
