"""What a server, a worker or a command needs as a process."""
