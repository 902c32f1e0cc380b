"""The memory page. It only reads: its buttons call the REST API."""
