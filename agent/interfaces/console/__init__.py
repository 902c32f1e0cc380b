"""The audit console: what it shows beyond lists of rows."""
