"""Presenter mode: full screen, and readable from the back of a hall."""
