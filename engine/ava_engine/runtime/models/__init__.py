"""Which models are in use, and how others arrive."""
