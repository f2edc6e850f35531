"""Builds the passphrase models: see docs/passphrases.md."""
