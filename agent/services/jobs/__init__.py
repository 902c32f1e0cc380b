"""Model work between turns. `queue.queue_job` asks for it, and `kinds.HANDLERS` says who does it."""
