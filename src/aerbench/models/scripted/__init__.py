"""A model that is a script. It checks the instrument, and says nothing about language models."""
