"""Enrolling people, and what is kept of them."""
