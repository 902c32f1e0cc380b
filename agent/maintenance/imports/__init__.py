"""Brings in chat history: files are read into conversations, which are grafted onto sessions."""
