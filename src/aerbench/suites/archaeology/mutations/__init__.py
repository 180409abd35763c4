"""The ways in which a secret changes a base."""
