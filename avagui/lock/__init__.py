"""The cover and the lock screen."""
