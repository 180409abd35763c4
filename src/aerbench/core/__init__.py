"""The words and protocols that every other layer shares."""
