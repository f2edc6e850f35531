"""All memory of who has spoken: observations in, decisions out."""
