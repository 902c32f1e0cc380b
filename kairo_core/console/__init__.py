"""What every list in the audit console is made of."""
