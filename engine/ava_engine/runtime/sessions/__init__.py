"""Testers' labelled sessions: recording, review, exchange and evaluation."""
