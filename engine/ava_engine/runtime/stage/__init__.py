"""Presenter mode: volunteers who are kept in memory only, and a lock that is only a picture."""
