"""Twenty simulated years of memory."""
