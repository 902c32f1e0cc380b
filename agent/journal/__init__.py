"""The persona's own reflections. They reach a prompt only when they are asked for."""
