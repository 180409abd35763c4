"""CHASE: evolves a harness, and looks for changes of presentation that destroy its gain."""
