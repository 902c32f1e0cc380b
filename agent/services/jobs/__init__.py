"""Background work for a persona's model, kept in rows until it is done."""
