"""The thin store around the rules: it reads frames, and writes their ledger."""
