"""mem0 with no language model. `driver` runs in its environment, and `launch` in Kairo's."""
