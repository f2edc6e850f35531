"""The Profiles page: a card for each person."""
