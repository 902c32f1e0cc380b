"""What a turn reads, and the tools that its model can call."""
