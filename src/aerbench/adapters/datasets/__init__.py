"""Tasks and runs as tables, for training and for publishing."""
