"""Listening for a takeover, and locking."""
