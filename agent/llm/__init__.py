"""The wire to any OpenAI-compatible model server. It knows nothing of Django or the database."""
